"""Multinomial naive Bayes: each word is drawn from its class's distribution (lessons 14, 15)."""

import numpy as np
from scipy import sparse

from knnb._accelerated.bayes import are_valid_counts
from knnb._validation import arrays, estimators
from knnb._validation.types import FloatArray, IntArray, Matrix, TableLike
from knnb.bayes.batch import Batch
from knnb.bayes.extreme_scores import allow_log_zero
from knnb.bayes.mixins import Evidence, SampleMixin
from knnb.bayes.smoothing import SmoothedNaiveBayes, compute_smoothed_log_probs


@allow_log_zero
def sum_word_log_probs(X: Matrix, log_theta: FloatArray) -> FloatArray:
    """Return Σ_j x_j log θ_cj for each row and class: (m, V) and (C, V) give (m, C)."""
    return X @ log_theta.T


class WordCountNaiveBayes(SmoothedNaiveBayes[Matrix]):
    """Count, smooth and score. The complement model overrides the smoothing and the prior."""

    feature_count_: FloatArray  # N_cj, (C, V)
    _input_tags = ("sparse", "positive_only")

    def _fit_batch(self, X: Matrix, batch: Batch, reset: bool) -> None:
        counts = batch.sum_by_class(X)
        self.feature_count_ = counts if reset else self.feature_count_ + counts
        self._smooth_counts()

    def _smooth_counts(self) -> None:
        log_theta = compute_smoothed_log_probs(self.feature_count_, self._check_alpha())
        self.feature_log_prob_ = np.asfortranarray(log_theta)  # or each sparse product copies it

    def _compute_log_likelihood(self, X: Matrix) -> FloatArray:
        return sum_word_log_probs(X, self.feature_log_prob_)

    def _compute_evidence(self, x: Matrix) -> Evidence:
        _, words, counts = sparse.find(x)
        return (counts * self.feature_log_prob_[:, words]).T, words

    def _check_X(self, X: TableLike, reset: bool) -> Matrix:
        counts = arrays.as_float_matrix(X, accept_sparse="noncanonical")
        estimators.check_columns(self, X, counts.shape[1], reset=reset)
        if not are_valid_counts(arrays.get_stored_values(counts)):
            names = getattr(X, "columns", None)
            remedy = "A count cannot be skipped: use 0 for an absent word, or impute it."
            arrays.check_finite(counts, remedy, names)
            remedy = "Negative values in data cannot be counts. For measurements, use "
            arrays.reject_cells(counts, lambda x: x < 0, remedy + "GaussianNaiveBayes.", names)
        return counts


class MultinomialNaiveBayes(WordCountNaiveBayes, SampleMixin):
    """Naive Bayes for counts, such as a bag of words. X may be sparse.

    A row scores log π_c + Σ_j x_j log θ_cj, where θ_cj = (N_cj + α) / (N_c + αV). The multinomial
    coefficient is left out, since it is the same for every class. ``explain`` lists only the words
    present. ``sample`` draws a document's length from a Poisson with its class's mean length.

    Args:
        alpha: The α added to every count, or one α a word. At 0, an unseen word rules a class out.
        force_alpha: If False, an α below 1e-10 is raised to 1e-10, as in scikit-learn.
        fit_prior: Whether the prior is the share of each class in training. If not, it is uniform.
        class_prior: The prior π_c, (C,), in the order of ``classes_``. It overrides ``fit_prior``.

    Attributes:
        classes_: The C sorted labels, with n_c in ``class_count_``, log π in ``class_log_prior_``.
        feature_count_: N_cj, the number of times that word j occurs in class c, (C, V).
        feature_log_prob_: log θ_cj, (C, V).

    >>> model = MultinomialNaiveBayes().fit([[3, 3, 0, 0], [1, 0, 3, 2]], ["spam", "ham"])
    >>> model.predict_proba([[1, 0, 0, 1]]).round(2)
    array([[0.6, 0.4]])
    >>> model.explain([1, 0, 0, 1], ["free", "prize", "lunch", "today"]).round(2)
            ham  spam
    prior -0.69 -0.69
    free  -1.61 -0.92
    today -1.20 -2.30
    """

    def _sample_features(self, codes: IntArray, rng: np.random.Generator) -> IntArray:
        word_counts, sizes = self.feature_count_.sum(axis=1), self.class_count_
        mean_lengths = np.full(len(sizes), word_counts.sum() / sizes.sum())
        np.divide(word_counts, sizes, out=mean_lengths, where=sizes > 0)
        theta = np.exp(self.feature_log_prob_)
        return rng.multinomial(rng.poisson(mean_lengths[codes]), theta[codes])
