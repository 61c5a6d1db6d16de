"""Tables of approximate distances in float64, each with a bound on its error."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from knnb._accelerated.threads import run_on_chunks
from knnb._batches import MAX_PAIR_COUNT
from knnb._validation.types import FloatArray, Matrix
from knnb.neighbors.brute_force import BruteForce
from knnb.neighbors.distances import sum_powers

ROUNDING = 2.0**-51  # four times float64's relative error, per term of a sum
MAX_RELATIVE_ERROR = 1e-11  # a cell with a larger error bound is never used as a distance
UNDERFLOW = 1e-290  # bounds the absolute error of underflow
UFUNC_BUFFER_SIZE = 512  # broadcasting copies rows shorter than this; np.errstate restores it

type Table = tuple[FloatArray, FloatArray | float]


class Approximator(NamedTuple):
    """``compute_table(Z)`` returns dist**power (m, n), to within an error (m, 1) and 1e-9 of it."""

    compute_table: Callable[[Matrix], Table]
    power: float = 1
    is_exact: bool = False  # equal cells mean equal distances


def make_exact(index: BruteForce) -> Approximator:
    """Compute the table by the definition, which still gains threads and merged ties."""
    measure, rows = index.metric.compute_pair_distances, np.arange(index.X.shape[0])
    return Approximator(lambda Z: (measure(Z, index.X, np.c_[: Z.shape[0]], rows), 0), 1, True)


@np.errstate(all="ignore")
def make_approximator(index: BruteForce) -> Approximator:
    """Return the fastest approximator for the index's rows and metric."""
    X, kind = index.X, index.metric.kind
    p = 0 if kind == "hamming" else index.metric.p
    if X.dtype == np.longdouble or kind == "haversine" or (sparse.issparse(X) and p > 4):
        return make_exact(index)
    if kind == "nan_euclidean":
        return _make_nan_approximator(X)
    X = _as_csr(X) if p <= 4 and kind != "mahalanobis" and is_mostly_zero(X) else X
    if kind in ("cosine", "jaccard"):
        return _make_product_approximator(X, kind)
    if sparse.issparse(X):
        return _make_sparse_approximator(X, p)
    if p == 2:
        return _make_euclidean_approximator(index)
    if p in (1, np.inf):
        name = "cityblock" if p == 1 else "chebyshev"
        return Approximator(lambda Z: (cdist(Z, X, name), 0), is_exact=p == np.inf)
    return _make_column_approximator(X, p)


def embed_rows(index: BruteForce, rows: FloatArray) -> tuple[FloatArray, FloatArray | float]:
    """Return points whose Euclidean distances rank as the metric does, and each one's error."""
    kind = index.metric.kind
    if kind == "mahalanobis":
        shifted, W = rows - index.X[0], index.metric.W
        return shifted @ W, 1e-15 * len(W) * (abs(shifted) @ abs(W).sum(axis=1))
    if kind == "haversine":
        (cos_lat, cos_lon), (sin_lat, sin_lon) = np.cos(rows.T), np.sin(rows.T)
        rows = np.column_stack([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])
    return rows, 0 if kind == "minkowski" else 1e-14


def is_mostly_zero(X: Matrix) -> bool | np.bool:
    """Return whether X is CSR, or has so many zeros, as one-hot rows do, that CSR is faster."""
    return sparse.issparse(X) or (X.shape[1] > 64 and np.mean(X[:: 1 + len(X) // 64] != 0) < 0.02)


def get_table_height(X: Matrix) -> int:
    """Return the queries in one table: few enough for the cache, but enough for a fast product."""
    height = MAX_PAIR_COUNT / X.shape[0]
    if sparse.issparse(X):  # each table costs several SciPy calls
        return int(1 + 2 * height)
    return int(max(1, height, min(max(X.shape[1], 64), 256, 8 * height)))


def find_center(X: FloatArray) -> FloatArray:
    """Return a sample's median, which resists outliers, or 0 if that is near enough."""
    sample = np.sort(X[:: 1 + len(X) // 64], axis=0)
    low, median, high = sample[np.arange(1, 4) * len(sample) // 4]
    return median if (abs(median) > high - low).any() else np.zeros(len(median))


def bound_kth_smallest(table: FloatArray, k: int) -> FloatArray:
    """Return a tight upper bound on each row's k-th smallest cell: the k-th group minimum."""
    m, n = table.shape
    group_count = max(128, int(5 * n**0.5)) if table.flags.c_contiguous else 32
    if (size := n // max(8 * k, group_count)) > 1:
        table = table[:, : n - n % size].reshape(m, size, -1).min(axis=1)
    return np.partition(np.ascontiguousarray(table), k - 1, axis=1)[:, k - 1]


def _make_euclidean_approximator(index: BruteForce) -> Approximator:
    """‖x‖² − 2 x·z + ‖z‖², about a center. The error is in ‖z‖², as ‖x‖² ≤ 2‖z‖² + 2 dist²."""
    X, slack = embed_rows(index, index.X)
    center = find_center(X)

    def compute_table(Z: FloatArray) -> Table:
        def fill_columns(chunk: slice) -> None:
            x = X[chunk] - center if center.any() else X[chunk]
            np.matmul(factors, x.T, out=table[:, chunk])
            table[:, chunk] += sum_powers(x, 2)

        Z, query_slack = embed_rows(index, Z)
        factors, table = -2 * (Z - center), np.empty((len(Z), len(X)))
        run_on_chunks(fill_columns, *X.shape)
        table += (norms := sum_powers(Z - center, 2))[:, None]
        # The second term is the embedding's: 2·slack·dist ≤ 1e10·slack² + 1e-10·dist².
        error = 3 * (X.shape[1] + 8) * ROUNDING * norms + 2e10 * (np.max(slack) + query_slack) ** 2
        return table, error[:, None] + UNDERFLOW

    return Approximator(compute_table, 2)


def _make_column_approximator(X: FloatArray, p: float) -> Approximator:
    """Σ |x − z|^p, one feature at a time, which is faster than cdist. p = 0 means Hamming."""
    columns = np.ascontiguousarray(X.T)

    def compute_table(Z: FloatArray) -> Table:
        table = np.zeros((len(Z), len(X)), float if p else np.min_scalar_type(len(columns)))
        for x, z in zip(columns, Z.T[:, :, None], strict=True):
            if p in (3, 4, 5):  # ** is ten times slower
                table += reduce(np.multiply, [abs(x - z)] * int(p))
            else:
                table += abs(x - z) ** p if p else (x != z).view(np.uint8)
        return (table, UNDERFLOW) if p else (table / len(columns), 0)

    return Approximator(compute_table, p or 1, is_exact=p == 0)


def _make_nan_approximator(X: FloatArray) -> Approximator:
    """The mean of x² − 2xz + z² over the shared features, from two matrix products."""
    d, sample = X.shape[1], X[:: 1 + len(X) // 256]
    center = np.nan_to_num(np.nansum(sample, axis=0) / (~np.isnan(sample)).sum(axis=0))

    def expand_rows(rows: FloatArray) -> list[np.ndarray]:
        values = np.where(is_present := ~np.isnan(rows), rows - center, 0)
        return [values**2, values, is_present.astype(float)]

    expanded = np.hstack(expand_rows(X))

    def compute_table(Z: FloatArray) -> Table:
        squares, values, is_present = expand_rows(Z)
        table = d * np.hstack([is_present, -2 * values, squares]) @ expanded.T
        table /= (shared_counts := is_present @ expanded[:, 2 * d :].T)
        table[shared_counts == 0] = np.inf
        return table, 9 * (d + 8) * ROUNDING * d * squares.max(axis=1, keepdims=True) + UNDERFLOW

    return Approximator(compute_table, 2)


def _make_product_approximator(X: Matrix, kind: str) -> Approximator:
    """Cosine distance from u·v, or Jaccard distance from the size of the intersection."""
    X = X if kind == "cosine" else (X != 0).astype(float)
    postings = sparse.csr_array(X.T) if sparse.issparse(X) else None
    sizes, term_count = X.sum(axis=1) if kind == "jaccard" else 0, _count_terms(X)

    def compute_table(Z: Matrix) -> Table:
        Z = Z if postings is None else _as_csr(Z)
        Z = Z if kind == "cosine" else (Z != 0).astype(float)
        table = Z @ X.T if postings is None else _sum_shared_terms(postings, Z, np.multiply)
        if kind == "cosine":  # the definition rounds distances within 1e-14 of 1
            error = 1e-14 + (term_count + _count_terms(Z) + 8) * ROUNDING
            return np.subtract(1, table, out=table), error
        unions = sizes + Z.sum(axis=1)[:, None] - table
        return (unions - table) / np.maximum(unions, 1), 0

    return Approximator(compute_table, is_exact=kind == "jaccard")


def _make_sparse_approximator(X: sparse.csr_array, p: float) -> Approximator:
    """Σ |x|^p + Σ |z|^p, corrected where x and z share a feature. p = 0 means Hamming."""

    def compute_powers(values: FloatArray) -> FloatArray:
        return abs(values) ** p if p else (values != 0).astype(float)

    def compute_correction(x: FloatArray, z: FloatArray) -> FloatArray:
        return compute_powers(x - z) - compute_powers(x) - compute_powers(z)

    def split_columns(A: sparse.csr_array) -> tuple[sparse.csr_array, FloatArray, FloatArray]:
        large_values = np.zeros((0, 0))
        if large_columns.size:
            large_values, A = A[:, large_columns].toarray().T, A.copy()
            A.data[np.isin(A.indices, large_columns)] = 0
            A.eliminate_zeros()
        powers = sparse.csr_array((compute_powers(A.data), A.indices, A.indptr), A.shape)
        return A, powers.sum(axis=1), large_values

    # A column of large values, such as timestamps, would cancel: subtract it directly instead.
    magnitudes, sample = np.zeros(X.shape[1]), X[:: 1 + X.shape[0] // 1024]
    np.maximum.at(magnitudes, sample.indices, compute_powers(sample.data))
    ascending = np.sort(np.append(magnitudes[magnitudes > 0], np.inf))
    large_columns = np.flatnonzero(magnitudes > 1e4 * ascending[(len(ascending) - 1) // 4])
    large_columns = large_columns[np.argsort(-magnitudes[large_columns])[:8]]
    X, sizes, large_X = split_columns(X)
    postings, term_count = X.T.tocsr(), _count_terms(X)

    def compute_table(Z: Matrix) -> Table:
        Z, query_sizes, large_Z = split_columns(_as_csr(Z))
        factors, compute_term = (-2 * Z, np.multiply) if p == 2 else (Z, compute_correction)
        table = _sum_shared_terms(postings, factors, compute_term)
        table += sizes
        table += query_sizes[:, None]
        for x, z in zip(large_X, large_Z, strict=True):
            table += compute_powers(x - z[:, None])
        if p == 0:
            return table / X.shape[1], 0
        rounding = (term_count + _count_terms(Z) + 8) * ROUNDING
        return table, (2**p + 1) * rounding * query_sizes[:, None] + UNDERFLOW

    return Approximator(compute_table, p or 1, is_exact=p == 0)


def _sum_shared_terms(
    postings: sparse.csr_array, Z: sparse.csr_array, compute_term: Callable[..., FloatArray]
) -> FloatArray:
    """Sum compute_term(x_j, z_j) over the features that both rows store, for every pair (m, n)."""
    m, lengths = Z.shape[0], postings.indptr[Z.indices + 1] - postings.indptr[Z.indices]
    if compute_term is np.multiply and 6 * lengths.sum() > m * (postings.nnz + 8 * Z.shape[1]):
        return np.ascontiguousarray(Z.toarray() @ postings)  # most lists are read anyway
    if m > 1 and lengths.sum() > 4 * MAX_PAIR_COUNT:
        halves = Z[: m // 2], Z[m // 2 :]
        return np.vstack([_sum_shared_terms(postings, half, compute_term) for half in halves])
    entries = postings[Z.indices]  # one posting list for each stored cell of Z
    terms = compute_term(entries.data, np.repeat(Z.data, lengths))
    # Concatenate each query's lists into one sparse row. toarray sums the duplicate entries.
    structure = (terms, entries.indices, entries.indptr[Z.indptr])
    return sparse.csr_array(structure, shape=(m, postings.shape[1])).toarray()


def _count_terms(A: Matrix) -> int:
    return A.shape[1] if isinstance(A, np.ndarray) else np.diff(A.indptr).max()


def _as_csr(A: Matrix) -> sparse.csr_array:
    if not isinstance(A, np.ndarray):
        return A
    cells = np.flatnonzero(A != 0)  # several times faster than csr_array(A)
    return sparse.csr_array((A.take(cells), np.divmod(cells, A.shape[1])), shape=A.shape)
