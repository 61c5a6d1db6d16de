"""Complement naive Bayes: choose the class whose complement fits the text worst (lesson 16)."""

from dataclasses import dataclass

import numpy as np

from knnb._validation.parameters import check_option
from knnb._validation.types import FloatArray
from knnb.bayes.multinomial import WordCountNaiveBayes
from knnb.bayes.smoothing import compute_smoothed_log_probs


@dataclass(eq=False, repr=False, kw_only=True)
class ComplementNaiveBayes(WordCountNaiveBayes):
    """Naive Bayes for counts, with each class estimated from all the *other* classes.

    A row scores −Σ_j x_j log θ_cj, where θ_cj is the smoothed share of word j outside class c.
    A rare class thus gets as much data as a common one. The scores are not the likelihoods of any
    way of making documents, so there is no ``sample``. X may be sparse.

    It has the parameters and attributes of :class:`MultinomialNaiveBayes`, with −log θ_cj in
    ``feature_log_prob_``. The score includes log π_c only if ``class_prior`` is given.

    Args:
        norm: Whether to scale each class's weights, −log θ_cj, to sum to 1.

    >>> model = ComplementNaiveBayes().fit([[3, 0], [2, 1], [0, 2]], ["ham", "ham", "spam"])
    >>> model.predict([[0, 1], [1, 0]]).tolist()
    ['spam', 'ham']
    """

    norm: bool = False

    def _smooth_counts(self) -> None:
        check_option("norm", self.norm, (True, False))
        self.feature_all_ = self.feature_count_.sum(axis=0)  # (V,)
        complement_counts = self.feature_all_ - self.feature_count_  # (C, V)
        weights = -compute_smoothed_log_probs(complement_counts, self._check_alpha())
        if self.norm:
            total = weights.sum(axis=1, keepdims=True)
            if np.isinf(total).any():
                raise ValueError("norm=True cannot scale the infinite weights here. Use alpha > 0.")
            weights = weights / np.where(total > 0, total, 1)  # a lone word has weight log 1 = 0
        self.feature_log_prob_ = np.asfortranarray(weights)

    def _get_log_prior(self) -> FloatArray:
        if self.class_prior is None:  # add nothing, but rule out a class that has no rows yet
            return np.where(self.class_count_ > 0, 0.0, -np.inf)
        return self.class_log_prior_
