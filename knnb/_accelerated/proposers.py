"""Search dense rows from the candidates of SciPy's k-d tree, or of a float32 matrix product."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from knnb._accelerated import distance_bounds as bounds
from knnb._accelerated.float32_filter import CandidateFilter, Float32Table
from knnb._accelerated.query_clusters import filter_candidates, should_cluster
from knnb._accelerated.table_search import Mode
from knnb._batches import MAX_PAIR_COUNT, make_slices
from knnb._validation.types import FloatArray, IntArray
from knnb.neighbors.brute_force import Neighbors
from knnb.neighbors.distances import sum_powers
from knnb.neighbors.indexes.base import Index


@np.errstate(all="ignore")
def make_proposer(index: Index) -> "Proposer | None":
    """Return a proposer, unless neither method applies to the index's rows and metric."""
    X, kind = index.X, index.metric.kind
    if kind in ("hamming", "jaccard", "nan_euclidean") or bounds.is_mostly_zero(X):
        return None
    has_zero_vector = kind == "cosine" and not sum_powers(X, 2).all()
    return None if has_zero_vector or X.dtype != float or X.shape[1] > 1e5 else Proposer(index)


class Proposer:
    """Finds every true neighbor of a query, or else yields nothing for it."""

    def __init__(self, index: Index) -> None:
        self.index, self.metric, self.p, self.query_count = index, index.metric, index.metric.p, 0
        self.points, slack = bounds.embed_rows(index, index.X)
        self.slack, self.tree = np.max(slack), None
        self.table: Float32Table | None = None
        if _has_low_dimension(self.points) and self._is_in_range(self.points):
            is_small = len(self.points) < 10_000  # balancing speeds up the search, not the build
            self.tree = cKDTree(self.points, balanced_tree=is_small, compact_nodes=is_small)

    @np.errstate(all="ignore")
    def plan_batches(self, Z: FloatArray, k: int, thread_count: int) -> list[IntArray]:
        """Batch the queries to propose for, if any."""
        (n, d), m = self.points.shape, len(Z)
        order, batch_size = np.arange(m), min(16384 if self.tree else 4096, MAX_PAIR_COUNT / k)
        self.query_count += max(m, 32)
        if self.tree is None:
            if self.p != 2 or self.query_count <= 32:  # a few queries do not repay the table
                return []
            self.table = self.table or Float32Table(self.points, bounds.find_center(self.points))
            if should_cluster(self.table, m, k):  # put nearby queries in the same batch
                order = np.einsum("md,d->m", Z, Z[0] - Z[-1]).argsort()
            batch_size = min(batch_size, max(128, 2**35 / (n * (d + 16))))  # to answer Ctrl-C
        if m > 4096 or (m > 128 and m * max(n, 64 * k) * (d + 8) > 2**27):  # split among threads
            batch_size = np.ceil(m / (np.ceil(m / (batch_size * thread_count)) * thread_count))
        return [order[batch] for batch in make_slices(m, batch_size)]

    def search(self, Z: FloatArray, k: int, mode: Mode) -> Iterator[Neighbors]:
        points, slack = bounds.embed_rows(self.index, Z)
        slack = np.full(len(Z), 2 * (slack + self.slack))
        if self.table is None:
            return self.search_tree(Z, k, mode, points, slack)
        candidates = filter_candidates(CandidateFilter(self.table, points, k, slack))
        pairs = np.sort(np.concatenate(list(candidates)))
        if mode == "vote" and k * Z.shape[1] > 2**14 and self.metric.kind == "minkowski":
            return self.index.search_candidates(Z, k, pairs, self.measure_by_cdist(Z, pairs))
        return self.index.search_candidates(Z, k, pairs)

    def measure_by_cdist(self, Z: FloatArray, pairs: IntArray) -> FloatArray:
        """Faster than the definition on many wide rows. NaN where a square may be out of range."""
        X, (queries, rows) = self.points, np.divmod(pairs, len(self.points))
        groups = enumerate(np.split(rows, queries.searchsorted(np.arange(1, len(Z)))))
        distances = np.hstack([cdist(Z[[i]], X.take(group, axis=0))[0] for i, group in groups])
        return np.where((distances > 1e-140) & (distances < 1e140), distances, np.nan)

    def search_tree(
        self, Z: FloatArray, k: int, mode: Mode, points: FloatArray, slack: FloatArray
    ) -> Iterator[Neighbors]:
        """Request more than k rows, and more again while the last can tie with the k-th."""
        queries, width = np.arange(len(points) * self._is_in_range(points)), k + 1
        slack = slack + (bounds.UNDERFLOW ** (1 / self.p) if self.p < np.inf else 0)
        while self.tree and queries.size and width <= min(self.tree.n, 32 * k):
            distances, rows = self.tree.query(points[queries], width, p=self.p)
            limits = distances[:, :k] * (1 + 1e-9) + slack[queries, None]
            is_complete = distances[:, -1] > limits[:, -1]
            is_ranked = (distances[:, 1 : k + 1] > limits).all(axis=1)
            i, nearest, found = queries[is_ranked], distances[is_ranked, :k], rows[is_ranked, :k]
            if not (mode == "vote" and self.slack == 0 and distances.min() > 1e12 * slack[0]):
                nearest = self.metric.compute_pair_distances(Z, self.index.X, i[:, None], found)
            yield Neighbors(i, nearest, found, np.ones_like(found))
            if (has_ties := is_complete & ~is_ranked).any():
                pairs = queries[has_ties, None] * self.tree.n + rows[has_ties]
                yield from self.index.search_candidates(Z, k, np.sort(pairs).ravel())
            queries, width = queries[~is_complete], 3 * width

    def _is_in_range(self, points: FloatArray) -> bool:
        """Return whether SciPy can take the points' p-th powers without overflow."""
        limit = 1e250 ** (1 / self.p if self.p < np.inf else 1) / 2
        return bool(points.max() < limit and -points.min() < limit)


def _has_low_dimension(X: FloatArray) -> bool:
    """Return whether a tree pays off, which takes well over 4**d rows, in intrinsic dimension d."""
    n, d = X.shape
    max_dimension = max(3, np.log2(n) / 2 - 1)
    if d <= max_dimension or d > 16 or n <= 2000:
        return bool(d <= max_dimension)
    sample = X[:: n // 512]  # the number of rows within radius r grows as r**d
    radii = np.sort(cdist(sample[::32], sample))[:, 1:12]
    return 1 / np.median(np.log(radii[:, -1:] / radii[:, :-1]).mean(axis=1)) + 1 <= max_dimension
