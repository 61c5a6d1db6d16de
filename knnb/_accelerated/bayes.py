"""Faster forms of naive Bayes's sums. None means that the definition should run instead."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy import sparse

from knnb._accelerated import is_enabled
from knnb._accelerated.threads import map_in_threads
from knnb._batches import make_slices
from knnb._validation.arrays import Table
from knnb._validation.types import FloatArray, IntArray, Matrix, RowError

BATCH_CELLS = 2**18  # few enough to stay in the CPU cache
MIN_CELLS = 2**13  # below this, the definition is faster


def map_row_batches(
    function: Callable[..., np.ndarray], *tables: Table, width: int = 1, min_size: int = 1
) -> np.ndarray:
    """Concatenate ``function(*tables)`` over batches of rows, which run in threads.

    ``function`` may allocate ``width`` numbers per row, and a batch has at least ``min_size`` rows.
    """
    row_count, column_count = tables[0].shape
    if isinstance(tables[0], np.ndarray):
        width, column_count = max(width, column_count), min(column_count, 256)
    # More rows than columns, or reading the model's parameters would take most of a batch's time.
    batch_size = max(BATCH_CELLS // max(width, 4), column_count, min_size)
    if row_count <= batch_size:
        return function(*tables)

    def process_batch(rows: slice) -> np.ndarray:
        try:
            return function(*(table[rows] for table in tables))
        except RowError as error:
            error.row_index += rows.start
            raise

    batches, n_jobs = make_slices(row_count, batch_size), None if row_count > 2 * batch_size else 1
    return np.concatenate(list(map_in_threads(process_batch, batches, n_jobs)))


def are_valid_counts(values: FloatArray) -> bool:
    """Check in one pass: as integers, the bits of NaN or a negative float exceed those of inf."""
    return is_enabled() and bool(values.view("u8").max(initial=0) < np.array(np.inf).view("u8"))


def sum_by_class(X: Matrix, codes: IntArray, weights: FloatArray, C: int) -> FloatArray | None:
    """Sum the weighted rows of each of C classes, in time that does not grow with C."""
    if C <= 4 or C * X.size < MIN_CELLS or not is_enabled():
        return None
    if isinstance(X, np.ndarray):
        return _make_membership(codes, weights, C) @ X
    row_lengths = np.diff(X.indptr)
    flat_indices = np.repeat(codes * X.shape[1], row_lengths) + X.indices
    values = X.data if (weights == 1).all() else X.data * weights.repeat(row_lengths)
    return np.bincount(flat_indices, values, C * X.shape[1]).reshape(C, -1)


def estimate_moments(X: FloatArray, codes: IntArray, weights: FloatArray, C: int) -> list | None:
    """Return each class's size, origin, mean − origin and σ, each (C, d), from one pass over X.

    With D = x − origin, σ² = mean(D²) − mean(D)². σ is NaN where the two terms cancel.
    """
    if X.size < MIN_CELLS or X.dtype != float or not is_enabled():
        return None
    last_rows = np.zeros(C, dtype=int)
    last_rows[codes] = np.arange(len(X))
    origin = np.where(np.isnan(X[last_rows]), 0, X[last_rows])

    def sum_deviations(rows: FloatArray, codes: IntArray, weights: FloatArray) -> FloatArray:
        members, D = _make_membership(codes, weights, C), origin.take(codes, axis=0)
        total = _multiply_matrices(members, np.subtract(rows, D, out=D))
        size = members.sum(axis=1)[:, None].repeat(X.shape[1], axis=1)
        if (has_nan := np.isnan(total).any(axis=0)).any():
            is_present = ~np.isnan(part := D[:, has_nan])
            D[:, has_nan] = part = np.where(is_present, part, 0)
            size[:, has_nan], total[:, has_nan] = members @ (1.0 * is_present), members @ part
        return np.array([[size, total, _multiply_matrices(members, np.square(D, out=D))]])

    with suppress(FloatingPointError), np.errstate(over="raise", under="raise"):
        sums = map_row_batches(sum_deviations, X, codes, weights, min_size=32 * C).sum(axis=0)
        offset, mean_square = sums[1:] / np.where(sums[0] > 0, sums[0], 1)
        sigma = np.sqrt(mean_square - offset**2)
        return [sums[0], origin, offset, np.where(abs(offset) <= 30 * sigma, sigma, np.nan)]
    return None


@np.errstate(all="ignore")
def sum_log_densities(X: FloatArray, gaussians: FloatArray) -> FloatArray | None:
    """Return Σ_j ``compute_log_density(x_j, *gaussians)`` for each row and class, shape (m, C)."""
    if len(X) < 4 or len(X) * gaussians[0].size < MIN_CELLS or X.dtype != float or not is_enabled():
        return None
    if (is_constant := np.isnan(gaussians[2, 0])).any():
        X, gaussians = X[:, ~is_constant], gaussians[:, :, ~is_constant]
    mean, _, sigma = gaussians
    if not sigma.size or not 1e-100 < sigma.min() <= sigma.max() < 1e100:  # σ² must fit in a float
        return None
    # The classes share one center, except those so far from it that the expansion would cancel.
    center = mean.mean(axis=0, keepdims=True)
    far = np.flatnonzero(np.square((mean - center) / sigma).sum(axis=1) > 1e4 + 10 * center.size)
    scores = np.empty((len(mean), len(X)))
    if len(far) < len(mean):
        scores = _expand_squares(X, center, *gaussians[:, None])[0]
    for group in make_slices(len(far), BATCH_CELLS / X.size):
        c = far[group]
        scores[c] = _expand_squares(X, mean[c], *gaussians[:, c, None])[:, 0]
    return scores.T if np.isfinite(scores.sum()) else None


def _expand_squares(
    X: FloatArray, centers: FloatArray, mean: FloatArray, remainder: FloatArray, sigma: FloatArray
) -> FloatArray:
    """Score G groups of K Gaussians (G, K, d) about their ``centers`` (G, d). Returns (G, K, m).

    With u = x − center and m = μ − center, −(x − μ)² / 2σ² = (−u²/2 + um − m²/2) / σ², which is two
    matrix products. The terms partly cancel, which adds an error of about 1e-16 Σ_j (m/σ)².
    """
    offsets, precision = (mean - centers[:, None]) + remainder, 1 / (sigma * sigma)
    linear = offsets * precision
    constants = 0.5 * (np.log(precision / (2 * np.pi)) - offsets * linear)
    # NumPy is slow along a short axis, so with few columns iterate down the columns.
    U = np.subtract(X.T, centers[:, :, None], order="C" if X.shape[1] < 12 else "K")
    total = _multiply_matrices(linear, U)
    if np.isnan(total[0, 0]).any():
        is_missing = np.isnan(U)
        U[is_missing] = 0
        total = linear @ U + constants @ (1.0 - is_missing)
    else:
        total += constants.sum(axis=2, keepdims=True)
    total += _multiply_matrices(-0.5 * precision, np.square(U, out=U))
    return total


def _make_membership(codes: IntArray, weights: FloatArray, C: int) -> Matrix:
    if C <= 16:
        return (codes == np.arange(C)[:, None]) * weights
    return sparse.csc_array((weights, codes, np.arange(len(codes) + 1)), (C, len(codes)))


def _multiply_matrices(A: FloatArray, B: FloatArray) -> FloatArray:
    """Return ``A @ B``. If A has very few rows, BLAS is faster with one at a time."""
    return (A[..., None, :] @ B[..., None, :, :])[..., 0, :] if A.shape[-2] < 4 else A @ B
