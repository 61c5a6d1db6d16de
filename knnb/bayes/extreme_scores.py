"""Rare numerical cases of lesson 12's scores: infinite, or too large to compare precisely."""

from collections.abc import Callable
from functools import wraps

import numpy as np

from knnb._validation.arrays import Table
from knnb._validation.types import FloatArray, IntArray, Matrix, RowError
from knnb.bayes.tie_breaking import TIE_RTOL

MIN_PRECISE_SCORE = -1e5  # above this, a score's rounding error is below TIE_ATOL

type WeightedSum = Callable[[Matrix, FloatArray], FloatArray]


def allow_log_zero(sum_logs: WeightedSum) -> WeightedSum:
    """Decorate a weighted sum of logs so that 0 × log 0 is 0. Only α = 0 can give a log of 0."""

    @wraps(sum_logs)
    def sum_infinite_logs(X: Matrix, logs: FloatArray) -> FloatArray:
        if np.isfinite(total := sum_logs(X, logs)).all():
            return total
        signs = sum_logs(X, np.where(np.isinf(logs), np.sign(logs), 0))
        return np.where(signs == 0, sum_logs(X, np.where(np.isinf(logs), 0, logs)), signs * np.inf)

    return sum_infinite_logs


def resolve_extreme_scores(scores: FloatArray, X: Table, refine: Callable) -> FloatArray:
    """Return scores (m, C) whose maximum is finite in every row, or report a row that has none.

    Rows whose two best scores are both huge and close become ``refine(X[rows], scores[rows])``.
    """
    best = scores.max(axis=1, keepdims=True)
    is_close = (scores > best * (1 + 1e-4)).sum(axis=1) > 1
    if len(rows := np.flatnonzero((best[:, 0] < MIN_PRECISE_SCORE) & is_close)):
        scores[rows] = refine(X[rows], scores[rows])
        best = scores.max(axis=1, keepdims=True)
    # +inf comes from the complement model at α = 0, and rules out every other class.
    is_undefined = ~(best[:, 0] > -np.inf) | ((scores == np.inf).sum(axis=1) > 1)
    if is_undefined.any():
        remedy = "If the model has alpha=0, use alpha > 0; otherwise look for a huge value"
        suffix = f" of X, so it has no posterior. {remedy} in the row."
        raise RowError("Every class rules out row ", is_undefined.argmax(), suffix)
    return np.where(best < np.inf, scores, np.where(scores == best, 0.0, -np.inf))


def compute_relative_scores(
    scores: FloatArray, X: FloatArray, gaussians: FloatArray, other_terms: FloatArray
) -> FloatArray:
    """Recompute Gaussian ``scores`` (m, C) relative to each row's best class.

    A sentinel such as 999999999 in one column adds about −1e18 to every score. Floats that large
    are 128 apart, so the other columns' evidence is rounded away. Subtracting one class from the
    others column by column, before summing, keeps it. ``other_terms`` is the non-Gaussian part.
    """
    for _ in range(scores.shape[1]):  # the reference comes from rounded scores, so it may change
        reference = scores.argmax(axis=1)
        scores = other_terms + _compute_log_ratios(X, reference, *gaussians)
        if (scores.argmax(axis=1) == reference).all():
            break
    return scores


@np.errstate(over="ignore", invalid="ignore")
def _compute_log_ratios(
    X: FloatArray, r: IntArray, mean: FloatArray, remainder: FloatArray, sigma: FloatArray
) -> FloatArray:
    """Return log P(x | c) − log P(x | r), shape (m, C), by z_c² − z_r² = (z_c − z_r)(z_c + z_r)."""
    z_r = ((X - mean[r]) - remainder[r]) / sigma[r]
    log_ratios = np.empty((len(X), len(mean)))
    for c in range(len(mean)):
        scale = (sigma[r] - sigma[c]) / sigma[c]
        offset = ((mean[r] - mean[c]) + (remainder[r] - remainder[c])) / sigma[c]
        # Parameters that differ only by rounding are equal, or the row order would decide.
        scale[abs(scale) < TIE_RTOL] = offset[abs(offset) < TIE_RTOL] = 0
        z_difference = z_r * scale + offset
        terms = np.log(sigma[r]) - np.log(sigma[c]) - z_difference * (z_r + z_difference / 2)
        log_ratios[:, c] = np.where(np.isnan(z_r), 0, terms).sum(axis=1)
    return log_ratios
