"""Compute lesson 13's mean and variance at any offset or scale, and across batches.

The moments are one array (4, C, d): the number of values, the mean, the remainder that rounding the
mean lost, and σ. They hold σ because σ² overflows for values near 1e200. σ is exactly 0 if, and
only if, the values are all equal.
"""

from collections.abc import Callable

import numpy as np

from knnb._accelerated import bayes as accelerated
from knnb._validation.types import FloatArray
from knnb.bayes.batch import Batch

type Estimate = Callable[[FloatArray, Batch], tuple[FloatArray, ...]]


def compute_moments(estimate: Estimate, X: FloatArray, batch: Batch) -> FloatArray:
    """Return the moments of X by ``estimate``, the plain formulas, without losing digits."""
    fast = accelerated.estimate_moments(X, batch.codes, batch.weights, len(batch.classes))
    if fast is None:
        return _estimate_at_any_offset(estimate, X, batch)
    moments = _stack_moments(*fast)
    if (is_pending := np.isnan(moments[3]).any(axis=0)).any():  # the accelerator left these columns
        moments[:, :, is_pending] = _estimate_at_any_offset(estimate, X[:, is_pending], batch)
    return moments


def pool_moments(
    size: FloatArray, mean: FloatArray, remainder: FloatArray, sigma: FloatArray
) -> FloatArray:
    """Combine classes or batches along axis 0: total variance = variance within + between."""
    share = np.where(size > 0, size / size.sum(axis=0), 0)
    origin = np.take_along_axis(mean, size.argmax(axis=0)[None], axis=0)[0]
    offsets = np.where(size > 0, (mean - origin) + remainder, 0)
    offset = (share * offsets).sum(axis=0)
    sigma = np.hypot.reduce(np.sqrt(share) * np.hypot(sigma, offsets - offset))
    return _stack_moments(size.sum(axis=0), origin, offset, sigma)


def _estimate_at_any_offset(estimate: Estimate, X: FloatArray, batch: Batch) -> FloatArray:
    size, mean, sigma = _estimate_in_any_unit(estimate, X, batch)
    origin = np.zeros(mean.shape, X.dtype)
    for _ in range(2):  # a mean far above σ has lost digits: subtract it and estimate again
        if (abs(mean) / 100 > sigma).any():
            origin += mean
            size, mean, sigma = _estimate_in_any_unit(estimate, X - origin[batch.codes], batch)
    return _stack_moments(size, origin, mean, sigma)


def _estimate_in_any_unit(estimate: Estimate, X: FloatArray, batch: Batch) -> list[FloatArray]:
    """Return the number of values, the mean and σ."""
    X = X.astype(float, copy=False)
    try:
        with np.errstate(over="raise", under="raise"):
            size, mean, variance = estimate(X, batch)
        return [size, mean, np.sqrt(variance)]
    except FloatingPointError:  # a square does not fit in a float: divide by the largest value
        unit = np.full((len(batch.classes), X.shape[1]), np.finfo(float).smallest_normal)
        np.fmax.at(unit, batch.codes, abs(X))
        size, mean, variance = estimate(X / unit[batch.codes], batch)
        is_too_wide = np.isinf(np.fmax.reduce(X) - np.fmin.reduce(X))  # x − μ could overflow
        return [size, unit * mean, np.where(is_too_wide, np.inf, unit * np.sqrt(variance))]


def _stack_moments(
    size: FloatArray, origin: FloatArray, offset: FloatArray, sigma: FloatArray
) -> FloatArray:
    mean = (origin + offset).astype(float)
    return np.array([size, mean, (origin - mean) + offset, sigma], dtype=float)
