"""Select neighbors from a table of approximate distances, and merge the ties at the k-th distance.

When thousands of rows tie, as for a query with no known word, k of them are measured. The others
enter the vote as one entry for each class, or one with their mean target.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from knnb._accelerated import distance_bounds as bounds
from knnb._accelerated.duplicates import DistinctRows
from knnb._batches import make_slices
from knnb._validation.arrays import get_stored_values
from knnb._validation.types import BoolArray, FloatArray, IntArray, Matrix
from knnb.neighbors.brute_force import Neighbors

# "rows": each entry is one measured row, and only the first k are reliable. "weights": tied rows
# may be merged, with a multiplicity and a target. "vote": and a distance's last digits may be off.
type Mode = Literal["rows", "weights", "vote"]

TARGET_SCALE = 2.0**-40  # changes no digit, and keeps a sum of targets from overflowing


class TableSearch:
    """Finds the neighbors of any query, under any metric."""

    def __init__(self, rows: DistinctRows) -> None:
        self.rows, self.index, self.height = rows, rows.index, bounds.get_table_height(rows.index.X)

    def __reduce__(self) -> tuple:
        return TableSearch, (self.rows,)  # the approximator is a closure, which cannot be pickled

    @cached_property
    def approximator(self) -> bounds.Approximator:
        return bounds.make_approximator(self.index)

    @cached_property
    def votes(self) -> Matrix:
        """What each row adds to the merged totals: a count by class, or a count and targets."""
        counts, targets = self.rows.sizes.astype(float), self.rows.targets
        if targets.ndim == 2:
            return np.column_stack([counts, targets * TARGET_SCALE * counts[:, None]])
        counts = counts.astype(np.float32 if counts.sum() < 2**24 else float)  # either is exact
        votes = sparse.csr_array((counts, targets, np.arange(len(targets) + 1)))
        return votes.toarray() if votes.shape[1] <= 16 else votes

    def plan_batches(self, is_pending: BoolArray) -> list[IntArray]:
        pending = np.flatnonzero(is_pending)
        max_size = self.height * (8 if sparse.issparse(self.index.X) else 2)
        min_size = min(self.height, 32 + 2**24 / (1 + self.index.X.size))  # that repays a thread
        size = max(min_size, min((len(pending) + 1) // 2, max_size))
        return [pending[batch] for batch in make_slices(len(pending), size)]

    def rank_rows(self, Z: FloatArray, k: int, mode: Mode) -> Iterator[Neighbors]:
        """Measure nothing for a query whose k + 1 smallest cells are accurate and distinct."""
        table, error = self.approximator.compute_table(Z)
        lines, rows = np.arange(len(Z))[:, None], np.argpartition(table, k, axis=1)[:, : k + 1]
        rows = rows[lines, table[lines, rows].argsort(axis=1)]
        cells = table[lines, rows]
        is_distinct = (np.diff(cells) > 1e-8 * cells[:, 1:] + 2.01 * error) & (table.max() < 1e250)
        is_accurate = cells[:, :1] >= error / bounds.MAX_RELATIVE_ERROR
        i = np.flatnonzero((is_distinct & is_accurate).all(axis=1))
        distances = cells[i, :k] ** (1 / self.approximator.power)
        yield Neighbors(i, distances, rows[i, :k], np.ones((len(i), k), int))

    def search(self, Z: Matrix, k: int, mode: Mode) -> Iterator[Neighbors]:
        """Measure the rows that can be among the k nearest, less the ties after the first k."""
        np.setbufsize(bounds.UFUNC_BUFFER_SIZE)
        tables = self.approximator if Z.dtype == float else bounds.make_exact(self.index)
        m, n = Z.shape[0], self.index.X.shape[0]
        max_candidates = 1.5 * k + n / (128 + self.index.X.size / n)  # merging costs less beyond it
        parts, tied_rows, totals = [], np.zeros(m, int), None
        for batch in make_slices(m, self.height):
            table, error = tables.compute_table(queries := Z[batch])
            kth = bounds.bound_kth_smallest(table, k)[:, None]
            limits = kth + 1e-8 * abs(kth) + 2.01 * error
            is_candidate = ~(table > np.where(limits < 1e250, limits, np.inf))  # NaN is one too
            if np.count_nonzero(is_candidate) > len(table) * max_candidates:
                is_reliable = tables.is_exact | ((mode != "rows") & _is_accurate(kth, error))
                if not is_reliable.all():
                    is_reliable |= self._is_exact(queries, kth, error)
                is_tied = table == np.where(is_reliable, kth, np.nan)
                tied_rows[batch] = is_tied.argmax(axis=1)
                for _ in range(k):
                    is_tied[np.arange(len(table)), is_tied.argmax(axis=1)] = False
                is_candidate ^= is_tied
                if mode != "rows":
                    totals = np.zeros((m, self.votes.shape[1])) if totals is None else totals
                    totals[batch] = is_tied.astype(self.votes.dtype) @ self.votes
            pairs = np.flatnonzero(is_candidate)
            cells, errors = table.take(pairs), np.full((len(table), 1), error).take(pairs // n)
            cells[~((mode == "vote") & _is_accurate(cells, errors))] = np.nan  # to be measured
            parts.append((batch.start * n + pairs, cells ** (1 / tables.power)))
        pairs, distances = map(np.concatenate, zip(*parts, strict=True))
        for neighbors in self.index.search_candidates(Z, k, pairs, distances):
            yield neighbors if totals is None else self.append_ties(neighbors, tied_rows, totals)

    def append_ties(self, neighbors: Neighbors, rows: IntArray, totals: FloatArray) -> Neighbors:
        """Add each query's merged ``totals`` at the distance of its tied row, if that was kept."""
        queries, *tables = neighbors = self.rows.add_targets(neighbors)
        is_tied_row = neighbors.row_indices == rows[queries, None]
        distances = np.where(is_tied_row, neighbors.distances, np.inf).min(axis=1, keepdims=True)
        totals = totals[queries] * is_tied_row.any(axis=1, keepdims=True)
        if self.rows.targets.ndim == 2:
            counts = totals[:, :1].astype(int)
            targets = (totals[:, 1:] / np.maximum(counts, 1) / TARGET_SCALE)[:, None]
        else:
            counts, targets = totals.astype(int), np.indices(totals.shape)[1]
        merged = np.where(counts > 0, distances, np.inf), np.full(counts.shape, -1), counts, targets
        tables = [np.hstack(pair) for pair in zip(tables, merged, strict=True)]
        order = np.arange(len(queries))[:, None], np.argsort(tables[0], axis=1, kind="stable")
        return Neighbors(queries, *(table[order] for table in tables))

    def _is_exact(self, Z: Matrix, kth: FloatArray, error: FloatArray | float) -> BoolArray:
        """Mark the queries (m, 1) for which a table cell equal to ``kth`` has no rounding error."""
        kind, p = self.index.metric.kind, self.index.metric.p
        if kind == "nan_euclidean":
            return np.isnan(Z).all(axis=1, keepdims=True)
        if kind == "minkowski" and p in (1, 2) and _is_integral(Z) and self._has_integer_rows:
            return (kth < 1e12) & (error < 0.25)
        return (kth == 1) & (kind == "cosine")

    @cached_property
    def _has_integer_rows(self) -> bool:
        return _is_integral(self.index.X)


def _is_accurate(cells: FloatArray, error: FloatArray | float) -> BoolArray:
    """Mark the cells that a vote can use: their error is well within its tolerance for ties."""
    return (error <= 2e-13 * cells) & (cells < 1e250)


def _is_integral(A: Matrix) -> bool:
    return all((part == np.rint(part)).all() for part in np.array_split(get_stored_values(A), 16))
