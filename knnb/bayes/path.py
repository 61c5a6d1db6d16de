"""Cross-validate many values of α from one count per fold (lesson 15)."""

from collections.abc import Iterable, Iterator
from copy import copy

import numpy as np
from sklearn.base import BaseEstimator

from knnb._validation.types import FloatArray, TableLike, VectorLike
from knnb.bayes.base import NaiveBayes
from knnb.folds import Scoring, Splits, get_final_step, score_path


def alpha_path(
    estimator: BaseEstimator,
    X: TableLike,
    y: VectorLike,
    alphas: Iterable[float],
    cv: Splits = None,
    *,
    scoring: Scoring = None,
    groups: VectorLike | None = None,
) -> FloatArray:
    """Score each α on each fold, (len(alphas), folds), as a grid search would; a fold counts once.

    ``X``, ``y``, ``cv``, ``scoring`` and ``groups`` are as in :func:`k_path`: by default, the score
    is the accuracy on five stratified folds.

    Args:
        estimator: A naive Bayes model that has ``alpha``, or a pipeline that ends in one, whose
            other steps are fitted within each fold. It is left as it is.
        alphas: The values of α. If at α = 0 every class rules out a test row, that is an error.

    >>> from knnb import MultinomialNaiveBayes
    >>> X, y = [[2, 0], [3, 1], [2, 1], [4, 0], [0, 2], [1, 3]], [0, 0, 0, 0, 1, 1]
    >>> alpha_path(MultinomialNaiveBayes(), X, y, [1, 100], cv=2).round(2)
    array([[1.  , 1.  ],
           [0.67, 0.67]])
    """
    final_step = get_final_step(estimator)
    if not (isinstance(final_step, NaiveBayes) and hasattr(final_step, "alpha")):
        name = type(final_step).__name__
        raise ValueError(f"alpha_path needs a knnb naive Bayes model that has alpha; got {name}.")
    values = list(alphas) if np.iterable(alphas) else []
    if not values:
        raise ValueError(f"alphas must list at least one value, like [0.1, 1]; got {alphas!r}.")

    def iter_models(
        model: NaiveBayes, X_train: TableLike, y_train: VectorLike, X_test: TableLike
    ) -> Iterator[NaiveBayes]:
        yield model.set_params(alpha=values[0]).fit(X_train, y_train)
        for alpha in values[1:]:
            model = copy(model)  # shares the counts, which do not depend on α
            model.alpha = alpha
            model._smooth_counts()
            yield model

    return score_path(estimator, X, y, cv, scoring, groups, iter_models)
