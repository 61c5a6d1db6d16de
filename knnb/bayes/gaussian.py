"""Gaussian naive Bayes: within a class, each column is normally distributed (lesson 13)."""

from dataclasses import dataclass

import numpy as np

from knnb._accelerated import bayes as accelerated
from knnb._batches import CHUNK_SIZE
from knnb._validation import arrays, estimators, parameters
from knnb._validation.types import FloatArray, IntArray, TableLike
from knnb.bayes.base import NaiveBayes
from knnb.bayes.batch import Batch, Prior
from knnb.bayes.extreme_scores import compute_relative_scores
from knnb.bayes.mixins import Evidence, ExplainMixin, SampleMixin
from knnb.bayes.moments import compute_moments, pool_moments


def estimate_mean_and_variance(X: FloatArray, batch: Batch) -> tuple[FloatArray, ...]:
    """Return the number of values, μ_cj and σ²_cj of each column j in each class c."""
    size, mean = batch.average_by_class(X)
    own_class_mean = mean.take(batch.codes, axis=0)  # one row for each row of X
    _, variance = batch.average_by_class((X - own_class_mean) ** 2)
    return size, mean, variance


@np.errstate(over="ignore")
def compute_log_density(
    x: FloatArray, mean: FloatArray, mean_remainder: FloatArray, sigma: FloatArray
) -> FloatArray:
    """Return log N(x; μ, σ²) = −½ ((x − μ) / σ)² − log(σ √2π), cell by cell.

    ``mean_remainder`` is what rounding μ to a float lost. It matters only at a huge offset.
    """
    u = (x - mean - mean_remainder) / sigma
    log_density = -0.5 * u**2 - np.log(sigma * np.sqrt(2 * np.pi))
    log_density[np.isnan(u)] = 0  # a missing cell, or a constant column, is no evidence
    return log_density.astype(float, copy=False)


@dataclass(eq=False, repr=False, kw_only=True)
class GaussianNaiveBayes(NaiveBayes[FloatArray], ExplainMixin[FloatArray], SampleMixin):
    """Naive Bayes for measurements. Results do not depend on a column's unit or offset.

    Feature j adds log N(x_j; μ_cj, σ²_cj). Missing cells are skipped, and so is a column that was
    constant in training. Where a class's values in a column are all equal, its variance is the
    column's variance / (number of those values + 1). Where a class has no value in a column, it
    takes the whole column's mean and variance.

    Args:
        priors: The prior π_c, (C,), in the order of ``classes_``. By default, the classes' shares.
        var_smoothing: This share of each column's own variance is added to that of every class.
        shared_variance: Whether all classes share one variance for each column, the average within
            classes. The boundaries are then linear, and ``coef_`` and ``intercept_`` hold them.

    Attributes:
        classes_: The C sorted labels. ``class_count_`` holds their sizes n_c.
        class_prior_: The prior π_c, (C,). ``class_log_prior_`` is its log.
        theta_: The means μ_cj, (C, d).
        var_: The variances σ²_cj, (C, d), including ``epsilon_``.
        epsilon_: The smoothing added to each column's variance, (d,).
        coef_: Each class's w, (C, d). For two classes, (1, d): w·x + b is the second's log-odds.
        intercept_: Each class's b, (C,), or (1,) for two classes.

    >>> model = GaussianNaiveBayes().fit([[1], [3], [5], [7]], ["low", "low", "high", "high"])
    >>> model.theta_.tolist()
    [[6.0], [2.0]]
    >>> model.predict_proba([[4], [4.5]]).round(2)
    array([[0.5 , 0.5 ],
           [0.88, 0.12]])
    """

    priors: Prior = None
    var_smoothing: float = 1e-9
    shared_variance: bool = False

    @np.errstate(all="ignore")  # an overflow is reported below
    def _fit_batch(self, X: FloatArray, batch: Batch, reset: bool) -> None:
        parameters.check_number("var_smoothing", self.var_smoothing, 0)
        parameters.check_option("shared_variance", self.shared_variance, (True, False))
        # Calls estimate_mean_and_variance, or an accelerated form of it for a large X.
        moments = compute_moments(estimate_mean_and_variance, X, batch)
        if not reset:
            moments = pool_moments(*np.stack([self._moments, moments], axis=1))
        self._moments: FloatArray = moments
        column_moments = pool_moments(*moments)  # of all classes together
        column_size, _, _, column_sigma = column_moments
        if not np.isfinite(column_sigma).all():
            name = estimators.get_column_names(self)[np.isfinite(column_sigma).argmin()]
            raise ValueError(f"Column {name!r} has values near 1e308. Divide it by a constant.")

        class_size = moments[0]  # where this is 0, the class takes the whole column's moments
        size, mean, remainder, sigma = np.where(class_size > 0, moments, column_moments[:, None])
        if self.shared_variance:  # np.hypot(a, b) is √(a² + b²), so it adds variances
            sigma[:] = np.hypot.reduce(np.sqrt(class_size / column_size) * sigma)
            size = column_size
        sigma = np.where(sigma > 0, sigma, column_sigma / np.sqrt(size + 1))  # the variance floor
        sigma = np.hypot(sigma, np.sqrt(self.var_smoothing) * column_sigma)  # the smoothing

        self.theta_ = np.where(column_size > 0, mean, np.nan)
        self.var_, self.epsilon_ = sigma**2, self.var_smoothing * column_sigma**2
        sigma[:, ~sigma.all(axis=0)] = np.nan  # marks a constant column
        self._gaussians = np.array([self.theta_, remainder, sigma])
        self._fit_linear_boundaries()

    def _compute_log_likelihood(self, X: FloatArray) -> FloatArray:
        if (total := accelerated.sum_log_densities(X, self._gaussians)) is not None:
            return total
        batches = np.array_split(X, 1 + len(X) * self.theta_.size // CHUNK_SIZE)
        # Broadcasting gives shape (rows, classes, features), which is summed over the features.
        sums = [compute_log_density(x[:, None], *self._gaussians).sum(axis=2) for x in batches]
        return np.concatenate(sums)

    def _compute_evidence(self, x: FloatArray) -> Evidence:
        return compute_log_density(x, *self._gaussians).T, range(x.shape[1])

    def _sample_features(self, codes: IntArray, rng: np.random.Generator) -> FloatArray:
        X, sigma = self.theta_[codes], self._gaussians[2][codes]
        is_varying = ~np.isnan(sigma[0])
        X[:, is_varying] += rng.normal(0, sigma[:, is_varying])
        return X

    def _fit_linear_boundaries(self) -> None:
        """With one σ for all classes, x² cancels and the score is w·x + b."""
        self.__dict__.pop("coef_", None)
        self.__dict__.pop("intercept_", None)
        if not self.shared_variance:
            return
        (mean, remainder, sigma), log_prior = self._gaussians, self.class_log_prior_
        if len(mean) == 2:  # one line, the log-odds of the second class, as in logistic regression
            w = (np.diff(mean, axis=0) + np.diff(remainder, axis=0)) / sigma[0] / sigma[0]
            b = np.diff(log_prior) - np.nansum(w * mean.mean(axis=0), axis=1)
        else:
            w = mean / sigma / sigma
            b = log_prior - 0.5 * np.nansum(w * mean, axis=1)
        self.coef_, self.intercept_ = np.where(np.isnan(w), 0, w), b

    def _check_X(self, X: TableLike, reset: bool) -> FloatArray:
        return arrays.restore_large_integers(X, estimators.check_features(self, X, reset))

    def _get_tie_breakers(self) -> list[FloatArray]:
        mean, remainder, sigma = self._gaussians
        offsets = (mean - mean[0]) + remainder
        # In units of σ and starting at 1, so that rounding errors are small beside the values.
        return [1 + (offsets - offsets.min(axis=0)) / sigma.max(axis=0), sigma]

    def _refine_scores(self, X: FloatArray, scores: FloatArray) -> FloatArray:
        return compute_relative_scores(scores, X, self._gaussians, self.class_log_prior_)
