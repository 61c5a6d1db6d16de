"""The marks that the book's figures are made of. Each function draws on a matplotlib Axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from knnb.viz.style import COLORS, DASHES, INK, MARKERS

POINT_STYLE: dict[str, Any] = {"s": 26, "edgecolors": "white", "linewidths": 0.5, "zorder": 3}


class Grid:
    """A square lattice over two-dimensional data, for asking a model about every position.

    ``points`` is the (size², 2) array to hand to ``predict``.

    >>> Grid([[0, 0], [1, 1]], size=50).points.shape
    (2500, 2)
    """

    def __init__(self, X: ArrayLike, size: int = 150, margin: float = 0.06) -> None:
        low, high = np.min(np.asarray(X), axis=0), np.max(np.asarray(X), axis=0)
        pad = margin * (high - low)
        self.x, self.y = np.linspace(low - pad, high + pad, size).T
        self.points = np.column_stack([axis.ravel() for axis in np.meshgrid(self.x, self.y)])

    def fold(self, values: ArrayLike) -> np.ndarray:
        """Arrange one value for each of ``points`` as an image."""
        return np.asarray(values).reshape(len(self.y), len(self.x))

    def frame(self, ax: Axes) -> None:
        """Make the axes show exactly this lattice."""
        ax.set(xlim=(self.x[0], self.x[-1]), ylim=(self.y[0], self.y[-1]))


def points(
    ax: Axes, X: ArrayLike, y: ArrayLike, names: Sequence[str] | None = None, **style: object
) -> None:
    """Scatter rows with labels 0, 1, ..., each class in its own color and shape."""
    X, y = np.asarray(X), _validate_labels(y)
    options: dict[str, Any] = POINT_STYLE | style
    for c in range(len(names) if names is not None else y.max(initial=-1) + 1):
        label = None if names is None else names[c]
        ax.scatter(*X[y == c, :2].T, color=COLORS[c], marker=MARKERS[c], label=label, **options)


def star(ax: Axes, z: ArrayLike, label: str | None = None) -> None:
    """Mark a query."""
    x, y = np.ravel(z)
    ax.scatter(x, y, s=190, marker="*", color=INK, edgecolors="white", zorder=6, label=label)


def regions(ax: Axes, grid: Grid, labels: ArrayLike) -> None:
    """Tint each position by its predicted label (0, 1, ...) and outline the boundaries."""
    image = grid.fold(_validate_labels(labels))
    present = np.flatnonzero(np.bincount(image.ravel()))
    ax.set_facecolor(_tint_color(COLORS[present[0]]))
    for c in present[1:]:
        # Smoothing by less than one lattice step removes the outline's aliasing.
        inside = gaussian_filter((image == c).astype(float), 0.7)
        if inside.max() > 0.5:
            ax.contourf(grid.x, grid.y, inside, [0.5, 2], colors=[_tint_color(COLORS[c])], zorder=0)
            ax.contour(grid.x, grid.y, inside, [0.5], colors=INK, linewidths=0.9, zorder=1)
    grid.frame(ax)


def shade(ax: Axes, grid: Grid, probability: ArrayLike) -> None:
    """Tint each position by its probability of class 1, and outline where that is one half."""
    image = grid.fold(probability)
    colors = [_tint_color(COLORS[0], 0.3), (1, 1, 1), _tint_color(COLORS[1], 0.3)]
    colormap = LinearSegmentedColormap.from_list("classes", colors)
    levels = np.linspace(-1e-9, 1 + 1e-9, 11)
    ax.contourf(grid.x, grid.y, image, levels, cmap=colormap, zorder=0)
    if image.min() < 0.5 < image.max():
        ax.contour(grid.x, grid.y, image, [0.5], colors=INK, linewidths=1.1, zorder=1)
    grid.frame(ax)


def band(ax: Axes, x: ArrayLike, scores: ArrayLike, series: int, label: str | None = None) -> None:
    """Draw the mean of ``scores`` (values, repeats), and one standard deviation either side."""
    x, scores = np.asarray(x), np.asarray(scores)
    mean, spread = scores.mean(axis=1), scores.std(axis=1, ddof=1)
    ax.fill_between(x, mean - spread, mean + spread, color=COLORS[series], alpha=0.15, linewidth=0)
    ax.plot(x, mean, color=COLORS[series], linestyle=DASHES[series], label=label)


def bars(
    ax: Axes, names: Sequence[str], values: ArrayLike, fmt: str = "{:.2f}", **style: object
) -> None:
    """Draw a horizontal bar for each name, from the top down, with its value written beside it."""
    options: dict[str, Any] = {"height": 0.66, "color": COLORS[0], **style}
    container = ax.barh(range(len(names)), values, **options)
    ax.bar_label(container, fmt=lambda x: fmt.format(x).replace("-", "−"), padding=3, size=9)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0, labelsize=10)
    ax.margins(x=0.2)


def log_axis(ax: Axes, ticks: Sequence[float], which: str = "x") -> None:
    """Make an axis logarithmic, with plain numbers at ``ticks`` and no other marks."""
    ax.set(**{f"{which}scale": "log"})
    axis = ax.xaxis if which == "x" else ax.yaxis
    axis.set_ticks(ticks, [f"{tick:,.10g}" for tick in ticks])
    axis.set_minor_locator(NullLocator())


def legend(ax: Axes, columns: int = 3) -> None:
    """Put the legend under the panel, where it hides no data."""
    ax.figure.legend(loc="outside lower center", ncols=columns, borderaxespad=0.2)


def _validate_labels(labels: ArrayLike) -> np.ndarray:
    labels = np.asarray(labels)
    if labels.dtype.kind not in "biuf" or not np.isin(labels, range(len(COLORS))).all():
        problem = f"Labels to draw must be integers from 0 to {len(COLORS) - 1}"
        remedy = "Use names, y = np.unique(y, return_inverse=True)."
        raise ValueError(f"{problem}; got {np.unique(labels)[:8].tolist()}. {remedy}")
    return labels.astype(int)


def _tint_color(color: str, strength: float = 0.15) -> tuple[float, float, float]:
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(color)))
    return red, green, blue
