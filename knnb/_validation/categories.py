"""Tell columns of categories from columns of numbers, and encode categories as integer indices."""

import re
from collections.abc import Collection, Hashable, Iterable
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool

from knnb._validation.arrays import ColumnTable
from knnb._validation.types import BoolArray, Column, IntArray, RowError

# Also "3,5", "1 200", "$40" and "12%": numbers as people write them.
NUMBER_PATTERN = re.compile(r"[-+−$€£]{0,2} ?[.,]?\d[\d.,'\s]*(?:[eE][-+]?\d+)? ?[%$€£]?")

type CategoryIndex = dict[Hashable, int]
type ColumnSelection = str | int | Iterable[str | int | bool] | None


def factorize_column(column: Column, name: Hashable) -> tuple[IntArray, list[Hashable]]:
    """Return each cell's index into the column's distinct values (−1 if missing), and those."""
    if column.dtype == float and np.isnan(column[0]) and np.isnan(column).all():
        return np.full(len(column), -1), []
    try:
        codes, uniques = pd.factorize(column)
    except TypeError as error:
        raise TypeError(
            f"Column {name!r} has a cell that cannot be a category ({error}). "
            "Each cell of the argument must be a string, a number or another hashable value."
        ) from None
    values = uniques.tolist()
    for infinity in (np.inf, -np.inf):
        if infinity in values:
            remedy = "Replace infinities with a category, or with NaN to skip them."
            i = (codes == values.index(infinity)).argmax()
            raise RowError(f"X has {infinity} in row ", i, f", column {name!r}. {remedy}")
    return codes, values


def extend_categories(
    known: CategoryIndex, column: Column, name: Hashable
) -> tuple[CategoryIndex, IntArray]:
    """Index the ``known`` categories and the column's in sorted order, and encode the column."""
    codes, values = factorize_column(column, name)
    _check_value_types(values, known, name)
    categories: list = list({*known, *values})
    try:
        categories.sort()
    except TypeError:
        categories.sort(key=lambda value: (type(value).__name__, str(value)))
    index = {value: position for position, value in enumerate(categories)}
    return index, np.array([*(index[value] for value in values), -1])[codes]


def encode_categories(known: CategoryIndex, column: Column, name: Hashable) -> IntArray:
    """Return the index of each cell's category, or −1 if the cell is missing or not ``known``."""
    if len(column) < 100:  # one dictionary lookup per cell is faster
        with suppress(KeyError, TypeError):
            return np.array([known[cell] for cell in column.tolist()])
    codes, values = factorize_column(column, name)
    _check_value_types(values, known, name)
    return np.array([*(known.get(value, -1) for value in values), -1])[codes]


def mark_categorical(selection: ColumnSelection, X: ColumnTable, names: list) -> BoolArray:
    """Mark the columns in ``categorical_features``, and those with a categorical dtype."""
    mask = np.array([isinstance(column, pd.Categorical) for column in X.columns])
    if selection is None:
        return mask
    keys = [selection] if isinstance(selection, str) or not np.iterable(selection) else [*selection]
    if len(keys) == len(mask) and all(map(is_bool, keys)):
        return mask | np.array(keys)
    for key in keys:
        if isinstance(key, str) and key in names:
            mask[names.index(key)] = True
        elif isinstance(key, Integral) and not is_bool(key) and key in range(-len(mask), len(mask)):
            mask[int(key)] = True
        else:
            remedy = f"Give names, indices below {len(mask)}, or a mask of {len(mask)} booleans."
            raise ValueError(f"categorical_features has {key!r}, not a column of X. {remedy}")
    return mask


def is_numeric_column(column: Column, name: Hashable) -> bool:
    """Return whether a column that is not entirely missing holds numbers rather than categories."""
    if column.dtype.kind in "iuf" or infer_dtype(column) in ("floating", "mixed-integer-float"):
        return True
    codes, values = factorize_column(column, name)
    is_number = np.array([isinstance(v, Real | Decimal) and not is_bool(v) for v in values])
    if is_number.all():
        return True
    is_numeral = [isinstance(v, str) and bool(NUMBER_PATTERN.fullmatch(v.strip())) for v in values]
    if (is_number | is_numeral)[codes[codes >= 0]].mean() <= 0.5:
        return False
    texts = [values[index] for index in np.flatnonzero(~is_number)]
    example = texts[pd.to_numeric(pd.Series(texts).astype(str), errors="coerce").isna().argmax()]
    problem = f"Column {name!r} mostly looks like numbers, but holds text such as {example!r}."
    raise ValueError(f"{problem} Use pd.to_numeric, or list it in categorical_features.")


def _check_value_types(values: list[Hashable], known: CategoryIndex, name: Hashable) -> None:
    """Reject "7" where training had 7, as when one typo makes pandas read a column as text."""
    if not known or not (unseen := [value for value in values if value not in known]):
        return
    was_text = isinstance(next(iter(known)), str)
    known_type, other_type = (str, Real) if was_text else (Real, str)
    unseen = [value for value in unseen if isinstance(value, other_type)]
    if not unseen or not all(isinstance(value, known_type) for value in known):
        return
    if (is_known := _parse_numbers(unseen).isin(_parse_numbers(known).dropna())).any():
        raise ValueError(
            f"Column {name!r} has {unseen[is_known.argmax()]!r}, which training had as "
            + ("text. Read the column as text." if was_text else "a number. Use pd.to_numeric.")
        )


def _parse_numbers(values: Collection[Hashable]) -> pd.Series:
    return pd.to_numeric(pd.Series(list(values), dtype=object), errors="coerce")
