"""Filter nearby queries together, among only the rows near them, by the triangle inequality.

If a query is a distance g from its cluster's center and has k neighbors within r, then those are
within g + r of the center. How the clusters are chosen affects only the speed.
"""

from collections.abc import Iterator

import numpy as np

from knnb._accelerated.float32_filter import BATCH_SIZE, CandidateFilter, Float32Table
from knnb._batches import MAX_PAIR_COUNT, make_slices
from knnb._validation.types import FloatArray, IntArray

CLUSTER_COST = 2**24  # the time to set up a cluster, in multiplications
MAX_COPY_SIZE = 2**21  # cells of one cluster's rows in memory


def filter_candidates(search: CandidateFilter) -> Iterator[IntArray]:
    """Yield pairs, as query × n + row: first for the clustered queries, then for the others."""
    table, m = search.table, len(search.Z)
    if should_cluster(table, m, search.k):
        sample = _sample_rows(search)
        squares = np.sort(search.Q[:: m // 8] @ sample.T) + search.norms[:: m // 8, None]
        if (squares[:, len(sample) // 2] > 4 * squares[:, search.k]).any():  # unlike in noise
            for batch in make_slices(m, BATCH_SIZE):  # set loose radii
                search.compute_limits(np.r_[batch], (sample @ search.Q[batch].T).T)
            yield from _filter_clusters(search, np.arange(m), max_cost=0.7)
    yield search.filter_pending()
    if (skipped := np.flatnonzero(search.is_ill_conditioned() & ~search.is_done)).size:
        yield from _filter_clusters(search, skipped, max_cost=4)


def should_cluster(table: Float32Table, m: int, k: int) -> bool:
    """Return whether a search for m queries is long enough for clusters to shorten it."""
    is_large = table.is_finite and m >= 32 and k <= 128 and table.n >= max(8192, 256 * k)
    return is_large and table.n * (table.d + 15) > CLUSTER_COST / 30


def _filter_clusters(
    search: CandidateFilter, queries: IntArray, max_cost: float
) -> Iterator[IntArray]:
    table, Z, k = search.table, search.Z, search.k
    clusters = list(_plan_clusters(search, queries, max_cost))
    is_ill_conditioned = search.is_ill_conditioned()
    for chunk in make_slices(len(clusters), 8 * MAX_PAIR_COUNT / table.n):
        all_scores = search.Q[[center for center, _ in clusters[chunk]]] @ table.rows[: table.n].T
        for (center, members), scores in zip(clusters[chunk], all_scores, strict=True):
            gaps = np.linalg.norm((Z[members] - Z[center]) * table.scale, axis=1)
            radius = float((gaps + search.radii[members]).max()) * (1 + 1e-9)
            rows = np.flatnonzero(scores <= search.compute_max_scores(center, radius))
            pairs, search.is_done[members] = [], True
            subset_count = 1 + len(rows) // max(2 * k, MAX_COPY_SIZE // table.d)
            for subset in np.array_split(rows, subset_count):
                if is_ill_conditioned[center]:  # convert the rows again, about this center
                    local_table = Float32Table(table.X.take(subset, axis=0), Z[center])
                else:
                    local_table = table.select_rows(subset)
                local = CandidateFilter(local_table, Z[members], k, search.slack[members])
                i, j = np.divmod(local.filter_pending(), len(subset))
                pairs.append(members[i] * table.n + subset[j])
                search.is_done[members] &= local.is_done
            yield from (keys[search.is_done[keys // table.n]] for keys in pairs)


def _plan_clusters(
    search: CandidateFilter, pending: IntArray, max_cost: float
) -> Iterator[tuple[int, IntArray]]:
    """Yield each (center, members) that costs a member under ``max_cost`` scans of the table."""
    table, Q, norms = search.table, search.Q, search.norms
    sample, attempts = _sample_rows(search), 3.0
    gather_costs = np.where(search.is_ill_conditioned(), 80, 28)  # of a row, in scores
    table_cost = 2 + CLUSTER_COST / (table.n * (table.d + 15))
    while pending.size and attempts > 0:
        center = int(pending[search.radii[pending].argmin()])  # where the rows are densest
        gaps = np.sqrt(abs(norms[center] + norms - Q[:, :-1] @ Q[center, :-1] / 2))  # approximate
        order = np.argsort(radii := (gaps + search.radii)[pending])
        # For each cluster size: the fraction of the rows in its radius, and the cost per member.
        scores = np.sort(sample @ Q[center])
        fractions = scores.searchsorted(radii[order] ** 2 - norms[center]) / len(sample)
        setup_costs = table_cost + gather_costs[center] * fractions
        costs = fractions + setup_costs / np.arange(1, len(order) + 1)
        if search.radii[center] ** 2 < 20 * table.gamma * norms[center]:  # mostly rounding error,
            costs[radii[order] > 4 * search.radii[center]] = np.inf  # which a wide cluster keeps
        is_cheap = costs.min() < max_cost + 12 / len(pending)
        members = pending[order[: costs.argmin() + 1 if is_cheap else 16]]
        if is_cheap:
            yield center, members
        attempts += 0.5 if is_cheap else -1
        pending = np.setdiff1d(pending, members, assume_unique=True)


def _sample_rows(search: CandidateFilter) -> FloatArray:
    n = search.table.n
    return search.table.rows[: n : 1 + n // max(32 * search.k, min(n // 32, 1024))].copy()
