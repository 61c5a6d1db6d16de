"""Search duplicate training rows once, so that 20,000 copies of a row do not tie for each query."""

from copy import copy

import numpy as np
import pandas as pd

from knnb._batches import CHUNK_SIZE, make_slices
from knnb._hashing import hash_rows
from knnb._validation.types import IntArray, Matrix
from knnb.neighbors.brute_force import Neighbors
from knnb.neighbors.indexes.base import Index

SAMPLE_FRACTIONS = np.random.default_rng(0).random(1024)  # of the row count


class DistinctRows:
    """An index of the first row of each group, with the groups' sizes and class or mean target."""

    def __init__(self, index: Index, targets: np.ndarray, groups: IntArray | None) -> None:
        self.index, self.targets, self.has_groups = index, targets, groups is not None
        self.sizes = np.broadcast_to(1, len(targets)) if groups is None else np.bincount(groups)
        if groups is None:
            return
        self.members, self.starts = groups.argsort(kind="stable"), self.sizes.cumsum() - self.sizes
        self.index, first_rows = copy(index), self.members[self.starts]
        self.index.X, self.targets = index.X[first_rows], targets[first_rows]
        self.index._build_index()
        if targets.ndim == 2:
            terms = targets / self.sizes[groups, None]
            self.targets = np.add.reduceat(terms[self.members], self.starts)

    def add_targets(self, neighbors: Neighbors) -> Neighbors:
        """Give each group its multiplicity and target, unless it has them."""
        queries, distances, groups, counts, targets = neighbors
        if targets.size:
            return neighbors
        counts = counts * self.sizes[groups] if self.has_groups else counts
        return Neighbors(queries, distances, groups, counts, self.targets.take(groups, axis=0))

    def expand_groups(self, k: int, neighbors: Neighbors) -> Neighbors:
        """Convert the nearest groups to the k nearest rows, by distance and then by index."""
        if not self.has_groups:
            return neighbors
        distances, groups = neighbors.distances[:, :k], neighbors.row_indices[:, :k]
        counts = np.where(groups < 0, 0, np.minimum(self.sizes[groups], k))
        kth = np.where(counts.cumsum(axis=1) >= k, distances, np.inf).min(axis=1, keepdims=True)
        counts[distances > kth] = 0
        entries = np.repeat(np.arange(counts.size), counts.ravel())
        offsets = np.arange(len(entries)) - entries.searchsorted(entries)
        rows = self.members[self.starts[groups.take(entries)] + offsets]
        queries, distances = entries // groups.shape[1], distances.take(entries)
        order = np.lexsort((rows, distances, queries))
        kept = order[queries.searchsorted(np.arange(len(groups)))[:, None] + np.arange(k)]
        return Neighbors(neighbors.query_indices, distances[kept], rows[kept], np.ones_like(kept))


def group_duplicates(X: Matrix, targets: np.ndarray) -> IntArray | None:
    """Number the groups of rows with equal features and class, if over 1% of a sample repeat."""
    if not isinstance(X, np.ndarray) or (n := len(X)) < len(SAMPLE_FRACTIONS):
        return None
    sample = np.unique((SAMPLE_FRACTIONS[: n // 8] * n).astype(int))
    limit = 0.99 * len(sample)
    if len(np.unique(X[sample, 0])) > limit or len(np.unique(hash_rows(X[sample]))) > limit:
        return None
    labels = targets if targets.ndim == 1 else np.zeros(n, int)
    groups = pd.factorize(hash_rows(X) + labels.astype(np.uint64))[0]
    originals = np.maximum.accumulate(groups).searchsorted(groups)  # each group's first row
    chunks = make_slices(n, 4 * CHUNK_SIZE / X.shape[1])  # compare them, since hashes can collide
    are_equal = all(np.array_equal(X[rows], X[originals[rows]], equal_nan=True) for rows in chunks)
    return groups if are_equal and (labels == labels[originals]).all() else None
