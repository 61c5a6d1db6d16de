"""What the classifier and the regressor share (lessons 1 and 6): store rows, and search them."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import KW_ONLY, dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from knnb._accelerated.neighbors import Accelerator, Mode
from knnb._validation import estimators
from knnb._validation import neighbors as validation
from knnb._validation.types import FloatArray, IntArray, Matrix, Names, RowLike, TableLike
from knnb.neighbors.brute_force import Neighbors
from knnb.neighbors.explanation import make_explanation
from knnb.neighbors.indexes import make_index
from knnb.neighbors.indexes.base import collect_nearest
from knnb.neighbors.voting import Weighting, compute_vote_weights


@dataclass(eq=False, repr=False)
class KNNBase(BaseEstimator):
    """A subclass adds ``fit``, ``predict`` and ``_describe_targets``."""

    n_neighbors: int = 5
    _: KW_ONLY
    weights: str | validation.WeightFunction | None = "uniform"
    bandwidth: float = 1.0
    metric: validation.MetricLike = "minkowski"
    p: float = 2
    metric_params: validation.MetricParams = None
    algorithm: str = "auto"
    leaf_size: int = 30
    n_jobs: int | None = None

    def _store_rows(self, X: TableLike) -> None:
        """Keep a copy of the training rows. There is nothing else to learn."""
        self._fit_parameters = validation.check_fit_parameters(self)
        self.index_ = make_index(self, X)
        self.n_samples_fit_, feature_count = self.index_.X.shape
        estimators.check_columns(self, X, feature_count, reset=True)

    def _store_targets(self, y: np.ndarray) -> None:
        """Keep the class indices (n,) or the regression targets (n, outputs)."""
        validation.check_vote_parameters(self)
        self._y = y
        self._accelerator = Accelerator(self.index_, y, self.algorithm)

    def _find_neighbors(self, Z: Matrix, k: int, mode: Mode = "vote") -> Iterator[Neighbors]:
        """Yield the k nearest rows of each query, with their targets, in batches of queries."""
        if Z.shape[0] >= self._accelerator.min_query_count:
            batches = self._accelerator.search(Z, k, mode, self.n_jobs)  # the same, but faster
        else:
            batches = self.index_.search(Z, k)  # BruteForce.search, or an index's override
        with closing(batches):  # an exception must also stop the search's threads
            for queries, distances, rows, multiplicities, targets in batches:
                validation.check_overflow(self.metric, queries, distances, multiplicities, k)
                targets = targets if targets.size else self._y[rows]
                yield Neighbors(queries, distances, rows, multiplicities, targets)

    def _resolve_weights(self, Z: Matrix, k: int) -> Weighting:
        """Return ``weights`` if it is a name, or else its result on all the (m, k) distances."""
        if not callable(self.weights):
            return self.weights
        distances = np.empty((Z.shape[0], k))
        for neighbors in self._find_neighbors(Z, k, "weights"):
            ranks = np.minimum(neighbors.multiplicities.cumsum(axis=1), k)
            repeated = np.repeat(neighbors.distances, np.diff(ranks, prepend=0).ravel())
            distances[neighbors.query_indices] = repeated.reshape(-1, k)
        return validation.call_weight_function(self.weights, distances)

    def kneighbors(
        self,
        X: TableLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> tuple[FloatArray, IntArray] | IntArray:
        """Find the nearest training rows of each query.

        Args:
            X: The queries, (m, d). By default each training row is one, and not its own neighbor.
            n_neighbors: How many to find. By default, the model's ``n_neighbors``.
            return_distance: If False, return only the indices.

        Returns:
            The distances and the row indices, both (m, k), ordered by distance and then by index.
            More than k rows may vote, if some tie at the k-th distance; ``explain`` lists them all.
        """
        estimators.check_fitted(self)
        k, n = self.n_neighbors if n_neighbors is None else n_neighbors, self.n_samples_fit_
        validation.check_neighbor_count("n_neighbors", k, n - (X is None))
        Z, width = (self.index_.X, k + 1) if X is None else (validation.check_queries(self, X), k)
        batches = self._find_neighbors(Z, width, "rows")
        distances, indices = collect_nearest(batches, Z.shape[0], width)
        if X is None:
            is_other = indices != np.arange(n)[:, None]
            is_other[is_other.all(axis=1), -1] = False  # its earlier duplicates displaced the row
            distances, indices = distances[is_other].reshape(n, k), indices[is_other].reshape(n, k)
        return (distances, indices) if return_distance else indices

    def explain(self, x: RowLike, feature_names: Names | None = None) -> pd.DataFrame:
        """Show which rows voted on one query, and which features put each at its distance.

        Args:
            x: The query: a list, 1-D array, Series, one-row DataFrame or sparse row.
            feature_names: d names. By default, those of the training columns, or "x0", "x1", ...

        Returns:
            One line for each voting neighbor, nearest first. The columns are "row" (its position
            in the training data), "distance", "label" or "target", and "vote" (its share; they
            sum to 1). Then comes each feature's share of the distance's sum (of squares, for
            Euclidean), except under Chebyshev, Mahalanobis, haversine and a callable, which are
            not sums over features. Of more than 30 features, the 30 largest are shown, and the
            rest as "other features". A feature whose name is taken gets the suffix " (feature)".
        """
        z = validation.check_queries(self, estimators.check_single_row(self, x))
        k = self.n_neighbors
        (neighbors,) = self.index_.search(z, k)
        validation.check_overflow(self.metric, *neighbors[:2], neighbors.multiplicities, k)
        weights = compute_vote_weights(neighbors, k, self._resolve_weights(z, k), self.bandwidth)
        is_voter = (weights > 0) & (neighbors.distances < np.inf)
        rows = neighbors.row_indices[is_voter]
        columns = {"row": rows, "distance": neighbors.distances[is_voter]}
        columns |= self._describe_targets(rows) | {"vote": weights[is_voter] / weights.sum()}
        get_names = partial(estimators.get_feature_names, self, x, feature_names)
        return make_explanation(columns, self.index_.metric, self.index_.X[rows], z, get_names)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_tree = self.algorithm in ("kd_tree", "ball_tree")
        tags.input_tags.sparse = not is_tree and self.metric not in validation.DENSE_METRICS
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        return tags
