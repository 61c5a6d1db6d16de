"""Bayes' rule in logs, which every naive Bayes model shares (lesson 12).

    score(c) = log π_c + Σ_j log P(x_j | c)        P(c | x) = softmax(score)_c

A model supplies two methods: ``_fit_batch`` learns its parameters, and
``_compute_log_likelihood`` evaluates the sum over j.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self, cast

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from knnb._accelerated.bayes import map_row_batches
from knnb._validation import arrays, estimators
from knnb._validation.types import FloatArray, TableLike, VectorLike
from knnb.bayes.batch import Batch, compute_prior, make_batch
from knnb.bayes.extreme_scores import MIN_PRECISE_SCORE, resolve_extreme_scores
from knnb.bayes.tie_breaking import TIE_ATOL, increment_winners


class NaiveBayes[Rows: arrays.Table](ClassifierMixin, BaseEstimator, ABC):
    """The base class of the six models. ``Rows`` is the type that ``_check_X`` returns."""

    classes_: np.ndarray  # (C,)
    class_count_: FloatArray  # n_c, (C,)
    _input_tags: tuple[str, ...] = ("allow_nan",)  # what X may be, by scikit-learn's names

    @estimators.rollback_on_error
    def fit(self, X: TableLike, y: VectorLike, sample_weight: VectorLike | None = None) -> Self:
        """Learn from rows X (n, d) and labels y (n,). A weight counts as that many copies."""
        rows, batch = make_batch(self._check_X(X, reset=True), y, sample_weight)
        self._fit_prior(batch, reset=True)
        self._fit_batch(rows, batch, reset=True)
        return self

    @estimators.rollback_on_error
    def partial_fit(
        self,
        X: TableLike,
        y: VectorLike,
        classes: VectorLike | None = None,
        sample_weight: VectorLike | None = None,
    ) -> Self:
        """Learn from one more batch of rows. The first call must list all the ``classes``."""
        reset = not hasattr(self, "classes_")
        rows, batch = make_batch(self._check_X(X, reset), y, sample_weight)
        batch = batch.align_classes(None if reset else self.classes_, classes)
        self._fit_prior(batch, reset)
        self._fit_batch(rows, batch, reset)
        return self

    def predict(self, X: TableLike) -> np.ndarray:
        """Return the most probable class of each row, shape (m,).

        A tie goes to the larger prior, then the more common class, then the class with the larger
        fitted parameter where they first differ. Names decide only if all of these tie.
        """
        rows, C = self._check_X(X, reset=False), len(self.classes_)
        best = map_row_batches(lambda x: self._apply_bayes_rule(x, None).argmax(1), rows, width=C)
        return self.classes_[best]

    def predict_proba(self, X: TableLike) -> FloatArray:
        """Return the posterior P(c | x), shape (m, C), in the order of ``classes_``.

        The winner of a tie is raised by one floating-point step, so that it is the argmax.
        """
        rows, C = self._check_X(X, reset=False), len(self.classes_)
        return map_row_batches(self._apply_bayes_rule, rows, width=C)

    def predict_log_proba(self, X: TableLike) -> FloatArray:
        """Return log P(c | x), shape (m, C). It stays accurate where P(c | x) rounds to 0."""
        rows, C = self._check_X(X, reset=False), len(self.classes_)
        return map_row_batches(lambda x: self._apply_bayes_rule(x, log_softmax), rows, width=C)

    @np.errstate(invalid="ignore")
    def predict_joint_log_proba(self, X: TableLike) -> FloatArray:
        """Return each class's score, log prior + log likelihood, shape (m, C)."""
        rows, C = self._check_X(X, reset=False), len(self.classes_)
        return self._get_log_prior() + map_row_batches(self._compute_log_likelihood, rows, width=C)

    @np.errstate(invalid="ignore")  # inf − inf is reported as an extreme score
    def _apply_bayes_rule(self, X: Rows, normalize: Callable | None = softmax) -> FloatArray:
        """Return the posterior (m, C), or the scores if ``normalize`` is None, with ties broken."""
        # Column-major order makes NumPy's reductions over a few classes much faster.
        scores = np.add(self._get_log_prior(), self._compute_log_likelihood(X), order="F")
        best = scores.max(axis=1, keepdims=True)
        if not MIN_PRECISE_SCORE < best.min() <= best.max() < np.inf:
            scores = resolve_extreme_scores(scores, X, self._refine_scores)
            best = scores.max(axis=1, keepdims=True)
        posterior = normalize(scores, axis=1) if normalize else scores

        is_near_best = scores >= best - TIE_ATOL
        if np.count_nonzero(is_near_best) > len(scores):
            priors = np.column_stack([self.class_log_prior_, self.class_count_])
            increment_winners(posterior, scores, is_near_best, [priors, *self._get_tie_breakers()])
        return posterior

    @abstractmethod
    def _fit_batch(self, X: Rows, batch: Batch, reset: bool) -> None:
        """Estimate P(x_j | c) from these rows, and from the earlier batches unless ``reset``."""

    @abstractmethod
    def _compute_log_likelihood(self, X: Rows) -> FloatArray:
        """Return Σ_j log P(x_j | c) for each row and class, shape (m, C)."""

    def _check_X(self, X: TableLike, reset: bool) -> Rows:
        """Validate X. By default its cells may be values of any type."""
        return cast(Rows, estimators.check_cells(self, X, reset=reset))

    @np.errstate(divide="ignore")
    def _fit_prior(self, batch: Batch, reset: bool) -> None:
        self.classes_ = batch.classes
        self.class_count_ = batch.class_sizes if reset else self.class_count_ + batch.class_sizes
        self.class_prior_ = compute_prior(self)
        self.class_log_prior_ = np.log(self.class_prior_)

    def _get_log_prior(self) -> FloatArray:
        return self.class_log_prior_

    def _get_tie_breakers(self) -> list[FloatArray]:
        """Return the fitted parameters that decide a tie, as tables with one row per class."""
        return [self.feature_log_prob_]

    def _refine_scores(self, X: Rows, scores: FloatArray) -> FloatArray:
        """Recompute scores that are too large to compare, if the model has a more precise way."""
        return scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        for name in self._input_tags:
            setattr(tags.input_tags, name, True)
        tags.classifier_tags.poor_score = hasattr(self, "fit_prior")  # its test data are not counts
        return tags
