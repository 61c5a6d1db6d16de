"""Synthetic data from known distributions, to compare a model's answer with the true one."""

import numpy as np
from numpy.typing import ArrayLike

from knnb._validation.types import Seed


def make_gaussians(
    n: int, means: ArrayLike, *, correlation: float = 0.0, random_state: Seed = None
) -> tuple[np.ndarray, np.ndarray]:
    """Draw ``n`` rows from equally common Gaussian classes, one class for each row of ``means``.

    Within a class every feature has variance 1 and every pair of features has the given
    ``correlation``. The labels go 0, 1, ..., 0, 1, ..., so the first rows are balanced too.

    >>> X, y = make_gaussians(4, [[-1, 0], [1, 0]], random_state=0)
    >>> X.shape, y.tolist()
    ((4, 2), [0, 1, 0, 1])
    """
    centers = np.asarray(means, dtype=float)
    if centers.ndim != 2:
        raise ValueError(f"means needs one row for each class, like [[-1], [1]]; got {means!r}.")
    class_count, d = centers.shape
    lower_bound = -1 / max(d - 1, 1)
    if not lower_bound < correlation < 1:
        limits = f"between {lower_bound:g} and 1"
        raise ValueError(f"With {d} features, correlation must lie {limits}; got {correlation}.")
    covariance = np.full((d, d), correlation) + (1 - correlation) * np.eye(d)
    noise = np.random.default_rng(random_state).standard_normal((n, d))
    y = np.arange(n) % class_count
    return centers[y] + noise @ np.linalg.cholesky(covariance).T, y


def make_noisy_curve(
    n: int, *, noise: float = 0.3, random_state: Seed = None
) -> tuple[np.ndarray, np.ndarray]:
    """Draw ``n`` points of y = sin(x) plus Gaussian ``noise``, with x uniform on [0, 2π].

    >>> X, y = make_noisy_curve(50, noise=0, random_state=0)
    >>> bool(np.allclose(y, np.sin(X[:, 0])))
    True
    """
    rng = np.random.default_rng(random_state)
    x = rng.uniform(0, 2 * np.pi, n)
    return x[:, None], np.sin(x) + rng.normal(0, noise, n)


def add_noise_features(X: ArrayLike, count: int, *, random_state: Seed = None) -> np.ndarray:
    """Append ``count`` standard normal columns that say nothing about the label.

    >>> add_noise_features([[1.0], [2.0]], 3, random_state=0).shape
    (2, 4)
    """
    X = np.asarray(X, dtype=float)
    return np.hstack([X, np.random.default_rng(random_state).standard_normal((len(X), count))])
