"""Filter Euclidean candidates with a float32 matrix product, which never drops a true neighbor.

With ‖x‖² stored as an extra column, one product gives each pair's score, ‖x‖² − 2 x·z, which is
dist² − ‖z‖² to within γ (‖x‖² + ‖z‖²). A score excludes a row only by a margin wider than that.
"""

from copy import copy
from typing import Literal

import numpy as np

from knnb._accelerated.distance_bounds import bound_kth_smallest
from knnb._accelerated.threads import run_on_chunks
from knnb._batches import CHUNK_SIZE, MAX_PAIR_COUNT, make_slices
from knnb._validation.types import BoolArray, FloatArray, IntArray
from knnb.neighbors.distances import sum_powers

TILE_SIZE = 1024  # rows in one product
BATCH_SIZE = 512  # queries in one product; their scores for a tile fit in the cache
PADDING_SCORE = 1e37
UNDERFLOW = 1e-32  # bounds float32's absolute error near zero


class Float32Table:
    """The rows of X as (x, ‖x‖²) in float32, centered and scaled."""

    def __init__(self, X: FloatArray, center: FloatArray) -> None:
        self.X, self.center = X, center
        self.n, self.d = n, d = X.shape
        self.gamma = (3 * d + 12) * 2.0**-24  # one rounding for each step of the two sums
        size = abs(X[:: 1 + n // 16] - center).max()
        self.scale = 1.0 if size == 0 or 1e-6 < size < 1e6 else 1 / np.clip(size, 1e-300, 1e300)
        self.rows = np.empty(((n // TILE_SIZE + 1) * TILE_SIZE, d + 1), np.float32)
        self.rows[n:, :-1], self.rows[n:, -1] = 0, PADDING_SCORE
        run_on_chunks(self._fill_chunk, n, d)
        self.is_finite = bool(self.rows[:n, -1].max() < 1e24)

    def _fill_chunk(self, chunk: slice) -> None:
        norms = self.center_rows(self.X[chunk], self.rows[chunk, :-1])
        self.rows[chunk, -1] = norms * (1 - self.gamma)  # a lower bound, however large x is

    def select_rows(self, subset: IntArray) -> "Float32Table":
        """Return a table of some of these rows, about the same center."""
        table, padding = copy(self), np.full(-len(subset) % TILE_SIZE, self.n)
        table.n, table.rows = len(subset), self.rows.take(np.append(subset, padding), axis=0)
        return table

    def center_rows(self, rows: FloatArray, out: FloatArray) -> FloatArray:
        """Write the rows, centered and scaled, to ``out``, and return their squared norms."""
        rows = rows - self.center if self.center.any() else rows
        out[:] = rows if self.scale == 1 else rows * self.scale
        return sum_powers(out, 2)


class CandidateFilter:
    """One search of a table, for the rows within ``slack`` (m,) of each query's k-th distance."""

    def __init__(self, table: Float32Table, Z: FloatArray, k: int, slack: FloatArray) -> None:
        self.table, self.Z, self.k, self.slack = table, Z, k, slack
        self.Q = np.ones((len(Z), table.d + 1), np.float32)  # each row is (−2z, 1)
        self.norms = table.center_rows(Z, self.Q[:, :-1]).astype(float)  # ‖z‖²
        is_too_far = ~(self.norms < 1e30)
        self.Q[is_too_far, :-1], self.norms[is_too_far] = 0, np.inf  # every row is a candidate
        self.Q[:, :-1] *= -2
        self.radii = np.full(len(Z), np.inf)  # upper bounds on the k-th distances
        self.is_done = np.zeros(len(Z), bool)

    def filter_pending(self) -> IntArray:
        """Return pairs, as query × n + row. A query with too many candidates stays pending."""
        n, pending = self.table.n, np.flatnonzero(~self.is_done & self.table.is_finite)
        is_tiled = len(pending) > 8 and n >= max(2**12, min(self.k * (self.table.d + 32), 2**15))
        batch_size = BATCH_SIZE if is_tiled else max(8, min(4 * MAX_PAIR_COUNT // n, BATCH_SIZE))
        filter_batch = self.filter_groups if is_tiled else self.filter_rows
        pairs = [filter_batch(pending[batch]) for batch in make_slices(len(pending), batch_size)]
        return np.concatenate([np.arange(0), *pairs])

    def filter_rows(self, queries: IntArray) -> IntArray:
        """Score every pair in one product."""
        order: Literal["C", "F"] = "F" if len(queries) > 32 else "C"  # NumPy needs long runs
        scores = np.matmul(self.Q[queries], self.table.rows[: self.table.n].T, order=order)
        is_candidate = scores <= self.compute_limits(queries, scores)[:, None]
        self._mark_done(queries, is_candidate)
        i, rows = np.unravel_index(np.flatnonzero(is_candidate.ravel(order)), scores.shape, order)
        return queries[i] * self.table.n + rows

    def filter_groups(self, queries: IntArray) -> IntArray:
        """Keep the minimum score of each small group of rows, then rescore the groups that pass."""
        table, Q, k = self.table.rows, self.Q[queries], self.k
        n, (m, width) = len(table), Q.shape
        max_group_count = max(np.clip(128 * k, 2**11, 2**13), 8 * k)  # bounds the memory
        size = max((4 * n / (k * (width + 30))) ** 0.5, n / max_group_count)
        size = 2 ** int(np.clip(np.log2(size), 0, 9))  # rows in a group
        stride = TILE_SIZE // size  # group j of a tile has its rows j, j + stride, ...
        buffer = np.empty((TILE_SIZE + n // size, m), np.float32)
        columns, scores, minima = Q.T.copy(), buffer[:TILE_SIZE], buffer[TILE_SIZE:]
        tiles = table.reshape(-1, TILE_SIZE, width)
        for tile, out in zip(tiles, minima.reshape(-1, stride, m), strict=True):
            np.matmul(tile, columns, out=scores)
            np.minimum.reduce(scores.reshape(size, stride, m), axis=0, out=out)
        limits = self.compute_limits(queries, minima.T)
        is_candidate = minima <= limits  # (groups, m)
        self._mark_done(queries, is_candidate.T)

        groups, i = np.divmod(np.flatnonzero(is_candidate), m)
        rows = (groups // stride * TILE_SIZE + groups % stride)[:, None] + stride * np.arange(size)
        is_kept = np.ones(rows.shape, bool)
        for chunk in make_slices(len(i) * (size > 1), 4 * CHUNK_SIZE / (size * width)):
            row_scores = table.take(rows[chunk], axis=0) @ Q[i[chunk], :, None]
            is_kept[chunk] = row_scores[:, :, 0] <= limits[i[chunk], None]
        kept = np.flatnonzero(is_kept)
        return queries[i[kept // size]] * self.table.n + rows.take(kept)

    def compute_limits(self, queries: IntArray, scores: FloatArray) -> FloatArray:
        """From the scores of some rows (m, ...), update the radii and bound a neighbor's score."""
        gamma, kth_scores = self.table.gamma, bound_kth_smallest(scores, self.k)
        # As ‖x‖² ≤ 2‖z‖² + 2 dist², dist² ≤ score + (1 + 5γ)‖z‖² + 4γ dist².
        squares = (kth_scores + (1 + 5 * gamma) * self.norms[queries] + UNDERFLOW) / (1 - 4 * gamma)
        self.radii[queries] = np.sqrt(squares) * (1 + 1e-9) + self.slack[queries] * self.table.scale
        return self.compute_max_scores(queries, self.radii[queries])

    def compute_max_scores(self, queries: IntArray | int, radii: FloatArray | float) -> FloatArray:
        """Return the highest score of a row that is within a radius of each query."""
        scores = radii**2 - (1 - 2 * self.table.gamma) * self.norms[queries] + UNDERFLOW
        return np.nextafter(np.fmin(scores, PADDING_SCORE / 2).astype(np.float32), np.inf)

    def is_ill_conditioned(self) -> BoolArray:
        """Mark the queries that are so far from the center that rounding rivals their radii."""
        return self.radii**2 < min(1 / 16, 5 * self.table.d * self.table.gamma) * self.norms

    def _mark_done(self, queries: IntArray, is_candidate: BoolArray) -> None:
        """Mark the queries done, but clear ``is_candidate`` (m, ...) for those with too many."""
        max_candidates = 3 * self.k + 32
        if np.count_nonzero(is_candidate) > max_candidates * len(queries):
            has_too_many = is_candidate.sum(axis=1) > max_candidates
            is_candidate[has_too_many], queries = False, queries[~has_too_many]
        self.is_done[queries] = True
