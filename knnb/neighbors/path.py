"""Cross-validate every k from one search (lesson 5).

The 5 nearest rows are the first 5 of the 50 nearest. So search once, for the largest k, and let
the model vote on the same neighbors again for each smaller k.
"""

from collections.abc import Generator, Iterable
from copy import copy
from functools import partial
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.model_selection import LeaveOneOut

from knnb._accelerated.neighbors import Mode, fill_running_winners
from knnb._validation.neighbors import check_neighbor_count, check_queries
from knnb._validation.parameters import check_number
from knnb._validation.types import BoolArray, FloatArray, Matrix, TableLike, VectorLike
from knnb.folds import Scoring, Splits, get_final_step, score_path
from knnb.neighbors.base import KNNBase
from knnb.neighbors.brute_force import TIE_RTOL, Neighbors

# On a fold of one row, each of these scores is minus the mean of a power of the absolute error.
ERROR_POWERS = {"neg_mean_squared_error": 2, "neg_mean_absolute_error": 1}
ERROR_POWERS |= {"neg_root_mean_squared_error": 1}


def k_path(
    estimator: BaseEstimator,
    X: TableLike,
    y: VectorLike,
    ks: Iterable[int],
    cv: Splits = 5,
    *,
    scoring: Scoring = None,
    groups: VectorLike | None = None,
) -> FloatArray:
    """Score each k on each fold, (len(ks), folds), as a grid search would, from one search a fold.

    Args:
        estimator: A kNN model, or a pipeline that ends in one, whose other steps are fitted within
            each fold. It is left as it is.
        X: The n rows, as the estimator takes them.
        y: Their labels or targets.
        ks: The values of ``n_neighbors`` to try.
        cv: As in ``GridSearchCV``: a splitter, a list of splits, or a number of unshuffled folds,
            stratified for a classifier. ``LeaveOneOut()`` takes one search in all, if there is no
            pipeline and the score is accuracy or a mean squared or absolute error.
        scoring: A name or a callable, as in ``GridSearchCV``. By default, accuracy or R².
        groups: The group of each row, for a splitter that keeps groups together.

    >>> from sklearn.datasets import load_iris
    >>> from knnb import KNNClassifier
    >>> scores = k_path(KNNClassifier(), *load_iris(return_X_y=True), ks=[1, 11, 21], cv=5)
    >>> scores.mean(axis=1).round(2)
    array([0.96, 0.98, 0.97])
    """
    if not isinstance(get_final_step(estimator), KNNBase):
        expected = "a KNNClassifier, a KNNRegressor or a pipeline that ends in one"
        raise ValueError(f"estimator must be {expected}; got {estimator!r}.")
    values = list(ks) if np.iterable(ks) else []
    if not values:
        raise ValueError(f"ks must list at least one k, such as [1, 5, 25]; got {ks!r}.")
    for k in values:
        check_number("Each k in ks", k, 1, integer=True)
    if type(cv) is LeaveOneOut and can_share_search(estimator, scoring):
        predictions = predict_each_k(values, model := clone(estimator), X, y)
        if is_classifier(model):
            return (predictions == model.classes_[model._y]).astype(float)
        return -(abs(predictions - model._y) ** ERROR_POWERS[str(scoring)]).mean(axis=2)

    def iter_models(model: KNNBase, *fold: TableLike) -> Iterable[BaseEstimator]:
        return map(CachedSearch(values, model, *fold).make_model, values)

    iter_predictions = partial(predict_each_k, values)
    return score_path(estimator, X, y, cv, scoring, groups, iter_models, iter_predictions)


def predict_each_k(
    ks: list[int], model: KNNBase, X: TableLike, y: VectorLike, X_test: TableLike | None = None
) -> np.ndarray:
    """Search once, and vote on the same neighbors for each k. Returns shape (len(ks), m, ...)."""
    search = CachedSearch(ks, model, X, y, X_test)
    if not is_classifier(model):
        return np.array([search.make_model(k)._compute_means(search.Z) for k in ks])
    winners = np.full((len(ks), search.Z.shape[0]), -1)
    if (model.weights, model.tie_break) == ("uniform", "nearest") and model.algorithm != "lsh":
        fill_running_winners(winners, search.batches, ks)  # most of them, but faster
    own_labels = model._y if X_test is None else None
    for i in np.flatnonzero((winners < 0).any(axis=1)):  # the model itself votes on the others
        model_k = search.select_queries(winners[i] < 0).make_model(ks[i])
        for queries, classes, shares in model_k._iter_votes(search.Z, own_labels):
            winners[i, queries] = classes[np.arange(len(queries)), shares.argmax(axis=1)]
    return model.classes_[winners]


class CachedSearch:
    """Fits on X, searches once for the largest k, and then stands in for the model's search."""

    min_query_count = 0

    def __init__(
        self, ks: list[int], model: KNNBase, X: TableLike, y: VectorLike, X_test: TableLike | None
    ) -> None:
        model.n_neighbors = k = max(ks)
        self.model = model.fit(X, y)
        self.Z = Z = model.index_.X if X_test is None else check_queries(model, X_test)
        find = partial(model._find_neighbors, mode="weights" if callable(model.weights) else "vote")
        if X_test is None:  # leave out each training row in turn
            check_neighbor_count("n_neighbors", k, model.n_samples_fit_ - 1)
            self.batches = [remove_own_rows(model, batch) for batch in find(Z, k + 1)]
        else:
            self.batches = list(find(Z, k))

    def select_queries(self, is_kept: BoolArray) -> Self:
        """Return a copy that answers only some of the queries."""
        search, masks = copy(self), [is_kept[batch.query_indices] for batch in self.batches]
        pairs = zip(self.batches, masks, strict=True)
        search.batches = [Neighbors._make(t[mask] for t in b) for b, mask in pairs if mask.any()]
        return search

    def make_model(self, k: int) -> BaseEstimator:
        """Return a shallow copy of the fitted model that uses k of these neighbors."""
        model: BaseEstimator = copy(self.model)
        model.n_neighbors = k
        if model.algorithm != "lsh":  # whose candidates depend on k
            model._accelerator = self
        return model

    def search(self, Z: Matrix, k: int, mode: Mode, n_jobs: int | None) -> Generator[Neighbors]:
        """Yield the first k of the cached neighbors, and any that tie with the k-th."""
        is_cached = Z is self.Z or (Z.shape == self.Z.shape and (Z != self.Z).sum() == 0)
        if not (is_cached and mode != "rows" and k <= self.model.n_neighbors):
            yield from self.model._find_neighbors(Z, k, mode)
            return
        for queries, distances, *other_tables in self.batches:
            limits, width = distances[:, :k][:, -1:] * (1 + TIE_RTOL), k
            if (distances[:, k : k + 1] <= limits).any():
                width = int((distances <= limits).any(axis=0).sum())
            yield Neighbors(queries, *(table[:, :width] for table in (distances, *other_tables)))


def can_share_search(model: BaseEstimator, scoring: Scoring) -> bool:
    """Return whether leaving out a row changes nothing but that row's absence from the search."""
    if not isinstance(model, KNNBase) or model.algorithm == "lsh":
        return False
    if model.metric == "mahalanobis" and not model.metric_params:  # estimated from the rows
        return False
    if is_classifier(model):  # a random draw depends on the codes of the categories
        is_coded = model.tie_break == "random" and model.metric == "hamming"
        return scoring in (None, "accuracy") and not is_coded
    return isinstance(scoring, str) and scoring in ERROR_POWERS


def remove_own_rows(model: KNNBase, neighbors: Neighbors) -> Neighbors:
    """Remove each query, which is a training row, from its own neighbors."""
    queries, distances, rows, multiplicities, targets = neighbors
    X, own_targets = model.index_.X, model._y[queries]
    own_distances = model.index_.metric.compute_pair_distances(X, X, queries, queries)
    # Any row with the same distance and target is interchangeable with it. Failing that, the row
    # is part of an entry's mean target, or else is not among the neighbors.
    is_level = np.isclose(distances, own_distances[:, None], TIE_RTOL, 0) & (multiplicities > 0)
    is_equal = (targets == own_targets[:, None]).reshape(*rows.shape, -1).all(axis=2)
    matches = is_level * np.where(is_equal, 2, multiplicities > 1)
    i = np.flatnonzero(matches.any(axis=1))
    j = matches[i].argmax(axis=1)
    multiplicities[i, j] -= 1
    if not is_classifier(model):
        targets[i, j] += (targets[i, j] - own_targets[i]) / multiplicities[i, j, None].clip(1)
    distances[multiplicities == 0] = np.inf
    order = np.arange(len(queries))[:, None], np.lexsort((multiplicities == 0, distances))
    return Neighbors(queries, distances[order], rows[order], multiplicities[order], targets[order])
