"""Mahalanobis distance (lesson 3) is Euclidean distance after whitening: ‖(x − z) W‖."""

from collections.abc import Mapping

import numpy as np

from knnb._hashing import hash_rows
from knnb._validation.arrays import as_array, as_float_vector
from knnb._validation.types import FloatArray

MIN_RELATIVE_VARIANCE = 1e-12  # of the largest; a direction with less is treated as constant


def compute_whitening_matrix(X: FloatArray, params: Mapping[str, object]) -> FloatArray:
    """Return W (d, rank) such that W Wᵀ is the inverse covariance.

    ``params`` may give the covariance "V" or its inverse "VI"; otherwise it is estimated from X.
    Collinear and constant columns leave directions with no variance, and those are ignored.
    """
    if params:
        name = "VI" if "VI" in params else "V"
        matrix, unit = _check_matrix(name, params[name], X.shape[1]), np.ones_like(X[0], float)
    else:
        name, (matrix, unit) = "V", _estimate_covariance(X)
    # With ones on the diagonal, no column's unit can make a real direction look constant.
    scale = np.sqrt(abs(np.diag(matrix)))
    scale[scale == 0] = 1
    values, vectors = np.linalg.eigh(matrix / scale / scale[:, None])
    if values[0] < -1e-6 * abs(values[-1]):
        remedy = "Pass a covariance or its inverse, or leave it out to have it estimated."
        raise ValueError(f"metric_params[{name!r}] has a negative eigenvalue. {remedy}")
    is_kept = values > MIN_RELATIVE_VARIANCE * values[-1]
    if not is_kept.any():
        return np.zeros((X.shape[1], 1))
    if name == "VI":
        return vectors[:, is_kept] * np.sqrt(values[is_kept]) * scale[:, None]
    return vectors[:, is_kept] / np.sqrt(values[is_kept]) / (scale * unit)[:, None]


def _estimate_covariance(X: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The covariance (d, d) in units (d,) that keep its squares from overflowing."""
    if (largest := abs(X).max()) > 1e307:
        raise ValueError(f"X has {largest:g}, too large for a covariance. Rescale its column.")
    X = X[np.argsort(hash_rows(X))]  # a fixed order, so that shuffling X changes no digit
    X = (X - X[0]).astype(float)
    unit = abs(X).max(axis=0)
    unit[unit == 0] = 1
    X /= unit
    X -= X.mean(axis=0)
    return X.T @ X / max(len(X) - 1, 1), unit


def _check_matrix(name: str, value: object, d: int) -> FloatArray:
    cells = np.atleast_2d(as_array(value))
    matrix = as_float_vector(cells.ravel(), f"metric_params[{name!r}]").reshape(cells.shape)
    if matrix.shape != (d, d) or not np.isfinite(matrix).all():
        problem = f"metric_params[{name!r}] must be a finite ({d}, {d}) matrix; got {value!r}."
        raise ValueError(f"{problem} Leave it out to have it estimated from the training rows.")
    return matrix / 2 + matrix.T / 2
