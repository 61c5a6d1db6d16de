"""The interface that every index shares (lessons 8 and 9).

An index overrides the brute-force ``search`` to measure only some candidate rows for each query.
"""

from collections.abc import Iterable, Iterator
from typing import cast

import numpy as np
from scipy import sparse

from knnb._validation.neighbors import check_neighbor_count
from knnb._validation.types import FloatArray, IntArray, Matrix, RowLike, TableLike
from knnb.neighbors.brute_force import BruteForce, Neighbors, select_nearest


class Index(BruteForce):
    """Training rows, stored for searching."""

    def query(self, Z: TableLike, k: int = 1) -> tuple[FloatArray, IntArray]:
        """Find the k nearest training rows of each query.

        Z has shape (m, d). Returns the distances and the row indices, both (m, k), ordered by
        distance and then by index. An approximate search that finds fewer than k rows pads the
        result with distance ``inf`` and index -1.
        """
        queries = self._check_queries(Z, k)
        return collect_nearest(self.search(queries, k), queries.shape[0], k)

    def count_distances(self, Z: TableLike, k: int = 1) -> IntArray:
        """Return how many training rows ``query(Z, k)`` measures for each query, shape (m,)."""
        return self._count_candidates(self._check_queries(Z, k), k)

    def search_candidates(
        self, Z: Matrix, k: int, pairs: IntArray, distances: FloatArray | float = np.nan
    ) -> Iterator[Neighbors]:
        """Keep the nearest of these sorted pairs, query × n + row. A NaN distance is measured."""
        queries, rows = np.divmod(pairs, self.X.shape[0])
        distances = np.full(len(pairs), distances)
        i = np.flatnonzero(np.isnan(distances))
        distances[i] = self.metric.compute_pair_distances(Z, self.X, queries[i], rows[i])
        distances, rows = np.append(distances, np.inf), np.append(rows, -1)  # for padding
        counts = np.bincount(queries)
        starts = counts.cumsum() - counts
        # A table is as wide as its longest line, so batch queries with similar candidate counts.
        size_classes = np.frexp(counts // (2 * k + 8))[1] + (counts > 0)
        for size_class in set(size_classes.tolist()) - {0}:
            batch = np.flatnonzero(size_classes == size_class)
            columns = np.arange(counts[batch].max(initial=k))
            table = np.where(columns < counts[batch, None], starts[batch, None] + columns, -1)
            nearest = select_nearest(batch, distances[table], k)
            found = rows[np.take_along_axis(table, nearest.row_indices, axis=1)]
            yield Neighbors(batch, nearest.distances, found, np.where(found < 0, 0, 1))

    def _build_index(self) -> None:
        """Arrange ``self.X`` for searching. Brute force needs nothing."""

    def _count_candidates(self, Z: Matrix, k: int) -> IntArray:
        return np.full(Z.shape[0], self.X.shape[0])

    def _check_queries(self, Z: TableLike, k: int = 1) -> Matrix:
        check_neighbor_count("k", k, self.X.shape[0])
        return self.encoder.encode_queries(Z)

    def _check_single_query(self, z: RowLike, k: int = 1) -> Matrix:
        z = z.reshape(1, -1) if isinstance(z, sparse.sparray) and z.ndim == 1 else z
        Z = self._check_queries(z if np.ndim(cast(TableLike, z)) == 2 else [z], k)
        if Z.shape[0] != 1:
            raise ValueError(f"z must be one query; got {Z.shape[0]} rows. Try Z[0].")
        return Z


def collect_nearest(batches: Iterable[Neighbors], m: int, k: int) -> tuple[FloatArray, IntArray]:
    """Gather the first k neighbors of all m queries into arrays of distances and row indices."""
    distances, indices = np.full((m, k), np.inf), np.full((m, k), -1)
    for neighbors in batches:
        distances[neighbors.query_indices] = neighbors.distances[:, :k]
        indices[neighbors.query_indices] = neighbors.row_indices[:, :k]
    return distances, indices
