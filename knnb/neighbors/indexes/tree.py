"""What the k-d tree and the ball tree share (lesson 8): halve the rows, then search depth first.

Nodes are numbered as in a heap: the root is 0, and the children of node i are 2i + 1 and 2i + 2.
The two trees differ only in the shape that they draw around a node's rows.
"""

from collections.abc import Generator, Iterator

import numpy as np
from scipy import sparse

from knnb._batches import MAX_PAIR_COUNT, make_slices
from knnb._validation.parameters import check_number
from knnb._validation.types import FloatArray, IntArray
from knnb.neighbors.brute_force import TIE_RTOL, Neighbors
from knnb.neighbors.indexes.base import Index

LEAF = -1  # the split feature of a leaf

# The arrival of some queries at a node: the node, each query's gap to it, the queries that did not
# prune it, and at a leaf their distances to its rows.
type Visit = tuple[int, FloatArray, IntArray, FloatArray | None]


class Tree(Index):
    """A binary tree of the training rows. A subclass defines ``_compute_gaps``."""

    leaf_size: int
    leaf_only = False

    def rows(self, node: int) -> IntArray:
        """Return the indices of the training rows in a node."""
        return self._node_rows.get(node, np.arange(0))

    def _build_index(self) -> None:
        check_number("leaf_size", self.leaf_size, 1, integer=True)
        if sparse.issparse(self.X):
            name = type(self).__name__
            raise ValueError(f'{name} cannot take sparse input. Use algorithm="auto".')
        n, d = self.X.shape
        self.depth = int((n - 1) // self.leaf_size).bit_length()
        node_count = 2 ** (self.depth + 1) - 1
        self._node_rows: dict[int, IntArray] = {}
        self._features = np.full(node_count, LEAF)
        self._splits = np.full(node_count, np.nan, self.X.dtype)
        self._lower, self._upper = np.zeros((2, node_count, d), self.X.dtype)  # bounding boxes
        self._build_node(0, np.arange(n))

    def _build_node(self, node: int, rows: IntArray) -> None:
        """Split the rows at the median of their widest feature, until a leaf can hold them."""
        columns = self.X.take(rows, axis=0).T.copy()
        lower, upper = columns.min(axis=1), columns.max(axis=1)
        self._node_rows[node], self._lower[node], self._upper[node] = rows, lower, upper
        if len(rows) <= self.leaf_size:
            return
        j, half = np.argmax(upper / 2 - lower / 2), len(rows) // 2  # by count: duplicates too
        order = np.argpartition(columns[j], half)
        rows[:], values = rows[order], columns[j, order]
        self._features[node], self._splits[node] = j, values[:half].max() / 2 + values[half] / 2
        self._build_node(2 * node + 1, rows[:half])
        self._build_node(2 * node + 2, rows[half:])

    def _compute_gaps(self, Z: FloatArray, node: int) -> FloatArray:
        """Return a lower bound on the distance from each query to any row of the node."""
        raise NotImplementedError

    def _visit_node(
        self, node: int, Z: FloatArray, queries: IntArray, best: FloatArray
    ) -> Iterator[Visit]:
        """Search below a node for these queries. ``best`` (m, k) holds the distances so far."""
        if not queries.size:
            return
        gaps, radii = self._compute_gaps(Z[queries], node), best[queries, -1]
        queries = queries[~(gaps > radii * (1 + 4 * TIE_RTOL))]  # the others prune this node

        if self._features[node] == LEAF and queries.size:  # measure its rows, and shrink the radii
            measure = self.metric.compute_pair_distances
            distances = measure(Z, self.X, queries[:, None], self.rows(node))
            best[queries] = np.sort(np.hstack([best[queries], distances]))[:, : best.shape[1]]
            yield node, gaps, queries, distances
            return

        # Each query goes to its own side first, and then backtracks to the other.
        yield node, gaps, queries, None
        left, right = 2 * node + 1, 2 * node + 2
        goes_right = Z[queries, self._features[node]] > self._splits[node]
        yield from self._visit_node(left, Z, queries[~goes_right], best)
        if self.leaf_only:
            yield from self._visit_node(right, Z, queries[goes_right], best)
        else:
            yield from self._visit_node(right, Z, queries, best)
            yield from self._visit_node(left, Z, queries[goes_right], best)

    def search(self, Z: FloatArray, k: int) -> Generator[Neighbors]:
        """Yield the k nearest rows of each query, among the rows of the leaves that it visits."""
        query_size = 4 * k + min(self.leaf_size, len(self.X))
        for batch in make_slices(len(Z), 2 * MAX_PAIR_COUNT / query_size):
            yield from self._search_batch(Z, k, np.arange(batch.start, batch.stop))

    def _search_batch(self, Z: FloatArray, k: int, queries: IntArray) -> Iterator[Neighbors]:
        best, pairs, pair_count = np.full((len(queries), k), np.inf), [], 0
        visits = self._visit_node(0, Z[queries], np.arange(len(queries)), best)
        for node, _, members, distances in visits:
            if distances is not None:
                i, j = np.nonzero(distances <= best[members, -1:] * (1 + TIE_RTOL))
                pairs.append(queries[members[i]] * len(self.X) + self.rows(node)[j])
                pair_count += len(i)
            if pair_count > 2 * MAX_PAIR_COUNT and len(queries) > 1:  # too many ties to hold
                pairs.clear()
                for half in np.array_split(queries, 2):
                    yield from self._search_batch(Z, k, half)
                return
        yield from self.search_candidates(Z, k, np.sort(np.concatenate(pairs)))

    def _count_candidates(self, Z: FloatArray, k: int) -> IntArray:
        counts, best = np.zeros(len(Z), int), np.full((len(Z), k), np.inf)
        for batch in make_slices(len(Z), MAX_PAIR_COUNT / self.leaf_size):
            for _, _, queries, distances in self._visit_node(0, Z, np.r_[batch], best):
                counts[queries] += 0 if distances is None else distances.shape[1]
        return counts
