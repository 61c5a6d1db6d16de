"""The table of distances between two sets of rows (lesson 3)."""

import numpy as np

from knnb._accelerated.neighbors import compute_distance_matrix
from knnb._validation.neighbors import MetricLike, MetricParams, check_job_count
from knnb._validation.types import FloatArray, TableLike
from knnb.neighbors.brute_force import BruteForce


def pairwise_distances(
    X: TableLike,
    Y: TableLike | None = None,
    metric: MetricLike = "euclidean",
    *,
    p: float = 2,
    metric_params: MetricParams = None,
    n_jobs: int | None = None,
) -> FloatArray:
    """Return the distance from every row of X to every row of Y, (m, n), at any offset or scale.

    A large table comes from a matrix product, except for the cells whose error could exceed about
    1e-11 of their value, which are computed from differences.

    Args:
        X: The rows to measure from, (m, d), dense or sparse.
        Y: The rows to measure to, (n, d). By default, X itself.
        metric: A function of two rows that returns their distance, or one of these names:

            - "euclidean", "manhattan", "chebyshev", "minkowski", "cosine" or "mahalanobis".
            - "hamming": the fraction of features that differ. In a table with text, every cell is
              a category, and so is "missing".
            - "jaccard": between the sets of nonzero features.
            - "haversine": the angle between rows of (latitude, longitude), all in radians.
            - "nan_euclidean": skips missing cells.
        p: The power of "minkowski", from 1 to ``np.inf``.
        metric_params: For "mahalanobis", the covariance ``{"V": ...}`` or its inverse
            ``{"VI": ...}``, by default estimated from Y. For a function, its keyword arguments.
        n_jobs: The number of threads; -1 for every core. By default, as many as NumPy uses.

    >>> pairwise_distances([[0, 0]], [[3, 4], [1, 0]])
    array([[5., 1.]])
    >>> pairwise_distances([[0, 0]], [[3, 4], [1, 0]], metric="manhattan")
    array([[7., 1.]])
    >>> pairwise_distances([["red", "S"]], [["red", "L"], ["blue", "L"]], metric="hamming")
    array([[0.5, 1. ]])
    """
    check_job_count(n_jobs)
    index = BruteForce(X if Y is None else Y, metric, p, metric_params)
    Z = index.X if Y is None or Y is X else index.encoder.encode_queries(X)
    if (matrix := compute_distance_matrix(index, Z, n_jobs)) is not None:
        return matrix
    queries, rows = np.ogrid[: Z.shape[0], : index.X.shape[0]]
    return index.metric.compute_pair_distances(Z, index.X, queries, rows)
