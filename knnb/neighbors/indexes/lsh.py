"""Locality-sensitive hashing (lesson 9): measure only the rows with the query's fingerprint."""

from collections.abc import Generator, Iterator

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from knnb._batches import MAX_PAIR_COUNT, make_slices
from knnb._validation.parameters import check_number, make_generator
from knnb._validation.types import BoolArray, IntArray, Matrix, RowLike, Seed, TableLike
from knnb.neighbors.brute_force import Neighbors
from knnb.neighbors.distances import sum_powers
from knnb.neighbors.indexes.base import Index

MAX_DENSE_COLUMN_COUNT = 2**16  # wider sparse rows get planes only in the columns that X uses


class LSHIndex(Index):
    """Search approximately by cosine distance, with random hyperplanes.

    Each bit of a fingerprint says which side of a random plane a row lies on. Two rows at an
    angle θ agree on a bit with probability 1 − θ/π. The candidates are the rows that agree with
    the query on every bit of at least one table.

    Args:
        X: The training rows, (n, d), dense or sparse. The index keeps a copy.
        n_bits: Bits in a fingerprint, at most 62. More bits: fewer candidates and more misses.
        n_tables: Fingerprints for each row. More tables: more candidates and fewer misses.
        random_state: Seeds the planes. With one seed, adding bits or tables keeps the earlier ones.
        fallback: Measure every row for a zero query or one with fewer than k candidates, as the
            estimators do. Otherwise missing neighbors have distance ``inf`` and index -1.

    >>> index = LSHIndex([[1, 0], [1, 0.1], [-1, 0]], n_bits=4, n_tables=2)
    >>> index.fingerprints([[1, 0]]).shape
    (1, 2, 4)
    >>> index.candidates([2, 0])
    array([0, 1])
    >>> index.query([[2, 0]], k=1)
    (array([[0.]]), array([[0]]))
    """

    def __init__(
        self,
        X: TableLike,
        n_bits: int = 8,
        n_tables: int = 16,
        *,
        random_state: Seed = 0,
        fallback: bool = False,
    ) -> None:
        super().__init__(X, "cosine")
        check_number("n_bits", n_bits, 1, integer=True)
        check_number("n_tables", n_tables, 1, integer=True)
        if n_bits > 62:
            raise ValueError(f"n_bits must be at most 62, to fit in an integer; got {n_bits}.")
        self.n_bits, self.n_tables, self.fallback = n_bits, n_tables, fallback
        is_wide = sparse.issparse(self.X) and self.X.shape[1] > MAX_DENSE_COLUMN_COUNT
        self._columns = np.union1d(self.X.nonzero()[1], [0]) if is_wide else None

        shape = (n_bits, self.X.shape[1] if self._columns is None else len(self._columns))
        seeds = make_generator(random_state, check_random_state).randint(2**31 - 1, size=n_tables)
        self._planes = [np.random.default_rng(seed).normal(size=shape).T.copy() for seed in seeds]
        codes = self._compute_codes(self.X).T  # (tables, n)
        self._sorted_rows = np.argsort(codes, axis=1, kind="stable")  # a bucket is now a slice
        self._sorted_codes = np.take_along_axis(codes, self._sorted_rows, axis=1)

    def fingerprints(self, Z: TableLike) -> BoolArray:
        """Return each query's bits as booleans, shape (m, n_tables, n_bits)."""
        codes = self._compute_codes(self._check_queries(Z))
        return (codes[:, :, None] >> np.arange(self.n_bits) & 1).astype(bool)

    def lists(self, z: RowLike) -> dict[int, IntArray]:
        """Map each table to the training rows that have the same fingerprint as one query."""
        (buckets,) = self._iter_buckets(self._check_single_query(z))
        return {table: rows.copy() for table, rows in enumerate(buckets)}

    def candidates(self, z: RowLike) -> IntArray:
        """Return the training rows that match one query in at least one table."""
        return np.unique(np.concatenate(list(self.lists(z).values())))

    def search(self, Z: Matrix, k: int) -> Generator[Neighbors]:
        """Yield the k nearest of each query's candidates."""
        for batch, is_candidate in self._iter_candidates(Z, k):
            pairs = np.flatnonzero(is_candidate) + batch.start * self.X.shape[0]
            yield from self.search_candidates(Z, k, pairs)

    def _compute_codes(self, Z: Matrix) -> IntArray:
        """Return each fingerprint as an integer (m, tables). Bit b is the side of plane b."""
        Z, bit_values = self._select_columns(Z), 2 ** np.arange(self.n_bits)
        return np.column_stack([(Z @ planes > 0) @ bit_values for planes in self._planes])

    def _select_columns(self, Z: Matrix) -> Matrix:
        """Drop the columns that have no planes. They add nothing to a cosine with any row."""
        if self._columns is None or isinstance(Z, np.ndarray):
            return Z
        positions = self._columns.searchsorted(Z.indices) % len(self._columns)
        values = Z.data * (self._columns[positions] == Z.indices)
        return sparse.csr_array((values, positions, Z.indptr), (Z.shape[0], len(self._columns)))

    def _iter_buckets(self, Z: Matrix) -> Iterator[list[IntArray]]:
        """For each query, yield the rows that have its code, in each table."""
        tables = zip(self._sorted_codes, self._compute_codes(Z).T, strict=True)
        bounds = np.array([known.searchsorted([codes, codes + 1]) for known, codes in tables])
        for query_bounds in bounds.transpose(2, 0, 1).tolist():  # (m, tables, 2)
            yield [self._sorted_rows[t, start:stop] for t, (start, stop) in enumerate(query_bounds)]

    def _iter_candidates(self, Z: Matrix, k: int) -> Iterator[tuple[slice, BoolArray]]:
        """For each batch of queries, mark the rows (m, n) that are in one of their buckets."""
        n = self.X.shape[0]
        for batch in make_slices(Z.shape[0], min(4 * MAX_PAIR_COUNT / n, 4096)):
            is_candidate = np.zeros((batch.stop - batch.start, n), bool)
            for i, buckets in enumerate(self._iter_buckets(Z[batch])):
                is_candidate[i, np.concatenate(buckets)] = True
            if self.fallback:
                is_zero = sum_powers(self._select_columns(Z[batch]), 2) == 0
                is_candidate[is_zero | (is_candidate.sum(axis=1) < k)] = True
            yield batch, is_candidate

    def _count_candidates(self, Z: Matrix, k: int) -> IntArray:
        return np.concatenate([mask.sum(axis=1) for _, mask in self._iter_candidates(Z, k)])
