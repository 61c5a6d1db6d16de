"""Convert tables to arrays, and report the first invalid cell."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_array

from knnb._validation.types import BoolArray, Column, FloatArray, Matrix, Names, RowError, TableLike

CONVERSION_ERRORS = (TypeError, ValueError, OverflowError)

# "noncanonical" leaves duplicate entries and unsorted indices, for a caller that only sums cells.
type SparsePolicy = bool | Literal["noncanonical"]
type Table = Matrix | ColumnTable  # a validated X


@dataclass
class ColumnTable:
    """A table stored as one array per column, so that each column keeps its own dtype."""

    columns: list[Column]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.columns[0]), len(self.columns)

    def mask_columns(self, is_kept: BoolArray) -> "ColumnTable":
        """Return the table with every cell missing, except in the columns of ``is_kept``."""
        missing = np.full(self.shape[0], np.nan)
        return ColumnTable([self.columns[j] if kept else missing for j, kept in enumerate(is_kept)])

    def __getitem__(self, rows: np.ndarray | slice) -> "ColumnTable":
        return ColumnTable([column[rows] for column in self.columns])


def as_array(values: object, dtype: type | None = None) -> np.ndarray:
    """Convert to an array, with None for a masked cell. Reject rows of unequal length."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        return np.where(values.mask, np.array(None), values.data)
    try:
        cells: np.ndarray = np.asarray(values, dtype)
    except ValueError:
        _check_row_lengths(values)
        raise
    if cells.ndim == 1 and dtype is object:  # NumPy stores unequal rows as a vector of lists
        _check_row_lengths(values)
    return cells


def as_columns(X: TableLike) -> ColumnTable:
    """Split a dense table into columns, in which every cell keeps its value and type."""
    if type(X).__module__.startswith("polars."):
        X = _convert_polars_frame(X)
    if isinstance(X, pd.DataFrame) and not X.empty:
        dtype, *other_dtypes = set(X.dtypes)
        if other_dtypes or not isinstance(dtype, np.dtype):
            return ColumnTable([_get_values(series) for _, series in X.items()])
    cells = _as_table(X, object if isinstance(X, list | tuple) else None)
    if cells.dtype.kind in "mM":
        cells = pd.DataFrame(cells).to_numpy(dtype=object)
    return ColumnTable(list(cells.T))


def as_float_matrix(X: TableLike, *, accept_sparse: SparsePolicy = False) -> Matrix:
    """Convert to float64 with NaN for None and pd.NA, or to CSR. The result may be a view of X."""
    if sparse.issparse(X):
        return _as_float_csr(X, accept_sparse)
    if isinstance(X, pd.DataFrame) and all(dtype.kind in "biuf" for dtype in X.dtypes):
        X = X.to_numpy(np.float64, na_value=np.nan)
    cells = _as_table(X)
    if cells.dtype.kind in "biufO":
        with suppress(*CONVERSION_ERRORS):  # reported below, with its column
            return cells.astype(np.float64, copy=False)
    names = getattr(X, "columns", range(cells.shape[1]))
    columns = [as_float_vector(cells[:, j], f"Column {name!r}") for j, name in enumerate(names)]
    return np.column_stack(columns)


def as_float_vector(column: Column, description: str) -> FloatArray:
    """Convert a vector to float64, or report its first cell that is not a number."""
    cells = np.asarray(column)
    if cells.dtype.kind in "biuf":
        return cells.astype(np.float64)
    cells = pd.Series(cells).to_numpy(dtype=object) if cells.dtype.kind in "mM" else cells
    cells = np.where(pd.isna(cells), np.nan, cells.astype(object))
    remaining = iter(cells.tolist())
    try:
        return np.fromiter(map(float, remaining), np.float64)
    except CONVERSION_ERRORS:
        i = len(cells) - len(list(remaining)) - 1  # the cell that stopped the iteration
        if isinstance(cells[i], dict):  # scikit-learn's convention is a TypeError here
            raise
        suffix = f" has {cells[i]!r}. Correct the value, encode the column as numbers, or drop it."
        raise RowError(f"{description} must hold numbers, but row ", i, suffix) from None


def restore_large_integers(X: TableLike | ColumnTable, floats: FloatArray) -> FloatArray:
    """Return ``floats``, X in float64, or long doubles if that rounded an integer above 2**53."""
    parts = X.columns if isinstance(X, ColumnTable) else [X]
    dtypes = [getattr(part, "dtype", np.dtype(object)) for part in parts]
    dtypes = X.dtypes if isinstance(X, pd.DataFrame) else dtypes
    if not any(dtype.kind in "iuO" and getattr(dtype, "itemsize", 8) == 8 for dtype in dtypes):
        return floats
    if not (is_large := (floats >= 2**53) | (floats <= -(2**53))).any():
        return floats
    columns = (X if isinstance(X, ColumnTable) else as_columns(X)).columns
    remainders = np.zeros(floats.shape)
    for j in np.flatnonzero(is_large.any(axis=0)):
        remainders[is_large[:, j], j] = [
            int(cell) - int(float(cell)) if isinstance(cell, Integral) else 0
            for cell in columns[j][is_large[:, j]].tolist()
        ]
    if not remainders.any():
        return floats
    if np.finfo(np.longdouble).nmant < 63:
        i, j = np.argwhere(remainders)[0]
        remedy = "Subtract an offset from the column, or round it with astype(float)."
        suffix = f", column {j}: too many digits for this computer's floats. {remedy}"
        raise RowError(f"X has {columns[j][i]} in row ", i, suffix)
    return floats.astype(np.longdouble) + remainders


def get_stored_values(X: Matrix) -> FloatArray:
    """Return the cells that X stores: all of an array, or the entries of a sparse matrix."""
    return X if isinstance(X, np.ndarray) else X.data


def check_finite(X: Matrix, nan_remedy: str | None, names: Names | None = None) -> None:
    """Reject infinities, and also NaN unless ``nan_remedy`` is None."""
    if nan_remedy is not None and np.isfinite(get_stored_values(X)).all():
        return
    reject_cells(X, np.isinf, "Replace infinities with finite numbers, or drop the row.", names)
    if nan_remedy is not None:
        reject_cells(X, np.isnan, nan_remedy, names)


def reject_cells(
    X: Matrix, is_invalid: Callable[[FloatArray], BoolArray], remedy: str, names: Names | None
) -> None:
    """Raise for the first stored cell of X that ``is_invalid`` marks, if there is one."""
    if not (mask := is_invalid(get_stored_values(X))).any():
        return
    cells = np.argwhere(mask) if isinstance(X, np.ndarray) else np.transpose(X.tocoo().coords)[mask]
    i, j = cells[0].tolist()
    value = "NaN (a missing value)" if np.isnan(X[i, j]) else f"{X[i, j]:g}"
    column = j if names is None else list(names)[j]
    raise RowError(f"X has {value} in row ", i, f", column {column!r}. {remedy}")


def _as_table(X: TableLike, dtype: type | None = None) -> np.ndarray:
    """Return a dense, real, nonempty 2-D array, or raise scikit-learn's error."""
    cells = np.empty(0) if sparse.issparse(X) else as_array(X, dtype)
    if cells.ndim != 2 or not cells.size or np.iscomplexobj(cells):
        check_array(X if sparse.issparse(X) else cells, dtype=None, ensure_all_finite=False)
    return cells


def _as_float_csr(X: sparse.sparray, accept_sparse: SparsePolicy) -> sparse.csr_array:
    is_csr_table = X.format == "csr" and X.ndim == 2 and 0 not in X.shape
    if not (accept_sparse and is_csr_table and X.dtype.kind in "biuf"):
        X = check_array(X, accept_sparse=accept_sparse and "csr", ensure_all_finite=False)
    values = X.data.astype(np.float64, copy=False)
    must_canonicalize = accept_sparse != "noncanonical" and not X.has_canonical_format
    if values is not X.data or must_canonicalize:
        X = type(X)((values, X.indices, X.indptr), shape=X.shape, copy=must_canonicalize)
    if must_canonicalize:
        X.sum_duplicates()
    return X


def _check_row_lengths(values: object) -> None:
    rows = list(values) if np.iterable(values) else []
    lengths = [len(row) if isinstance(row, list | tuple | np.ndarray) else 1 for row in rows]
    for index, length in enumerate(lengths):
        if length != lengths[0]:
            problem = f"Row {index} is {rows[index]!r:.60}, but row 0 has {lengths[0]} cells."
            raise ValueError(f"{problem} Give every row the same columns, with None if missing.")


def _convert_polars_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Convert column by column, since ``to_pandas`` needs pyarrow and rounds nullable integers."""
    columns = {}
    for series in frame.get_columns():
        is_exact = series.dtype.is_numeric() and not series.has_nulls()
        values = series.to_numpy() if is_exact else pd.Series(series.to_list(), dtype=object)
        is_categorical = type(series.dtype).__name__ in ("Categorical", "Enum")
        columns[series.name] = pd.Categorical(values) if is_categorical else values
    return pd.DataFrame(columns)


def _get_values(series: pd.Series) -> Column:
    is_numpy = isinstance(series.dtype, np.dtype) and series.dtype.kind not in "mM"
    is_text = getattr(series.dtype, "storage", None) == "python"  # faster to hash as objects
    return np.asarray(series.array) if is_numpy or is_text else series.array
