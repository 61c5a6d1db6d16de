"""What the kNN models call: the accelerated search, distance matrix and votes for every k.

An approximation with an error bound proposes candidate rows, which the definition then selects
from. A k-d tree or a float32 product goes first, and a float64 table takes the other queries.
"""

from collections.abc import Callable, Generator, Iterable
from copy import copy
from functools import partial

import numpy as np
from scipy import sparse

from knnb._accelerated import distance_bounds as bounds
from knnb._accelerated import is_enabled
from knnb._accelerated.duplicates import DistinctRows, group_duplicates
from knnb._accelerated.proposers import make_proposer
from knnb._accelerated.table_search import Mode, TableSearch
from knnb._accelerated.threads import get_thread_count, map_in_threads
from knnb._batches import make_slices
from knnb._validation.types import FloatArray, IntArray, Matrix
from knnb.neighbors.brute_force import BruteForce, Neighbors
from knnb.neighbors.indexes.base import Index

type Stage = Callable[[Matrix, int, Mode], Iterable[Neighbors]]  # it may skip some queries

MAX_DEFINITION_COST = 200_000  # pairs × (features + 8); below this, the definition is faster


class Accelerator:
    """Finds the neighbors that ``index.search`` does, for ``min_query_count`` queries or more.

    ``targets`` are class indices (n,) or regression targets (n, outputs). An ``algorithm`` other
    than "auto" runs as it is, but on the distinct rows.
    """

    def __init__(self, index: Index, targets: np.ndarray, algorithm: str) -> None:
        groups = group_duplicates(index.X, targets) if is_enabled() and algorithm != "lsh" else None
        self.rows = DistinctRows(index, targets, groups)
        self.is_auto = is_enabled() and algorithm == "auto" and index.metric.kind != "callable"
        is_useful = self.is_auto or self.rows.has_groups
        self.min_query_count = _get_min_query_count(index.X) if is_useful else np.inf
        self.proposer = make_proposer(self.rows.index) if self.is_auto else None
        self.tables = TableSearch(self.rows)

    def search(self, Z: Matrix, k: int, mode: Mode, n_jobs: int | None) -> Generator[Neighbors]:
        """Yield the neighbors of every query, in batches."""
        (n, d), is_pending = self.rows.index.X.shape, np.ones(Z.shape[0], bool)
        expand_groups = partial(self.rows.expand_groups, k)
        resolve_groups = expand_groups if mode == "rows" else self.rows.add_targets

        @np.errstate(all="ignore")  # a bound that overflows excludes no row
        def search_batch(stage: Stage, queries: IntArray) -> list[Neighbors]:
            results = stage(Z[queries], min(k, n), mode)
            return [resolve_groups(Neighbors(queries[i], *rest)) for i, *rest in results if i.size]

        def run_stage(stage: Stage, batches: list[IntArray]) -> Generator[Neighbors]:
            for results in map_in_threads(partial(search_batch, stage), batches, n_jobs):
                for neighbors in results:
                    is_pending[neighbors.query_indices] = False
                    yield neighbors

        if not self.is_auto:
            yield from map(resolve_groups, self.rows.index.search(Z, min(k, n)))
            return
        if self.proposer and Z.dtype == float:
            if mode == "vote" and k < n and k * d > n * (4 + d / 100):  # measuring is slowest
                yield from run_stage(self.tables.rank_rows, self.tables.plan_batches(is_pending))
            else:
                batches = self.proposer.plan_batches(Z, k, get_thread_count(n_jobs))
                yield from run_stage(self.proposer.search, batches)
        yield from run_stage(self.tables.search, self.tables.plan_batches(is_pending))


def compute_distance_matrix(index: BruteForce, Z: Matrix, n_jobs: int | None) -> FloatArray | None:
    """Return all distances (m, n) to within rounding, or None if the definition should run."""
    m, n = Z.shape[0], index.X.shape[0]
    is_supported = index.metric.kind != "callable" and Z.dtype == float
    if not (is_enabled() and is_supported and m >= max(4, _get_min_query_count(index.X))):
        return None
    is_triangle = Z is index.X and not bounds.is_mostly_zero(Z)  # compute only the upper half
    approximator, matrix = bounds.make_approximator(index), np.empty((m, n))

    @np.errstate(all="ignore")
    def fill_batch(batch: slice) -> None:
        np.setbufsize(bounds.UFUNC_BUFFER_SIZE)
        start, later_rows = batch.start * is_triangle, copy(index)
        later_rows.X = index.X[start:] if start else index.X
        tables = bounds.make_approximator(later_rows) if start else approximator
        table, error = tables.compute_table(queries := Z[batch])
        is_accurate = (table >= error / bounds.MAX_RELATIVE_ERROR) & (table < 1e250)
        i, j = np.divmod(np.flatnonzero(~is_accurate), n - start)
        table **= 1 / tables.power
        table[i, j] = index.metric.compute_pair_distances(queries, index.X, i, start + j)
        matrix[batch, start:] = table

    list(map_in_threads(fill_batch, make_slices(m, bounds.get_table_height(index.X)), n_jobs))
    for batch in make_slices(m, 128) if Z is index.X else []:  # mirror the upper half
        matrix[batch, : batch.start] = matrix[: batch.start, batch].T
        matrix[batch, batch] = np.triu(matrix[batch, batch]) + np.triu(matrix[batch, batch], 1).T
    return matrix


@np.errstate(invalid="ignore")
def fill_running_winners(winners: IntArray, batches: list[Neighbors], ks: list[int]) -> None:
    """Fill ``winners`` (len(ks), m) for uniform votes and "nearest", up to the first tied rows."""
    for queries, *tables in batches if is_enabled() else []:
        distances, _, multiplicities, labels = (table[:, : max(ks) + 1] for table in tables)
        is_tied = ~(np.diff(distances, append=np.inf) > 1e-9 * distances) | (multiplicities != 1)
        is_undecided = np.logical_or.accumulate(is_tied, axis=1)
        running = np.where(is_undecided, -1, _find_running_winners(labels))
        winners[:, queries] = running.take(np.array(ks) - 1, axis=1, mode="clip").T


def _find_running_winners(labels: IntArray) -> IntArray:
    """Return the winning class among the first k labels (m, w), for k = 1 to w."""
    m, w = labels.shape
    lines, positions = np.arange(m)[:, None], np.arange(w)
    # Sort by class, to find each neighbor's rank within its class and the class's first position.
    sorted_labels, order = np.divmod(np.sort(labels * w + positions, axis=1), w)
    is_start = np.diff(sorted_labels, axis=1, prepend=-1) != 0
    starts = np.maximum.accumulate(is_start * positions, axis=1)
    keys = np.empty_like(order)  # more votes win, and then the nearer first member
    keys[lines, order] = (positions - starts) * w + (w - 1 - order[lines, starts])
    return labels[lines, w - 1 - np.maximum.accumulate(keys, axis=1) % w]


def _get_min_query_count(X: Matrix) -> float:
    """Return the fewest queries to accelerate: on iris or the penguins, more than their rows."""
    n, row_size = X.shape[0], 6 + 4 * X.size / X.shape[0] if sparse.issparse(X) else X.shape[1]
    if n <= 350 and row_size <= 10 and not sparse.issparse(X):
        return max(351, MAX_DEFINITION_COST / (n * (row_size + 8)))
    return 0 if n > 1000 else MAX_DEFINITION_COST / (n * (row_size + 8))
