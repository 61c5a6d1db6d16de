"""Checks that read or write an estimator's state: whether it is fitted, and on which columns."""

from collections.abc import Callable, Hashable, Iterable
from functools import wraps

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from knnb._validation import arrays
from knnb._validation.types import Matrix, Names, RowLike, TableLike

COLUMN_ORDER_REMEDY = "Pass the columns used in training, in order."


def rollback_on_error[**P, R](fit: Callable[P, R]) -> Callable[P, R]:
    """Restore the attributes if the method raises. It must replace arrays, never modify them."""

    @wraps(fit)
    def call_with_rollback(*args: P.args, **kwargs: P.kwargs) -> R:
        attributes = dict(vars(args[0]))
        try:
            return fit(*args, **kwargs)
        except BaseException:
            args[0].__dict__ = attributes
            raise

    return call_with_rollback


def check_fitted(model: BaseEstimator) -> None:
    """Raise scikit-learn's ``NotFittedError`` unless the model has been fitted."""
    if not hasattr(model, "n_features_in_"):
        check_is_fitted(model, "n_features_in_")


def check_features(
    model: BaseEstimator, X: TableLike, reset: bool, accept_sparse: bool = False
) -> Matrix:
    """Return X as floats, with NaN for a missing cell. ``reset`` is as in ``check_columns``."""
    matrix = arrays.as_float_matrix(X, accept_sparse=accept_sparse)
    check_columns(model, X, matrix.shape[1], reset=reset)
    arrays.check_finite(matrix, None, getattr(X, "columns", None))
    return matrix


def check_cells(model: BaseEstimator, X: TableLike, *, reset: bool) -> arrays.ColumnTable:
    """Like ``check_features``, for a table whose cells may be values of any type."""
    table = arrays.as_columns(X)
    check_columns(model, X, table.shape[1], reset=reset)
    return table


def check_columns(model: BaseEstimator, X: TableLike, column_count: int, *, reset: bool) -> None:
    """Record the number and names of X's columns if ``reset``, or compare them with the record."""
    if not reset:
        check_fitted(model)
    names = getattr(X, "columns", None)
    is_unnamed = names is None and not hasattr(model, "feature_names_in_")
    if is_unnamed and reset:  # on a small input, validate_data costs more than the model does
        model.n_features_in_ = column_count
    elif not is_unnamed or column_count != model.n_features_in_:
        table = np.empty((0, column_count)) if names is None else X
        try:
            validate_data(model, table, reset=reset, skip_check_array=True)
        except ValueError as error:
            remedy = "Rename the columns." if reset else COLUMN_ORDER_REMEDY
            raise ValueError(f"{error} {remedy}") from None
    # scikit-learn compares only string names, but years or wavelengths are names too.
    if reset:
        model._nonstring_names = None if hasattr(model, "feature_names_in_") else names
    else:
        _check_nonstring_names(model, names)


def check_single_row(model: BaseEstimator, x: RowLike) -> TableLike:
    """Convert the argument of ``explain`` to a one-row table, to be validated as in ``predict``."""
    check_fitted(model)
    _check_nonstring_names(model, _get_row_names(x))
    names, training_names = _get_string_names(x), getattr(model, "feature_names_in_", None)
    if isinstance(x, dict):
        x = pd.Series(x, dtype=object)
    elif hasattr(x, "columns"):  # each cell must keep its own type, here and in a list
        x = np.column_stack([np.asarray(column, object) for column in arrays.as_columns(x).columns])
    dtype = object if isinstance(x, list | tuple) else None
    table: sparse.sparray = x if sparse.issparse(x) else np.asanyarray(x, dtype)
    table = table.reshape(1, -1) if table.ndim < 2 else table
    if table.ndim != 2 or table.shape[0] != 1:
        raise ValueError(f"explain takes one row; got shape {table.shape}. Try X[0] or X.iloc[0].")
    if names is None and table.shape[1] != model.n_features_in_:
        d = model.n_features_in_
        raise ValueError(f"The row has {table.shape[1]} features, but the model expects {d}.")
    if training_names is None or sparse.issparse(table):
        return table
    return pd.DataFrame(table, columns=names or training_names)


def get_feature_names(
    model: BaseEstimator, x: RowLike, feature_names: Names | None, indices: Iterable[int]
) -> list[Hashable]:
    """Name the features at ``indices``: by ``feature_names``, training, the row x, or x0, x1..."""
    if feature_names is not None and len(feature_names) != model.n_features_in_:
        remedy = f"Give one for each of the {model.n_features_in_} features."
        raise ValueError(f"feature_names has {len(feature_names)} names. {remedy}")
    for names in feature_names, getattr(model, "feature_names_in_", None), _get_string_names(x):
        if names is not None:
            names = names if isinstance(names, list | np.ndarray | pd.Index) else list(names)
            return [names[j] for j in indices]
    return [f"x{j}" for j in indices]


def get_column_names(model: BaseEstimator) -> list[Hashable]:
    """Return the names of the training columns, or else their indices, for error messages."""
    return list(getattr(model, "feature_names_in_", range(model.n_features_in_)))


def _get_row_names(x: RowLike) -> list[Hashable]:
    names = x.keys() if isinstance(x, dict | pd.Series) else getattr(x, "columns", [])
    return [] if sparse.issparse(x) else list(names)


def _get_string_names(x: RowLike) -> list[Hashable] | None:
    names = _get_row_names(x)
    return names if names and all(isinstance(name, str) for name in names) else None


def _check_nonstring_names(model: BaseEstimator, names: Names | None) -> None:
    if names is None or getattr(model, "_nonstring_names", None) is None:
        return
    for name, expected in zip(names, model._nonstring_names, strict=False):
        if name != expected:
            problem = f"X has column {name!r} where training had {expected!r}."
            raise ValueError(f"{problem} {COLUMN_ORDER_REMEDY}")
