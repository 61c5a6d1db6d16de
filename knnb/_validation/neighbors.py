"""Validate the parameters, training rows and queries of a nearest-neighbor search."""

from collections.abc import Callable, Collection, Mapping
from numbers import Integral, Real

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from knnb._accelerated.threads import run_on_chunks
from knnb._batches import CHUNK_SIZE
from knnb._validation import arrays, estimators, parameters
from knnb._validation.categories import CategoryIndex, encode_categories, extend_categories
from knnb._validation.types import FloatArray, IntArray, Matrix, Names, RowError, TableLike

type MetricLike = str | Callable[..., float]
type MetricParams = Mapping[str, object] | None
type WeightFunction = Callable[[FloatArray], FloatArray]

MINKOWSKI_POWERS = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}
MINKOWSKI_POWERS |= {"l2": 2, "l1": 1, "cityblock": 1}
DENSE_METRICS = ("mahalanobis", "haversine", "nan_euclidean")
METRICS = (*MINKOWSKI_POWERS, "minkowski", "cosine", "hamming", "jaccard", *DENSE_METRICS)
ALGORITHMS = ("auto", "brute", "kd_tree", "ball_tree", "inverted", "lsh")
FIT_PARAMETERS = ("metric", "p", "metric_params", "algorithm", "leaf_size", "random_state")
NAN_REMEDY = 'Use metric="nan_euclidean", or impute the missing cells (sklearn.impute).'
MISSING_CODE = -2  # of a missing category; an unseen one is −1


class RowEncoder:
    """Converts the training rows to a float matrix, and then converts queries to the same form."""

    def __init__(self, metric: MetricLike, transform: Callable[[Matrix], Matrix] | None) -> None:
        self.metric, self.transform = metric, transform
        self.categories: list[CategoryIndex] = []  # per column, for "hamming" on text

    def encode_training_rows(self, X: TableLike) -> Matrix:
        """Return the rows as a new array or CSR matrix."""
        try:
            rows = _as_numeric_matrix(X)
        except RowError:
            if self.metric != "hamming":
                raise
            columns = enumerate(arrays.as_columns(X).columns)
            self.categories = [extend_categories({}, column, j)[0] for j, column in columns]
            self.feature_count = len(self.categories)
            return self._encode_categories(X, None)
        self.feature_count, self.is_sparse = rows.shape[1], sparse.issparse(rows)
        if self.is_sparse and self.metric in DENSE_METRICS:
            raise ValueError(f"metric={self.metric!r} cannot take sparse input. Pass X.toarray().")
        return self._copy_rows(X, rows)

    def encode_queries(self, Z: TableLike, model: BaseEstimator | None = None) -> Matrix:
        """Return the queries, stored like the training rows. ``model`` checks the column names."""
        if self.categories:
            return self._encode_categories(Z, model)
        rows = _as_numeric_matrix(Z)
        self._check_columns(Z, rows.shape[1], model)
        return self._copy_rows(Z, rows)

    def _copy_rows(self, X: TableLike, rows: Matrix) -> Matrix:
        names, allows_nan = getattr(X, "columns", None), self.metric == "nan_euclidean"

        def convert_chunk(chunk: Matrix) -> Matrix:
            """Check a chunk while it is in the cache, but report a cell by its index in X."""
            values = arrays.get_stored_values(chunk)
            if np.isinf(values).any() if allows_nan else not np.isfinite(values).all():
                arrays.check_finite(rows, None if allows_nan else NAN_REMEDY, names)
            return self.transform(chunk) if self.transform else chunk

        if self.is_sparse:
            return convert_chunk(sparse.csr_array(rows, dtype=float, copy=True))
        if not isinstance(rows, np.ndarray):  # sparse queries for dense training rows
            X = rows = rows.toarray()
        rows = arrays.restore_large_integers(X, rows)
        if self.metric == "haversine":
            _check_coordinates(rows, names)
        dtype = float if self.transform else np.promote_types(rows.dtype, float)
        if rows.size <= CHUNK_SIZE:
            return convert_chunk(np.array(rows, dtype, order="C"))
        result = np.empty(rows.shape, dtype)

        def fill_chunk(chunk: slice) -> None:
            result[chunk] = rows[chunk]
            result[chunk] = convert_chunk(result[chunk])

        run_on_chunks(fill_chunk, *rows.shape)
        return result

    def _encode_categories(self, X: TableLike, model: BaseEstimator | None) -> FloatArray:
        table = arrays.as_columns(X)
        self._check_columns(X, table.shape[1], model)
        names = getattr(X, "columns", range(self.feature_count))
        codes = [
            np.where(pd.isna(column), MISSING_CODE, encode_categories(known, column, name))
            for known, column, name in zip(self.categories, table.columns, names, strict=True)
        ]
        return np.column_stack(codes).astype(float)

    def _check_columns(self, Z: TableLike, column_count: int, model: BaseEstimator | None) -> None:
        if model is not None:
            estimators.check_columns(model, Z, column_count, reset=False)
        if column_count != (d := self.feature_count):
            problem = f"The queries have {column_count} features, but the training rows have {d}."
            raise ValueError(f"{problem} Pass the same columns, in the same order.")


def check_queries(model: BaseEstimator, X: TableLike) -> Matrix:
    """Check a fitted kNN model's parameters, and return X encoded like its training rows."""
    estimators.check_fitted(model)
    for name, fitted_value in model._fit_parameters.items():
        if (value := getattr(model, name)) is not fitted_value:
            check_fit_parameters(model)
            old, new = (v if isinstance(v, dict) else {name: v} for v in (fitted_value, value))
            if old.keys() != new.keys() or not all(np.array_equal(old[k], new[k]) for k in old):
                raise ValueError(f"{name} was changed to {value!r} after fitting. Call fit again.")
    check_vote_parameters(model)
    return model.index_.encoder.encode_queries(X, model)


def check_fit_parameters(model: BaseEstimator) -> dict[str, object]:
    """Check and return the parameters that cannot change without another ``fit``."""
    parameters.check_option("algorithm", model.algorithm, ALGORITHMS)
    parameters.check_number("leaf_size", model.leaf_size, 1, integer=True)
    check_metric(model.metric, model.p, model.metric_params)
    return {name: getattr(model, name) for name in FIT_PARAMETERS if hasattr(model, name)}


def check_vote_parameters(model: BaseEstimator) -> None:
    """Check the parameters that may change after ``fit``."""
    check_neighbor_count("n_neighbors", model.n_neighbors, model.n_samples_fit_)
    if not callable(model.weights) and model.weights is not None:
        parameters.check_option("weights", model.weights, ["uniform", "distance", "gaussian"])
    if model.weights == "gaussian":
        parameters.check_number("bandwidth", model.bandwidth, np.finfo(float).smallest_normal)
    if hasattr(model, "tie_break"):
        parameters.check_option("tie_break", model.tie_break, ["nearest", "prior", "random"])
    check_job_count(model.n_jobs)


def check_job_count(n_jobs: object) -> None:
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs != 0):
        raise ValueError(f"n_jobs must be None or a nonzero integer; got {n_jobs!r}.")


def check_metric(metric: MetricLike, p: float, params: MetricParams) -> None:
    """Reject an unknown metric, and a ``p`` or ``metric_params`` that it cannot take."""
    if callable(metric) and (params is None or isinstance(params, dict)):
        return
    if not callable(metric):
        parameters.check_option("metric", metric, METRICS)
    if metric == "minkowski" and not (isinstance(p, Real) and float(p) >= 1):
        raise ValueError(f"p must be at least 1, or the result is not a distance; got {p!r}.")
    allowed_keys = [[], ["V"], ["VI"]] if metric == "mahalanobis" else [[]]
    if params is not None and not (isinstance(params, dict) and [*params] in allowed_keys):
        raise ValueError(
            f"metric_params={params!r} is invalid for metric={metric!r}. 'mahalanobis' takes "
            "{'V': covariance} or {'VI': its inverse}, and a callable a dict of keyword arguments."
        )


def check_metric_support(name: str, metric: MetricLike, supported: Collection[str]) -> None:
    """Reject a metric that the index called ``name`` does not support."""
    kind = "callable" if callable(metric) else metric
    if ("minkowski" if kind in MINKOWSKI_POWERS else kind) not in supported:
        remedy = 'Change the metric, or use algorithm="auto".'
        raise ValueError(f"{name} cannot serve metric={metric!r}, only {list(supported)}. {remedy}")


def check_neighbor_count(name: str, k: int, row_count: int) -> None:
    parameters.check_number(name, k, 1, integer=True)
    if k > row_count:
        problem = f"{name}={k} is more than the rows to choose from (n_samples = {row_count})."
        raise ValueError(f"{problem} Lower {name}, or add training rows.")


def check_overflow(
    metric: MetricLike, queries: IntArray, distances: FloatArray, counts: IntArray, k: int
) -> None:
    """Reject a query whose k-th distance overflowed. ``counts`` are the multiplicities."""
    if callable(metric) or metric == "nan_euclidean" or distances[:, -1].max() < np.inf:
        return  # the first two may define a distance as infinite
    if (has_overflow := (counts * (distances < np.inf)).sum(axis=1) < k).any():
        problem = " of X is more than 1.8e308, the largest float, from its neighbors."
        suffix = f"{problem} Divide the features by a constant."
        raise RowError("Row ", queries[has_overflow].min(), suffix)


def call_metric(
    function: Callable[..., float], params: Mapping[str, object], x: Matrix, z: Matrix
) -> FloatArray:
    """Call a user's metric on each pair of rows, as ``function(query, training_row)``."""
    distances = np.empty(x.shape[0])
    for i in range(len(distances)):
        row = [i] if sparse.issparse(x) else i
        value = np.asarray(result := function(z[row], x[row], **params))
        if value.size != 1 or value.dtype.kind not in "biuf" or not value >= -1e-12:
            remedy = "Return one number >= 0 for each pair of rows."
            raise ValueError(f"The metric function returned {result!r:.80}. {remedy}")
        distances[i] = max(value.item(), 0)  # 1 − cos can round to just below 0
    return distances


def call_weight_function(function: WeightFunction, distances: FloatArray) -> FloatArray:
    """Return a user's weights for the distances (m, k), divided by each query's largest."""
    with np.errstate(divide="ignore"):
        weights = np.asarray(function(distances.copy()), dtype=float)
    if weights.shape != distances.shape:
        remedy = f"Return one weight for each distance, shape {distances.shape}."
        raise ValueError(f"The weights function returned shape {weights.shape}. {remedy}")
    weights = np.where(distances < np.inf, weights, distances[:, :1] == np.inf)
    maxima = weights.max(axis=1, keepdims=True)
    if (is_invalid := ~(weights >= 0).all(axis=1) | (maxima[:, 0] == 0)).any():
        prefix = f"The weights function gave {weights[is_invalid][0]} for row "
        suffix = " of X. Return weights that are not negative, not NaN and not all zero."
        raise RowError(prefix, is_invalid.argmax(), suffix)
    with np.errstate(invalid="ignore"):  # infinite weights, as from 1 / 0, share the whole vote
        return np.where(weights == maxima, 1, weights / maxima)


def _as_numeric_matrix(X: TableLike) -> Matrix:
    """Convert X to float64, but leave a narrower array for ``_copy_rows`` to convert."""
    is_narrow = type(X) is np.ndarray and X.dtype.kind in "biuf" and X.itemsize < 8
    if is_narrow and np.ndim(X) == 2 and np.size(X):
        return X
    return arrays.as_float_matrix(X, accept_sparse=True)


def _check_coordinates(rows: FloatArray, names: Names | None) -> None:
    expected = "metric='haversine' takes two columns, latitude and longitude, in radians."
    if rows.shape[1] != 2:
        raise ValueError(f"X has {rows.shape[1]} columns. {expected}")
    limits = np.array([np.pi / 2, 2 * np.pi]) * (1 + 1e-6)
    arrays.reject_cells(rows, lambda x: abs(x) > limits, f"{expected} Use np.radians.", names)
