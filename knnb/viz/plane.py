"""Labeled points in the plane, checked and laid out for the explorers that are drawn in SVG."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from knnb._validation.arrays import as_float_matrix, check_finite
from knnb._validation.labels import encode_labels
from knnb.viz.style import COLORS

WIDTH, HEIGHT = 480, 304  # of the SVG viewport, whose y axis points down
MARGIN = 26


class Plane:
    """Rows ``X`` (n, 2), class indices ``y``, class ``names`` and the rows' pixel coordinates.

    Both axes have one scale, so that what looks nearest is nearest.
    """

    def __init__(
        self, X: ArrayLike, y: ArrayLike, names: Sequence[str] | None, *, max_row_count: int
    ) -> None:
        shape = np.shape(X)
        if len(shape) != 2 or shape[1] != 2:
            raise ValueError(f"X has shape {shape}, but a picture shows 2 columns. Pick two.")
        if not 2 <= shape[0] <= max_row_count:
            problem = f"This explorer shows 2 to {max_row_count} rows, and X has {shape[0]:,}."
            raise ValueError(f"{problem} Pass a sample of that size.")
        self.X = as_float_matrix(X)
        check_finite(self.X, "Drop the rows with missing values.", getattr(X, "columns", None))
        classes, self.y = encode_labels(y, len(self.X))
        if len(classes) > len(COLORS):
            raise ValueError(f"y has {len(classes)} classes. Keep at most {len(COLORS)}.")
        if names is None:
            names = [c if isinstance(c, str) else f"class {c}" for c in classes.tolist()]
        if isinstance(names, str) or len(names) != len(classes):
            raise ValueError(f"names is {names!r}. Give one for each of {classes.tolist()}.")
        self.names = [str(name) for name in names]
        self.fit_viewport(self.X)

    def fit_viewport(self, points: np.ndarray) -> None:
        """Set the center and scale so that ``points`` fit the viewport."""
        low, high = points.min(axis=0), points.max(axis=0)
        self.center = low / 2 + high / 2
        half_viewport = np.array([WIDTH, HEIGHT]) / 2 - MARGIN
        self.units_per_pixel = np.max((high / 2 - low / 2) / half_viewport)
        if self.units_per_pixel == 0:
            raise ValueError(f"Every row of X is {low.tolist()}. Pass rows that differ.")

    def to_pixels(self, Z: np.ndarray) -> np.ndarray:
        return (Z - self.center) / self.units_per_pixel * [1, -1] + [WIDTH / 2, HEIGHT / 2]

    @property
    def pixels(self) -> np.ndarray:
        return self.to_pixels(self.X)
