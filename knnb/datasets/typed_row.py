"""Read a row that the user types, by the rules that read their file (lesson 19)."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from knnb._validation.user_input import find_name, hide_traceback, normalize_text
from knnb.datasets import table


@hide_traceback()
def read_row(values: Mapping[str, object], X: pd.DataFrame) -> pd.DataFrame:
    """Read a typed row by the rules of the file that ``read_table`` read X from.

    ``values`` has an entry for each column of X, with None for a missing value. Names and
    categories match in any letter case. Returns a one-row table to pass to ``predict``.

    >>> X = pd.DataFrame({"area": pd.Categorical(["Harbor", "Hill"]), "price": [2e5, 3e5]})
    >>> read_row({"area": "harbor", "price": "$350,000"}, X).to_numpy().tolist()
    [['Harbor', 350000.0]]
    """
    names = list(dict.fromkeys([*X.attrs.get("names", []), *X]))
    values = {find_name(name, names): value for name, value in values.items()}
    if absent := [name for name in X if name not in values]:
        raise ValueError(f"The row has no value for {absent}. Give None for a missing value.")
    return pd.DataFrame({name: [_read_value(values[name], name, X)] for name in X}).astype(X.dtypes)


def _read_value(value: object, name: str, X: pd.DataFrame) -> str | float:
    text = "" if pd.isna(value) else normalize_text(str(value))
    if text.casefold() in X.attrs.get("missing", table.MISSING):
        return np.nan
    if X[name].dtype == "category":
        choices = X[name].cat.categories.tolist()
        text = text.removesuffix(".0") if isinstance(value, float) and text not in choices else text
        return find_name(text, choices, f"category of {name!r}")
    if text.casefold() in table.NOT_A_NUMBER:
        return np.nan
    decimal = X.attrs.get("decimal") or table.choose_decimal_mark([[text]])
    marks = (decimal or ".,") if isinstance(value, str) else "."
    readings = [table.parse_numbers([text], mark == ",") for mark in marks]
    allowed = re.escape(X.attrs.get("units", {}).get(name, "")) or table.CURRENCY
    numbers = {x for (x,), unit in readings if np.isfinite(x) and re.fullmatch(f"|{allowed}", unit)}
    if len(numbers) != 1:
        problem = "reads two ways" if numbers else "is not a number as the file writes them"
        raise ValueError(f"{value!r} for {name!r} {problem}. Type it without quotes, as in 1200.5.")
    return numbers.pop()
