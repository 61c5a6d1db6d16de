"""The inverted index (lesson 9) lists, for each word, the rows that contain it."""

from collections.abc import Generator

import numpy as np
from scipy import sparse

from knnb._batches import MAX_PAIR_COUNT, make_slices
from knnb._validation.types import FloatArray, IntArray, Matrix, RowLike, TableLike
from knnb.neighbors.brute_force import Neighbors, select_nearest
from knnb.neighbors.indexes.base import Index


class InvertedIndex(Index):
    """Search by cosine distance, reading only the lists of the query's words.

    A row on none of those lists shares no word with the query, so it is at distance exactly 1.
    ``count_distances`` counts the rows on the lists.

    Args:
        X: The training rows (n, d), such as counts or TF-IDF, dense or sparse. They are copied.

    >>> index = InvertedIndex([[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 2]])
    >>> index.lists([1, 1, 0, 0])
    {0: array([0]), 1: array([0, 1])}
    >>> index.candidates([1, 1, 0, 0])
    array([0, 1])
    >>> index.query([[1, 1, 0, 0]], k=3)
    (array([[0. , 0.5, 1. ]]), array([[0, 1, 2]]))
    """

    def __init__(self, X: TableLike) -> None:
        super().__init__(X, "cosine")
        self._build_index()

    def _build_index(self) -> None:
        self._postings = sparse.csr_array(self.X.T)  # (d, n): row j is the list of word j
        self._postings.eliminate_zeros()

    def lists(self, z: RowLike) -> dict[int, IntArray]:
        """Map each word (column) of one query to the training rows that contain it."""
        words = sparse.csr_array(self._check_single_query(z)).nonzero()[1]
        return {int(word): self._get_postings(word)[0].astype(int) for word in words}

    def candidates(self, z: RowLike) -> IntArray:
        """Return the training rows that share a word with one query."""
        return np.unique(np.concatenate([np.empty(0, int), *self.lists(z).values()]))

    def search(self, Z: Matrix, k: int) -> Generator[Neighbors]:
        """Yield the k nearest rows of each query, by the cosines summed from its words' lists."""
        for batch in make_slices(Z.shape[0], MAX_PAIR_COUNT / self.X.shape[0]):
            cosines = self._compute_cosines(sparse.csr_array(Z[batch]))
            distances = 1 - cosines
            # 1 − cos loses the last digits, so measure the nearest rows again from differences.
            kth_distances = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
            i, rows = np.nonzero((distances <= kth_distances + 1e-9) & (cosines != 0))
            distances[i, rows] = self.metric.compute_pair_distances(Z[batch], self.X, i, rows)
            yield select_nearest(np.arange(batch.start, batch.stop), distances, k)

    def _compute_cosines(self, Z: sparse.csr_array) -> FloatArray:
        """Return u·v for every query and row (m, n), reading only the query's words' lists."""
        cosines = np.zeros((Z.shape[0], self.X.shape[0]))
        for query, word, weight in zip(*sparse.find(Z), strict=True):
            rows, row_weights = self._get_postings(word)
            cosines[query, rows] += weight * row_weights
        return cosines

    def _get_postings(self, word: int) -> tuple[IntArray, FloatArray]:
        """Return the rows that contain a word, and its weight in each."""
        entries = slice(self._postings.indptr[word], self._postings.indptr[word + 1])
        return self._postings.indices[entries], self._postings.data[entries]

    def _count_candidates(self, Z: Matrix, k: int) -> IntArray:
        has_word, is_listed = sparse.csr_array(Z != 0), self._postings != 0
        batches = make_slices(Z.shape[0], MAX_PAIR_COUNT / self.X.shape[0])
        return np.concatenate([(has_word[batch] @ is_listed).sum(axis=1) for batch in batches])
