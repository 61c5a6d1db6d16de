"""Categorical naive Bayes: a table of counts, class by category, for each column (lesson 16)."""

from collections.abc import Iterator

import numpy as np

from knnb._validation import arrays, estimators
from knnb._validation.categories import CategoryIndex, encode_categories, extend_categories
from knnb._validation.types import FloatArray, IntArray
from knnb.bayes.batch import Batch
from knnb.bayes.mixins import Evidence, SampleMixin
from knnb.bayes.smoothing import SmoothedNaiveBayes, compute_smoothed_log_probs


class CategoricalNaiveBayes(SmoothedNaiveBayes[arrays.ColumnTable], SampleMixin):
    """Naive Bayes for columns of categories: text, numbers or any other values, with no encoding.

    A cell adds the log of (its category's count in class c + α) / (n_c + αK), where K is the number
    of categories that its column had in training. Missing cells and unseen categories are skipped.

    It has the parameters of :class:`MultinomialNaiveBayes`, with a single ``alpha`` for all
    columns, and its ``classes_``, ``class_count_`` and ``class_log_prior_``.

    Attributes:
        categories_: For each column, its K sorted categories. ``n_categories_`` holds each K.
        category_count_: For each column, the count of each category in each class, (C, K).
        feature_log_prob_: For each column, the log probabilities that those counts give, (C, K).

    >>> model = CategoricalNaiveBayes().fit([["red"], ["red"], ["red"], ["blue"]], [0, 0, 0, 1])
    >>> model.predict_proba([["blue"], ["green"]]).round(2)
    array([[0.47, 0.53],
           [0.75, 0.25]])
    """

    _category_indexes: list[CategoryIndex]
    category_count_: list[FloatArray]
    _input_tags = ("categorical", "allow_nan")

    def _fit_batch(self, X: arrays.ColumnTable, batch: Batch, reset: bool) -> None:
        C, indexes = len(batch.classes), []
        tables: list[FloatArray] = []
        for j, name in enumerate(estimators.get_column_names(self)):
            known = {} if reset else self._category_indexes[j]
            index, codes = extend_categories(known, X.columns[j], name)
            # Count each pair (category, class). Missing cells, code −1, fill a row that is dropped.
            pairs = np.bincount((codes + 1) * C + batch.codes, batch.weights, (len(index) + 1) * C)
            counts = pairs.reshape(-1, C)[1:].T.copy()
            if known:
                counts[:, [index[category] for category in known]] += self.category_count_[j]
            indexes.append(index)
            tables.append(counts)
        self._category_indexes, self.category_count_ = indexes, tables
        self.categories_ = [np.fromiter(index, dtype=object) for index in indexes]
        self.n_categories_ = np.array([len(index) for index in indexes])
        self._smooth_counts()

    def _smooth_counts(self) -> None:
        alpha = self._check_alpha(per_feature=False)
        tables = self.category_count_
        self.feature_log_prob_ = [compute_smoothed_log_probs(N, alpha) for N in tables]
        # Code −1, for a missing cell or an unseen category, reads an additional last row of zeros.
        zeros = np.zeros((1, len(self.classes_)))
        self._lookup_tables = [np.concatenate([logs.T, zeros]) for logs in self.feature_log_prob_]

    def _compute_log_likelihood(self, X: arrays.ColumnTable) -> FloatArray:
        return sum(self._iter_terms(X), start=np.zeros((X.shape[0], len(self.classes_))))

    def _iter_terms(self, X: arrays.ColumnTable) -> Iterator[FloatArray]:
        """Yield log P(x_j | c) for each column j, shape (m, C) or broadcastable to it."""
        for j, name in enumerate(estimators.get_column_names(self)):
            index = self._category_indexes[j]
            codes = encode_categories(index, X.columns[j], name) if index else np.array([-1])
            yield self._lookup_tables[j].take(codes, axis=0)

    def _compute_evidence(self, x: arrays.ColumnTable) -> Evidence:
        return np.vstack(list(self._iter_terms(x))), range(x.shape[1])

    def _sample_features(self, codes: IntArray, rng: np.random.Generator) -> np.ndarray:
        X = np.full((len(codes), self.n_features_in_), None)
        for j in np.flatnonzero(self.n_categories_):
            for c, theta in enumerate(np.exp(self.feature_log_prob_[j])):
                X[codes == c, j] = rng.choice(self.categories_[j], (codes == c).sum(), p=theta)
        return X

    def _get_tie_breakers(self) -> list[FloatArray]:
        return [np.sort(logs) for logs in self.feature_log_prob_]  # independent of category names
