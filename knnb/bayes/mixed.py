"""Mixed naive Bayes: Gaussian and categorical columns under one prior (lesson 16)."""

from copy import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from knnb._validation import arrays, estimators
from knnb._validation.arrays import ColumnTable
from knnb._validation.categories import ColumnSelection, is_numeric_column, mark_categorical
from knnb._validation.types import FloatArray, IntArray
from knnb.bayes.base import NaiveBayes
from knnb.bayes.batch import Batch, Prior
from knnb.bayes.categorical import CategoricalNaiveBayes
from knnb.bayes.extreme_scores import compute_relative_scores
from knnb.bayes.gaussian import GaussianNaiveBayes
from knnb.bayes.mixins import Evidence, ExplainMixin, SampleMixin


@dataclass(eq=False, repr=False, kw_only=True)
class MixedNaiveBayes(NaiveBayes[ColumnTable], ExplainMixin[ColumnTable], SampleMixin):
    """Naive Bayes for a table of both measurements and categories.

    Numeric columns are Gaussian. Text, booleans and pandas or polars categoricals are
    categorical. Missing cells and unseen categories are skipped. A text column that mostly looks
    like numbers is refused unless declared, since it is usually a measurement with a typo.

    It has the ``priors`` and ``var_smoothing`` of :class:`GaussianNaiveBayes`, and its
    ``classes_``, ``class_count_`` and ``class_prior_``.

    Args:
        categorical_features: The columns to treat as categorical whatever they hold, such as a
            postal code: a list of names or indices, or a boolean mask.
        alpha: The smoothing α of the categorical columns.

    Attributes:
        is_categorical_: A mask of the d columns. ``is_numeric_`` marks the others that had a value.
        gaussian_: The Gaussian model of all d columns, which sees the categorical ones as missing.
        categorical_: The categorical model of all d, which sees the numeric ones as missing.

    >>> X = [[3.7, "Dream"], [3.4, "Biscoe"], [5.2, "Biscoe"], [4.9, "Biscoe"]]
    >>> model = MixedNaiveBayes().fit(X, ["Adelie", "Adelie", "Gentoo", "Gentoo"])
    >>> model.predict([[5.0, "Biscoe"], [None, "Dream"]]).tolist()
    ['Gentoo', 'Adelie']
    """

    categorical_features: ColumnSelection = None
    alpha: float = 1.0
    var_smoothing: float = 1e-9
    priors: Prior = None

    def _fit_batch(self, X: ColumnTable, batch: Batch, reset: bool) -> None:
        if reset:
            self.gaussian_, self.categorical_ = GaussianNaiveBayes(), CategoricalNaiveBayes()
        self._infer_column_types(X, reset)
        # Copies, so that an error leaves the fitted parts as they were.
        parts = self.gaussian_, self.categorical_ = copy(self.gaussian_), copy(self.categorical_)
        self.gaussian_.priors, self.gaussian_.var_smoothing = self.priors, self.var_smoothing
        self.categorical_.class_prior, self.categorical_.alpha = self.priors, self.alpha
        for part, table in zip(parts, self._split_columns(X), strict=True):
            for name in {"n_features_in_", "feature_names_in_"} & vars(self).keys():
                setattr(part, name, getattr(self, name))
            part._fit_prior(batch, reset)
            part._fit_batch(table, batch, reset)

    def _smooth_counts(self) -> None:
        self.categorical_ = copy(self.categorical_)
        self.categorical_.alpha = self.alpha
        self.categorical_._smooth_counts()

    def _compute_log_likelihood(self, X: ColumnTable) -> FloatArray:
        # Add the likelihoods, not the two models' scores: that would count the prior twice.
        numbers, categories = self._split_columns(X)
        total = self.gaussian_._compute_log_likelihood(numbers)
        return total + self.categorical_._compute_log_likelihood(categories)

    def _compute_evidence(self, x: ColumnTable) -> Evidence:
        numbers, categories = self._split_columns(x)
        terms, features = self.gaussian_._compute_evidence(numbers)
        return terms + self.categorical_._compute_evidence(categories)[0], features

    def _sample_features(self, codes: IntArray, rng: np.random.Generator) -> np.ndarray:
        numbers = self.gaussian_._sample_features(codes, rng)
        return np.where(self.is_numeric_, numbers, self.categorical_._sample_features(codes, rng))

    def _infer_column_types(self, X: ColumnTable, reset: bool) -> None:
        """A column's type is decided by the first batch in which it has a value."""
        names = estimators.get_column_names(self)
        if reset:
            self.is_categorical_ = mark_categorical(self.categorical_features, X, names)
            self.is_numeric_ = np.zeros_like(self.is_categorical_)
        is_numeric, is_categorical = self.is_numeric_.copy(), self.is_categorical_.copy()
        for j in np.flatnonzero(~is_numeric & ~is_categorical):
            if not (pd.isna(X.columns[j][:1]).all() and pd.isna(X.columns[j]).all()):
                is_numeric[j] = is_numeric_column(X.columns[j], names[j])
                is_categorical[j] = not is_numeric[j]
        self.is_numeric_, self.is_categorical_ = is_numeric, is_categorical

    def _split_columns(self, X: ColumnTable) -> tuple[FloatArray, ColumnTable]:
        """Return the numeric and the categorical columns, each with the others as missing."""
        names, numeric = estimators.get_column_names(self), X.mask_columns(self.is_numeric_)
        numbers = np.empty(X.shape, order="F")
        for j, column in enumerate(numeric.columns):
            numbers[:, j] = arrays.as_float_vector(column, f"Column {names[j]!r}")
        arrays.check_finite(numbers, None, names)
        return arrays.restore_large_integers(numeric, numbers), X.mask_columns(self.is_categorical_)

    def _get_tie_breakers(self) -> list[FloatArray]:
        return self.gaussian_._get_tie_breakers() + self.categorical_._get_tie_breakers()

    def _refine_scores(self, X: ColumnTable, scores: FloatArray) -> FloatArray:
        numbers, categories = self._split_columns(X)
        other_terms = self.class_log_prior_ + self.categorical_._compute_log_likelihood(categories)
        return compute_relative_scores(scores, numbers, self.gaussian_._gaussians, other_terms)
