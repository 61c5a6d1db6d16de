"""Cross-validate many values of one parameter, with each fold's costly work done only once.

``k_path`` (lesson 5) and ``alpha_path`` (lesson 15) share this driver. It splits, runs a pipeline's
transformers and scores as ``GridSearchCV`` does; they reuse one search or one count.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import cast

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.metrics import check_scoring, r2_score
from sklearn.model_selection import BaseCrossValidator, check_cv
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import _safe_indexing, indexable

from knnb._validation.labels import check_targets, encode_labels
from knnb._validation.types import FloatArray, RowError, TableLike, VectorLike

type Splits = int | BaseCrossValidator | Iterable[tuple[VectorLike, VectorLike]] | None
type Scoring = str | Callable[[BaseEstimator, TableLike, VectorLike], float] | None
# Called as f(unfitted final step, X_train, y_train, X_test); yields one T per parameter value.
type FoldFunction[T] = Callable[[BaseEstimator, TableLike, VectorLike, TableLike], Iterable[T]]


def score_path(
    estimator: BaseEstimator,
    X: TableLike,
    y: VectorLike,
    cv: Splits,
    scoring: Scoring,
    groups: VectorLike | None,
    iter_models: FoldFunction[BaseEstimator],
    iter_predictions: FoldFunction[np.ndarray] | None = None,
) -> FloatArray:
    """Return the test score of each parameter value on each fold, shape (values, folds).

    ``iter_models`` yields a fitted final step per value, and each is scored before the next is
    requested. ``iter_predictions`` may supply their predictions for accuracy or R² sooner.
    """
    if isinstance(scoring, list | tuple | set | dict):
        raise ValueError(f"scoring takes one name or one callable; got {scoring!r}.")
    classifier = is_classifier(get_final_step(estimator))
    scorer = check_scoring(get_final_step(estimator), scoring)
    X, y, groups = indexable(X, y, groups)
    (encode_labels if classifier else check_targets)(y, 0 if y is None else len(cast(list, y)))

    def score_fold(train: np.ndarray, test: np.ndarray) -> Iterable[float]:
        X_train, y_train = _safe_indexing(X, train), _safe_indexing(y, train)
        X_raw, y_test = _safe_indexing(X, test), _safe_indexing(y, test)
        pipeline = clone(estimator)
        X_train, X_test = _apply_transformers(pipeline, X_train, y_train, X_raw)
        fold = (final_step := get_final_step(pipeline), X_train, y_train, X_test)
        try:
            if scoring is None or scoring == ("accuracy" if classifier else "r2"):
                if iter_predictions:
                    predictions = list(iter_predictions(*fold))
                else:
                    predictions = [model.predict(X_test) for model in iter_models(*fold)]
                return _compute_default_scores(np.array(predictions), y_test, classifier)
            models = iter_models(*fold)
            if classifier and scoring == "neg_log_loss":
                return list(_iter_negative_log_losses(models, X_test, y_test, scorer))
            if callable(scoring):  # it may read the raw rows, or the other steps
                return [scorer(_replace_final_step(pipeline, m), X_raw, y_test) for m in models]
            return [scorer(model, X_test, y_test) for model in models]
        except RowError as error:  # convert an index into the fold to an index into X
            rows = np.asarray(test if hasattr(final_step, "n_features_in_") else train)
            rows = np.flatnonzero(rows) if rows.dtype == bool else rows
            if error.row_index < len(rows):
                error.row_index = int(rows[error.row_index])
            raise

    splits = check_cv(cv, y, classifier=classifier).split(X, y, groups)
    if not (scores := [score_fold(train, test) for train, test in splits]):
        raise ValueError(f"cv={cv!r} gave no folds. Pass a number, a splitter or a list of splits.")
    return np.array(scores, dtype=float).T


def get_final_step(estimator: BaseEstimator) -> BaseEstimator:
    """Return the estimator itself, or the last step of a pipeline."""
    return get_final_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def _compute_default_scores(predictions: np.ndarray, y: VectorLike, classifier: bool) -> FloatArray:
    """Return the accuracy or R² of each parameter value's predictions, shape (values,)."""
    y = np.asarray(y).reshape(predictions.shape[1], -1)
    predictions = predictions.reshape(-1, *y.shape)  # (values, m, outputs)
    if classifier:
        return (predictions == y).mean(axis=(1, 2))
    y = y.astype(float)
    if not y.var(axis=0).all():  # R² of a constant target follows scikit-learn's convention
        return np.array([r2_score(y, prediction) for prediction in predictions])
    return (1 - ((y - predictions) ** 2).mean(axis=1) / y.var(axis=0)).mean(axis=1)


def _apply_transformers(
    estimator: BaseEstimator, X_train: TableLike, y_train: VectorLike, X_test: TableLike
) -> tuple[TableLike, TableLike]:
    """Fit every step but the last on the training rows, and transform both parts."""
    while isinstance(estimator, Pipeline):
        for _, step in estimator.steps[:-1]:
            if step is not None and step != "passthrough":
                wrapper = make_pipeline(step)  # supplies fit_transform to a step that lacks it
                X_train, X_test = wrapper.fit_transform(X_train, y_train), step.transform(X_test)
        estimator = estimator[-1]
    return X_train, X_test


def _replace_final_step(estimator: BaseEstimator, model: BaseEstimator) -> BaseEstimator:
    if not isinstance(estimator, Pipeline):
        return model
    name, last_step = estimator.steps[-1]
    return Pipeline([*estimator.steps[:-1], (name, _replace_final_step(last_step, model))])


def _iter_negative_log_losses(
    models: Iterable[BaseEstimator], X: TableLike, y: VectorLike, scorer: Callable
) -> Iterator[float]:
    """Yield what ``scorer`` would, the mean log probability of the true class, encoding y once."""
    classes, codes = encode_labels(y, np.shape(y)[0])
    eps = np.finfo(float).eps
    for model in models:
        if len(classes) < 2 or not np.array_equal(classes, model.classes_):
            yield scorer(model, X, y)  # it defines the result when a class is absent
            continue
        proba = model.predict_proba(X)
        if len(classes) == 2:  # scikit-learn reads only the second column
            proba = np.column_stack([1 - proba[:, 1], proba[:, 1]])
        yield np.log(proba[np.arange(len(proba)), codes].clip(eps, 1 - eps)).mean()
