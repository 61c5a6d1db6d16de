"""Validate y: class labels or regression targets."""

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from knnb._validation.arrays import as_array, as_float_vector
from knnb._validation.types import FloatArray, IntArray, RowError, VectorLike


def encode_labels(y: VectorLike | None, row_count: int) -> tuple[np.ndarray, IntArray]:
    """Return the sorted classes (C,) and the index of each row's class (n,)."""
    labels = _check_y(y, row_count)
    if labels.ndim != 1 or labels.dtype.kind == "c":
        labels = column_or_1d(labels, warn=True)
    if labels.dtype.kind == "f":
        fractions = labels[np.isinf(labels) | (labels != labels.round())]
        if fractions.size:
            problem = f"Unknown label type: y has continuous values such as {fractions[0]}."
            raise ValueError(f"{problem} A classifier needs classes: bin them, or use a regressor.")
    if labels.dtype.kind in "iu" and labels.min() >= 0 and labels.max() < row_count:  # no hashing
        is_used = np.bincount(codes := labels.astype(np.intp)) > 0
        return np.flatnonzero(is_used).astype(labels.dtype), (is_used.cumsum() - 1).take(codes)
    if labels.dtype.kind != "O":
        classes = np.unique(labels)
        return classes, classes.searchsorted(labels)
    codes, uniques = pd.factorize(labels)
    if not all(isinstance(label, str) for label in uniques):
        if any(isinstance(label, str) for label in uniques):
            raise ValueError(f"y mixes text and other labels: {uniques[:5]}. Use y.astype(str).")
        if (numbers := np.array(uniques.tolist())).dtype.kind != "O":
            return encode_labels(numbers[codes], row_count)
    classes, ranks = np.unique(uniques, return_inverse=True)
    return classes, ranks[codes]


def check_targets(y: VectorLike | None, row_count: int) -> FloatArray:
    """Return regression targets as a new float64 array, (n,) or (n, outputs)."""
    cells = _check_y(y, row_count)
    if cells.dtype.kind not in "biuf":
        cells = as_float_vector(cells.ravel(), "y").reshape(cells.shape)
    if cells.ndim > 2:
        raise ValueError(f"y has shape {cells.shape}. Pass one target, or one row, for each row.")
    if not np.isfinite(cells).all():
        i = np.argwhere(~np.isfinite(cells))[0, 0]
        raise RowError(f"y has {cells[i]} in row ", i, ". Targets must be finite: drop the row.")
    return cells.astype(np.float64)


def _check_y(y: VectorLike | None, row_count: int) -> np.ndarray:
    """Return y as an array with one entry per row of X, none of them missing."""
    if y is None:
        raise ValueError("This model requires y to be passed, but the target y is None.")
    cells = as_array(y)
    if cells.ndim == 0 or len(cells) != row_count:
        remedy = "Give one y for each row."
        raise ValueError(f"X has {row_count} rows, but y has shape {cells.shape}. {remedy}")
    if cells.dtype.kind == "U" and isinstance(y, list | tuple):
        objects = np.asarray(y, dtype=object)  # NumPy converts NaN or 1 among strings to text
        cells = cells if all(isinstance(cell, str) for cell in objects.flat) else objects
    if cells.dtype.kind not in "biuUS" and (is_missing := pd.isna(cells)).any():
        suffix = ". Drop the rows without a label, or label them."
        raise RowError("y is missing (NaN or None) in row ", np.argwhere(is_missing)[0, 0], suffix)
    return cells
