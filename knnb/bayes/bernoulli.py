"""Bernoulli naive Bayes: each word is present or absent, and both count (lessons 12, 16)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from knnb._validation import arrays, estimators, parameters
from knnb._validation.types import FloatArray, IntArray, Matrix, TableLike
from knnb.bayes.batch import Batch
from knnb.bayes.extreme_scores import allow_log_zero
from knnb.bayes.mixins import Evidence, SampleMixin
from knnb.bayes.smoothing import SmoothedNaiveBayes, compute_smoothed_log_probs

MAX_LISTED_FEATURES = 30  # with more features, `explain` sums the absent ones in one row


@allow_log_zero
def sum_presence_log_probs(X: Matrix, log_probs: FloatArray) -> FloatArray:
    """Start as if every word were absent, then correct for the few that are present or missing."""
    log_absent, log_present = log_probs
    present, missing = _split_missing(X)
    total = log_absent.sum(axis=1) + present @ (log_present - log_absent).T
    return total if missing is None else total - missing @ log_absent.T


@dataclass(eq=False, repr=False, kw_only=True)
class BernoulliNaiveBayes(SmoothedNaiveBayes[Matrix], SampleMixin):
    """Naive Bayes for yes-or-no features. X may be sparse, and missing cells are skipped.

    A feature adds log θ_cj if present and log(1 − θ_cj) if absent, where
    θ_cj = (N_cj + α) / (n_c + 2α). With more than 30 features, ``explain`` lists those present
    and gathers the rest in a last row, "absent words".

    It has the parameters and attributes of :class:`MultinomialNaiveBayes`. Here N_cj, in
    ``feature_count_``, is the number of rows of class c that have feature j.

    Args:
        binarize: A value above this counts as present. With None, X must already be 0 or 1.

    >>> model = BernoulliNaiveBayes().fit([[1, 0], [1, 1], [0, 1]], ["spam", "spam", "ham"])
    >>> model.predict_proba([[1, 0], [1, None]]).round(2)
    array([[0.13, 0.87],
           [0.18, 0.82]])
    """

    binarize: float | None = 0.0
    _input_tags = ("sparse", "allow_nan")

    def _fit_batch(self, X: Matrix, batch: Batch, reset: bool) -> None:
        X, missing = _split_missing(X)
        present = batch.sum_by_class(X)
        absent = batch.class_sizes[:, None] - present
        if missing is not None:
            absent -= batch.sum_by_class(missing)
        if (batch.weights != 1).any():  # rounding must not turn a count of 0 into 1e-16
            unweighted = Batch(batch.classes, batch.codes, np.ones(len(batch.codes)))
            not_absent = unweighted.sum_by_class(X if missing is None else X + missing)
            absent[(not_absent == unweighted.class_sizes[:, None]) | (absent < 0)] = 0
        counts = np.array([absent, present])  # (2, C, V)
        self._counts: FloatArray = counts if reset else self._counts + counts
        self._smooth_counts()

    def _smooth_counts(self) -> None:
        self._log_probs = compute_smoothed_log_probs(self._counts, self._check_alpha(), axis=0)
        self.feature_count_, self.feature_log_prob_ = self._counts[1], self._log_probs[1]
        self._log_all_absent = self._log_probs[0].sum(axis=1)

    def _compute_log_likelihood(self, X: Matrix) -> FloatArray:
        return sum_presence_log_probs(X, self._log_probs)

    @np.errstate(invalid="ignore")
    def _compute_evidence(self, x: Matrix) -> Evidence:
        log_absent, log_present = self._log_probs
        _, columns, values = sparse.find(x)  # present or missing
        if x.shape[1] <= MAX_LISTED_FEATURES:
            terms = log_absent.copy()
            terms[:, columns] = np.where(values == 1, log_present[:, columns], 0)
            return terms.T, range(x.shape[1])
        absent_total = self._log_all_absent - log_absent[:, columns].sum(axis=1)
        if np.isnan(absent_total).any():  # inf − inf, at α = 0
            absent_total = np.delete(log_absent, columns, axis=1).sum(axis=1)
        words = columns[values == 1]
        return np.vstack([log_present[:, words].T, absent_total]), words

    def _sample_features(self, codes: IntArray, rng: np.random.Generator) -> IntArray:
        present_value = int(self.binarize or 0) + 1  # the first integer above the threshold
        return present_value * rng.binomial(1, np.exp(self.feature_log_prob_)[codes])

    def _check_X(self, X: TableLike, reset: bool) -> Matrix:
        """Return a matrix of 1 for present, 0 for absent and NaN for missing."""
        matrix = estimators.check_features(self, X, reset, accept_sparse=True)
        if self.binarize is None:
            remedy = "With binarize=None a value must be 0 or 1. Set binarize to a threshold."
            names = getattr(X, "columns", None)
            arrays.reject_cells(matrix, lambda x: (x != 0) & (x != 1) & ~np.isnan(x), remedy, names)
            return matrix
        parameters.check_number("binarize", self.binarize, 0)
        # A float32 cell of 0.1 is not above 0.1, so round the threshold as X was rounded.
        dtypes = set(X.dtypes) if isinstance(X, pd.DataFrame) else {getattr(X, "dtype", None)}
        threshold = np.float32(self.binarize) if dtypes == {np.dtype("f4")} else self.binarize
        values = arrays.get_stored_values(matrix)
        binary = (values > threshold).astype(float)
        binary[np.isnan(values)] = np.nan
        return _replace_values(matrix, binary)


def _split_missing(X: Matrix) -> tuple[Matrix, Matrix | None]:
    """Return 0/1 matrices of the present cells and the missing cells (None if there are none)."""
    values = arrays.get_stored_values(X)
    if not (is_missing := np.isnan(values)).any():
        return X, None
    return _replace_values(X, np.where(is_missing, 0, values)), _replace_values(X, is_missing * 1.0)


def _replace_values(X: Matrix, values: FloatArray) -> Matrix:
    return values if isinstance(X, np.ndarray) else type(X)((values, X.indices, X.indptr), X.shape)
