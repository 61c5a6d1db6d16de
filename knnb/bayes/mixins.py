"""Two uses of a fitted model besides prediction: ``explain`` and ``sample`` (lessons 13, 14)."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from knnb._validation.estimators import check_fitted, check_single_row, get_feature_names
from knnb._validation.parameters import check_number, make_generator
from knnb._validation.types import FloatArray, IntArray, Names, RowLike, Seed

type Evidence = tuple[FloatArray, Sequence[int] | IntArray]


class ExplainMixin[Rows](BaseEstimator):
    """Shows the terms of a row's score."""

    def explain(self, x: RowLike, feature_names: Names | None = None) -> pd.DataFrame:
        """Show the prior and each feature's evidence for one row, as a table of natural logs.

        ``x`` is a list, array, Series, one-row DataFrame or sparse row. The d ``feature_names`` are
        by default the training columns' names, or x0, x1, ... The table has a row "prior", a row
        for each feature, and a column for each class that sums to ``predict_joint_log_proba``.
        """
        terms, features = self._compute_evidence(self._check_X(check_single_row(self, x), False))
        names = ["prior", *get_feature_names(self, x, feature_names, features)]
        if len(terms) > len(features):
            names.append("absent words")
        table = np.vstack([self._get_log_prior(), terms]) + 0.0  # turns -0.0 into 0.0
        return pd.DataFrame(table, index=names, columns=self.classes_)

    @abstractmethod
    def _compute_evidence(self, x: Rows) -> Evidence:
        """Return log P(x_j | c), (features, C), and those j. An extra last row is absent words."""


class SampleMixin(BaseEstimator):
    """Draws new rows from a generative model."""

    def sample(
        self, n: int = 1, random_state: Seed = None
    ) -> tuple[np.ndarray | pd.DataFrame, np.ndarray]:
        """Draw ``n`` labels from the prior, then a row for each from its class.

        ``random_state`` is a seed or a NumPy generator. Returns ``(X, y)``: X is a DataFrame
        if the training columns had names, and otherwise a dense array.
        """
        check_fitted(self)
        check_number("n", n, 1, integer=True)
        rng = make_generator(random_state, np.random.default_rng)
        prior = np.exp(self.class_log_prior_)
        codes = rng.choice(len(prior), size=n, p=prior / prior.sum())
        X = self._sample_features(codes, rng)
        if hasattr(self, "feature_names_in_"):
            X = pd.DataFrame(X, columns=self.feature_names_in_).infer_objects()
        return X, self.classes_[codes]

    @abstractmethod
    def _sample_features(self, codes: IntArray, rng: np.random.Generator) -> np.ndarray:
        """Return one random row for each class index in ``codes``, shape (n, d)."""
