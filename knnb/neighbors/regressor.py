"""Predict a number as the weighted mean of the k nearest training rows' targets (lesson 6)."""

from typing import Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin

from knnb._validation import estimators, labels
from knnb._validation.neighbors import check_queries
from knnb._validation.types import FloatArray, IntArray, Matrix, TableLike, VectorLike
from knnb.neighbors.base import KNNBase
from knnb.neighbors.voting import compute_vote_weights


class KNNRegressor(MultiOutputMixin, RegressorMixin, KNNBase):
    """Predict the weighted mean of the targets of the k nearest training rows.

    It takes the parameters of :class:`KNNClassifier`, except ``tie_break`` and ``random_state``,
    and has its ``kneighbors``, ``explain``, ``n_samples_fit_`` and ``n_features_in_``.

    >>> X, y = [[1], [2], [4]], [10, 20, 40]
    >>> KNNRegressor(n_neighbors=3).fit(X, y).predict([[0]]).round(2)
    array([23.33])
    >>> KNNRegressor(n_neighbors=3, weights="distance").fit(X, y).predict([[0]]).round(2)
    array([17.14])
    """

    @estimators.rollback_on_error
    def fit(self, X: TableLike, y: VectorLike) -> Self:
        """Keep a copy of the training rows X (n, d) and their targets y, (n,) or (n, outputs)."""
        self._store_rows(X)
        targets = labels.check_targets(y, self.n_samples_fit_)
        self._target_shape = targets.shape[1:]
        self._store_targets(targets.reshape(len(targets), -1))
        return self

    def predict(self, X: TableLike) -> FloatArray:
        """Return the prediction for each query in X (m, d), shaped like the training targets."""
        return self._compute_means(check_queries(self, X)).reshape(-1, *self._target_shape)

    def _compute_means(self, Z: Matrix) -> FloatArray:
        """Find the neighbors, weight them, and average their targets. Returns (m, outputs)."""
        k = self.n_neighbors
        weighting = self._resolve_weights(Z, k)
        means = np.empty((Z.shape[0], self._y.shape[1]))
        for neighbors in self._find_neighbors(Z, k):
            weights = compute_vote_weights(neighbors, k, weighting, self.bandwidth)
            weights /= 2 ** int(k).bit_length()  # changes no digit, and the sum cannot overflow
            totals = np.einsum("mw,mwo->mo", weights, neighbors.targets)
            means[neighbors.query_indices] = totals / np.einsum("mw->m", weights)[:, None]
        return means

    def _describe_targets(self, rows: IntArray) -> dict[str, np.ndarray]:
        if not self._target_shape:
            return {"target": self._y[rows, 0]}
        return {f"target {j}": column for j, column in enumerate(self._y[rows].T)}
