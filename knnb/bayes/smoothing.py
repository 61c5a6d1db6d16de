"""Laplace smoothing: add α to every count, so that no probability is 0 (lesson 15)."""

from dataclasses import dataclass

import numpy as np

from knnb._validation import arrays, parameters
from knnb._validation.types import FloatArray, VectorLike
from knnb.bayes.base import NaiveBayes
from knnb.bayes.batch import Prior
from knnb.bayes.mixins import ExplainMixin

MIN_UNFORCED_ALPHA = 1e-10  # scikit-learn's lower bound with force_alpha=False


@np.errstate(over="ignore", divide="ignore")
def compute_smoothed_log_probs(
    counts: FloatArray, alpha: float | FloatArray, axis: int = 1
) -> FloatArray:
    """Return log θ_cj, where θ_cj = (N_cj + α) / (N_c + αV) and j runs along ``axis``."""
    smoothed = counts + alpha  # N_cj + α
    total = smoothed.sum(axis=axis, keepdims=True)  # N_c + αV
    if not np.isfinite(total).all():
        raise ValueError("The counts in X add up to more than 1e308. Divide them by a constant.")
    if smoothed.size and not total.all():  # 0 / 0: any α > 0 gives a uniform θ, so α = 0 does too
        return compute_smoothed_log_probs(smoothed, 1.0 * (total == 0), axis)
    theta = np.divide(smoothed, total, out=smoothed)
    return np.log(theta, out=theta)


@dataclass(eq=False, repr=False, kw_only=True)
class SmoothedNaiveBayes[Rows: arrays.Table](NaiveBayes[Rows], ExplainMixin[Rows]):
    """The options of the models that count.

    Each ends ``_fit_batch`` with ``_smooth_counts()``, which ``alpha_path`` repeats for each α.
    """

    alpha: VectorLike = 1.0
    force_alpha: bool = True
    fit_prior: bool = True
    class_prior: Prior = None

    def _check_alpha(self, *, per_feature: bool = True) -> FloatArray:
        parameters.check_option("force_alpha", self.force_alpha, (True, False))
        if per_feature and np.ndim(self.alpha) > 0:
            alpha = parameters.check_weights("alpha", self.alpha, self.n_features_in_, "feature")
        else:
            parameters.check_number("alpha", self.alpha, 0)
            alpha = np.asarray(self.alpha, dtype=float)
        return alpha if self.force_alpha else np.maximum(alpha, MIN_UNFORCED_ALPHA)
