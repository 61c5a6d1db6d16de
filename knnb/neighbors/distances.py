"""The distance formulas (lesson 3). Each compares row i of x with row i of z, for every i.

Most use the differences x − z, which limits rounding error: a row is at distance 0 from itself,
and an offset shared by x and z cancels before anything is squared.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from knnb._batches import CHUNK_SIZE, gen_batches
from knnb._validation.neighbors import MINKOWSKI_POWERS, MetricLike, MetricParams, call_metric
from knnb._validation.types import FloatArray, IntArray, Matrix
from knnb.neighbors.whitening import compute_whitening_matrix


@np.errstate(over="ignore", invalid="ignore")
def compute_minkowski(x: Matrix, z: Matrix, p: float) -> FloatArray:
    """(Σ |x_j − z_j|^p)^(1/p): Manhattan at p = 1, Euclidean at 2 and Chebyshev at ∞."""
    differences = (x - z).astype(float, copy=False)
    if p == np.inf:
        return compute_row_maxima(differences)
    totals = sum_powers(differences, p)
    distances = totals ** (1 / p)

    # A power such as 9000^100 overflows, or underflows, long before the distance does.
    out_of_range = (totals < 1e-280) | (totals == np.inf)
    if out_of_range.any() and abs(differences[out_of_range]).sum() > 0:
        units = compute_row_maxima(differences[out_of_range])
        rescaled = sum_powers(divide_rows(differences[out_of_range], units), p) ** (1 / p)
        distances[out_of_range] = np.where(units == np.inf, np.inf, units * rescaled)
    return distances


def compute_cosine(u: Matrix, v: Matrix) -> FloatArray:
    """1 − cos(angle), for rows that ``normalize_rows`` has scaled: ‖u − v‖² / 2 = 1 − u·v.

    The two forms are equal on paper, but 1 − u·v rounds every angle below 1e-8 to zero.
    """
    distances = sum_powers(u - v, 2) / 2
    distances[distances < 1e-30] = 0  # rounding error between parallel vectors
    distances[abs(distances - 1) < 1e-14] = 1  # and between perpendicular ones

    # A zero vector has no direction. The formula gives it 0 or 1/2; it is defined as 1.
    if (pairs := np.flatnonzero((distances == 0) | (abs(distances - 0.5) < 1e-9))).size:
        has_zero_vector = sum_powers(u[pairs], 2) * sum_powers(v[pairs], 2) == 0
        distances[pairs[has_zero_vector]] = 1
    return distances


def compute_hamming(x: Matrix, z: Matrix) -> FloatArray:
    """The fraction of features that differ."""
    return (x != z).sum(axis=1) / x.shape[1]


def compute_jaccard(x: Matrix, z: Matrix) -> FloatArray:
    """Of the features that are nonzero in either row, the fraction that are nonzero in only one."""
    in_x, in_z = x != 0, z != 0
    in_one, in_either = (in_x != in_z).sum(axis=1), (in_x + in_z).sum(axis=1)
    return in_one / np.maximum(in_either, 1)


def compute_haversine(x: FloatArray, z: FloatArray) -> FloatArray:
    """The angle between two points (latitude, longitude) on a sphere, all in radians."""
    north, east = (np.sin((x - z) / 2) ** 2).T
    haversines = north + np.cos(x[:, 0]) * np.cos(z[:, 0]) * east
    return 2 * np.arcsin(np.sqrt(np.clip(haversines, 0, 1)))


@np.errstate(over="ignore", invalid="ignore")
def compute_mahalanobis(x: FloatArray, z: FloatArray, W: FloatArray) -> FloatArray:
    """‖(x − z) W‖, where W Wᵀ is the inverse covariance."""
    # Unlike @, einsum rounds a row alike whichever rows come with it.
    whitened = np.einsum("ij,jr->ir", (x - z).astype(float, copy=False), W)
    return compute_minkowski(whitened, np.zeros(1), p=2)


def compute_nan_euclidean(x: FloatArray, z: FloatArray) -> FloatArray:
    """Euclidean distance over the features that both rows have, scaled up to all d (lesson 7)."""
    is_shared = ~(np.isnan(x) | np.isnan(z))
    shared_counts = is_shared.sum(axis=1)
    distances = compute_minkowski(np.where(is_shared, x, 0), np.where(is_shared, z, 0), p=2)
    scale = np.sqrt(x.shape[1] / np.maximum(shared_counts, 1))
    return np.where(shared_counts > 0, distances * scale, np.inf)


def sum_powers(A: Matrix, p: float) -> FloatArray:
    """Σ_j |a_j|^p for each row of A."""
    if sparse.issparse(A):
        return (abs(A) ** p).sum(axis=1)
    return np.einsum("ij,ij->i", A, A) if p == 2 else np.einsum("ij->i", abs(A) ** p)


def compute_row_maxima(A: Matrix) -> FloatArray:
    """max_j |a_j| for each row of A."""
    return abs(A).max(axis=1) if isinstance(A, np.ndarray) else abs(A).max(axis=1).toarray().ravel()


def divide_rows(A: Matrix, divisors: FloatArray) -> Matrix:
    """Divide each row by its divisor, unless that is 0."""
    divisors = np.where(divisors == 0, 1, divisors)
    if isinstance(A, np.ndarray):
        return A / divisors[:, None]
    values = A.data / np.repeat(divisors, np.diff(A.indptr))
    return sparse.csr_array((values, A.indices.copy(), A.indptr.copy()), shape=A.shape)


def normalize_rows(X: Matrix) -> Matrix:
    """Scale each row to length 1. A zero row stays zero."""
    X = divide_rows(X, compute_row_maxima(X))  # so that (1, 2) and (3, 6) get the same digits
    return divide_rows(X, np.sqrt(sum_powers(X, 2)))


FORMULAS: dict[str, Callable[..., FloatArray]] = {
    "cosine": compute_cosine,
    "hamming": compute_hamming,
    "jaccard": compute_jaccard,
    "haversine": compute_haversine,
    "nan_euclidean": compute_nan_euclidean,
}


class Metric:
    """The formula that ``metric``, ``p`` and ``metric_params`` select, for training rows X.

    ``kind`` is the metric's name, but "minkowski" for that whole family and "callable" for a
    function of the user's.
    """

    formula: Callable[[Matrix, Matrix], FloatArray]

    def __init__(self, metric: MetricLike, p: float, params: MetricParams, X: Matrix) -> None:
        self.kind, self.p = "callable" if callable(metric) else metric, 2.0
        if callable(metric):
            self.formula = partial(call_metric, metric, params or {})
        elif metric == "minkowski" or metric in MINKOWSKI_POWERS:
            self.kind, self.p = "minkowski", float(MINKOWSKI_POWERS.get(metric, p))
            self.formula = partial(compute_minkowski, p=self.p)
        elif metric == "mahalanobis":
            self.W = compute_whitening_matrix(X, params or {})
            self.formula = partial(compute_mahalanobis, W=self.W)
        else:
            self.formula = FORMULAS[metric]

    def compute_pair_distances(
        self, Z: Matrix, X: Matrix, queries: IntArray, rows: IntArray
    ) -> FloatArray:
        """Return the distances from Z[queries] to X[rows]. The two index arrays broadcast."""
        shape = np.broadcast_shapes(queries.shape, rows.shape)
        queries, rows = np.full(shape, queries).ravel(), np.full(shape, rows).ravel()
        distances = np.empty(len(rows))
        pair_size = 1 + max(X.size / X.shape[0], Z.size / Z.shape[0])  # stored cells in a row
        batch_size = 1 + int((4 if sparse.issparse(X) else 1) * CHUNK_SIZE / pair_size)
        for batch in gen_batches(len(rows), batch_size):
            i, j = queries[batch], rows[batch]
            x, z = (X[j], Z[i]) if sparse.issparse(X) else (X.take(j, axis=0), Z.take(i, axis=0))
            distances[batch] = self.formula(x, z)
        return distances.reshape(shape)
