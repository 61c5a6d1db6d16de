"""Classify a query by a vote among its k nearest training rows (lesson 1).

``_iter_votes`` is the whole method. ``brute_force.py`` finds the neighbors with the formulas in
``distances.py``, ``voting.py`` counts their votes, and ``tie_breaking.py`` decides split votes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state

from knnb._validation import estimators, parameters
from knnb._validation.labels import encode_labels
from knnb._validation.neighbors import check_queries
from knnb._validation.types import FloatArray, IntArray, Matrix, Seed, TableLike, VectorLike
from knnb.neighbors.base import KNNBase
from knnb.neighbors.tie_breaking import TieRule, break_ties
from knnb.neighbors.voting import compute_vote_weights, sum_votes_by_class


@dataclass(eq=False, repr=False, kw_only=True)
class KNNClassifier(ClassifierMixin, KNNBase):
    """Predict the class with the largest share of the vote among the k nearest training rows.

    Args:
        n_neighbors: The number of votes, k. Rows tied at the k-th distance share those that remain.
        weights: A vote weighs 1 ("uniform"), 1 / dist ("distance", under which exact matches share
            the whole vote) or exp(−dist² / 2h²) ("gaussian"). A callable turns the (m, k)
            distances into (m, k) weights.
        bandwidth: The h of "gaussian" weights, in units of distance.
        metric: Any name or function that :func:`pairwise_distances` takes, such as "cosine".
        p: The power of "minkowski", from 1 to ``np.inf``. With 2 it is Euclidean.
        metric_params: The covariance for "mahalanobis", or a callable's keyword arguments.
        algorithm: "auto" is exact and the fastest. "brute", "kd_tree", "ball_tree", "inverted" and
            "lsh" run as their lessons teach. The last two are for cosine; "lsh" is approximate.
        leaf_size: The most rows in a leaf of "kd_tree" or "ball_tree".
        n_jobs: The threads of an "auto" search; -1 for every core. By default, as many as NumPy's.
        tie_break: The winner of a split vote. "nearest": the class with the nearest voter, the next
            nearest, and so on, then the more common class. "prior": the more common class, then as
            "nearest". "random": a uniform draw, which a fitted model repeats for the same query.
        random_state: An int, RandomState or Generator that seeds ``tie_break="random"``.

    Attributes:
        classes_: The C labels, sorted, in the order of the columns of ``predict_proba``.
        class_prior_: Each class's share of the training rows, (C,).
        n_samples_fit_: The number of training rows, n.
        n_features_in_: The number of features, d.

    >>> X, y = [[1], [2], [4], [9]], ["bee", "wasp", "bee", "wasp"]
    >>> model = KNNClassifier(n_neighbors=3).fit(X, y)
    >>> model.predict([[0]]).tolist()
    ['bee']
    >>> model.predict_proba([[0]]).round(2)
    array([[0.67, 0.33]])
    >>> model.explain([0]).round(2)
       row  distance label  vote   x0
    0    0       1.0   bee  0.33  1.0
    1    1       2.0  wasp  0.33  1.0
    2    2       4.0   bee  0.33  1.0
    """

    tie_break: str = "nearest"
    random_state: Seed = None

    @estimators.rollback_on_error
    def fit(self, X: TableLike, y: VectorLike) -> Self:
        """Keep a copy of the training rows X (n, d) and their labels y (n,)."""
        self._store_rows(X)
        self.classes_, labels = encode_labels(y, self.n_samples_fit_)
        self._store_targets(labels)
        self._class_sizes = np.bincount(labels)
        self.class_prior_ = self._class_sizes / len(labels)
        self._seed = self._draw_seed()
        return self

    def predict(self, X: TableLike) -> np.ndarray:
        """Return the winning class for each query in X (m, d)."""
        Z = check_queries(self, X)
        winners = np.empty(Z.shape[0], int)
        for queries, classes, shares in self._iter_votes(Z):
            winners[queries] = classes[np.arange(len(queries)), shares.argmax(axis=1)]
        return self.classes_[winners]

    def predict_proba(self, X: TableLike) -> FloatArray:
        """Return each class's share of the vote for each query in X (m, d), shape (m, C).

        The winner of a split vote is raised by one floating-point step, to make it the largest.
        """
        Z = check_queries(self, X)
        probabilities = np.zeros((Z.shape[0], len(self.classes_)))
        for queries, classes, shares in self._iter_votes(Z):
            i, j = np.nonzero(shares > 0)
            probabilities[queries[i], classes[i, j]] = shares[i, j]
        return probabilities

    def _iter_votes(
        self, Z: Matrix, held_out_labels: IntArray | None = None
    ) -> Iterator[tuple[IntArray, IntArray, FloatArray]]:
        """Find the neighbors, weight them, sum the weights by class, and break ties.

        For each batch of queries, yield their indices, the classes and the classes' shares.
        """
        k = self.n_neighbors
        weighting = self._resolve_weights(Z, k)
        tie_rule = TieRule(self.tie_break, self._class_sizes, self._seed, Z, held_out_labels)

        for neighbors in self._find_neighbors(Z, k):
            weights = compute_vote_weights(neighbors, k, weighting, self.bandwidth)
            tally = sum_votes_by_class(neighbors.targets, weights, len(self.classes_))
            shares = break_ties(tally, neighbors, weights, tie_rule)
            yield neighbors.query_indices, tally.classes, shares

    def _draw_seed(self) -> int:
        if self.random_state is None and self.tie_break != "random":
            return 0  # leave NumPy's global generator as it is
        if isinstance(self.random_state, np.random.Generator):
            return int(self.random_state.integers(2**31 - 1))
        return parameters.make_generator(self.random_state, check_random_state).randint(2**31 - 1)

    def _describe_targets(self, rows: IntArray) -> dict[str, np.ndarray]:
        return {"label": self.classes_[self._y[rows]]}
