"""Turn a CSV file into features and labels (lesson 19), by the rules in docs/reading-tables.md."""

import csv
import os
import re
import unicodedata
from collections.abc import Collection, Iterable
from io import BytesIO
from statistics import mode
from typing import IO, NamedTuple

import numpy as np
import pandas as pd

from knnb._validation.parameters import check_option
from knnb._validation.user_input import find_name, hide_traceback, normalize_text

MAX_BYTES = 100_000_000
MIN_CLASS_SIZE = 7  # enough for a test set and then five folds
FORMULA_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#error!"}
MISSING = {"", "?", "nan", "null"} | FORMULA_ERRORS
NOT_A_NUMBER = {"na", "n/a", "none", "-", "--", "–", "—", "."}  # missing only among numbers
CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩]|USD|EUR|GBP|CHF|Rs[.,]?|kr[.,]?"
UNIT = rf"{CURRENCY}|%|°|°?[^\W\d_][^\d()]{{0,11}}"
INTEGER = r"[1-9]\d{0,2}(?:(?:[,'’ ]\d{3})+|(?:,\d\d)+,\d{3})|\d{0,99}"  # 1,200, 1,20,000 or 1200
DIGITS = rf"(?=\.?\d)(?:{INTEGER})(?:\.\d+|\.$)?(?:[eE](?:-\d+|\+?\d\d?))?"
NUMBER = re.compile(rf"(?:[-+]?({CURRENCY}) ?|({CURRENCY}) ?-){DIGITS}|[-+]?{DIGITS} ?({UNIT}|)")
PLAIN_NUMBER = re.compile(r" *[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)? *")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|\w*ber|t)?\b"
DATE = re.compile(rf"(?i)\d+([-/.])\d\d?\1\d|\d\d?:\d\d|\d\d?[-. ]+{MONTH}|{MONTH}[-,. ]+\d")
ID_NAME = re.compile(r"(?i:(?:^|[\W_])id|^index)$|[a-z]I[dD]$")
SERIAL_NAME = re.compile(r"(?i:(?:^|[\W_])(?:no|nr|num|number|code)|#)\.?$|[a-z](?:No|Number)$")
REMEDY = "A cell that means missing can go in gaps=, and a column in categories= or drop=."

type Notes = dict[str, object]  # subject: finding. An empty finding is not reported.


class Table(NamedTuple):
    """Features (floats and pandas categoricals), labels (text), and notes to read."""

    X: pd.DataFrame
    y: pd.Series
    notes: list[str]


@hide_traceback()
def read_table(
    file: str | os.PathLike[str] | IO,
    label: str,
    *,
    categories: Collection[str] = (),
    drop: Collection[str] = (),
    gaps: Collection[str] = (),
    decimal: str | None = None,
    thousands: str | None = None,
    sep: str | None = None,
    skiprows: int = 0,
    encoding: str = "utf-8",
) -> Table:
    """Read a CSV file of up to 100 MB, to predict the column ``label`` from the others.

    Returns ``(X, y, notes)``. The notes list what was left out or converted, and rows are numbered
    as in a spreadsheet. The header is the row that names the label, below ``skiprows`` lines.

    - ``categories``, ``drop``: columns to keep as categories whatever they hold, and to leave out.
    - ``gaps``: more ways in which the file writes a missing value, such as "-999".
    - ``decimal``, ``thousands``: the marks, "," and "." in 1.234,5. By default the numbers decide.
    - ``sep``: the separator. By default, the comma, semicolon, tab or bar in the header.
    - ``encoding``: the text encoding, such as "cp1252" or "utf-16".
    """
    check_option("decimal", decimal, [None, ".", ","])
    check_option("thousands", thousands, [None, *(mark for mark in ",. '" if mark != decimal)])
    decimal = decimal or {",": ".", ".": ","}.get(thousands or "")
    categories, drop, gaps = ([v] if np.isscalar(v) else v for v in (categories, drop, gaps))
    text = "\n" * skiprows + _read_text(file, encoding).split("\n", skiprows)[-1]
    if sep and len(sep) > 1:  # a regular expression, as in pandas
        text, sep = re.sub(".+", lambda m: re.sub(str(sep), "\t", m[0].strip(" ")), text), "\t"
    lines = [line + "\n" for line in text.split("\n", skiprows + 100)[:-1]]
    sep = sep or _sniff_separator(lines, label)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))  # an open quote makes a huge cell
    head = list(csv.reader(lines, delimiter=sep, skipinitialspace=True))
    header = _find_header(head, label)
    names = [normalize_text(name) or f"Unnamed: {j}" for j, name in enumerate(head[header])]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"Two columns are named {repeated[0]!r}.")
    label = find_name(label, names)
    categories, drop = ([find_name(name, names) for name in v] for v in (categories, drop))
    notes: Notes = {}
    _check_rows(text, sep, header, len(names), notes)

    missing = MISSING | {f"{g}{z}".casefold() for g in gaps for z in ("", ".0", ",0", ".00", ",00")}
    as_text = [label, *categories, *drop, *filter(ID_NAME.search, names)]
    rows = [dict(zip(names, row, strict=False)) for row in head[header + 1 : header + 51]]
    samples = {name: {row.get(name, "") for row in rows} for name in names if name not in as_text}
    decimal = decimal or choose_decimal_mark(samples.values())
    options = {"sep": sep, "header": header, "names": names, "decimal": decimal or "\1"}
    table, markers = _parse_columns(text.encode(), samples, missing | NOT_A_NUMBER, gaps, options)
    texts = [name for name in samples if table[name].dtype == object]
    decimal = decimal or choose_decimal_mark(table[name].dropna().unique() for name in texts)
    notes["Decimal mark"] = decimal == "," and "a comma"
    y = _read_labels(_clean_text(table[label], missing, markers, notes), table, categories, notes)

    X, units, errors = table.loc[y.index].drop(columns=[label, *drop]), {}, []
    for name in X.columns:
        if name in texts or name in as_text:
            X[name] = _clean_text(X[name], missing, markers, notes)
        if name in texts:
            X[name], units[name], error = _convert_column(X[name], decimal, markers, notes)
            errors += [f"Column {name!r} {error}"] if error else []
        if name not in categories and (reason := _find_exclusion(name, X[name], y.index[-1])):
            notes[f"Column {name!r}"] = f"left out, because {reason}"
            del X[name]
        elif X[name].dtype == float and all(d > 0 and d % 1 == 0 for d in np.diff(X[name])):
            notes[f"Column {name!r} rises with every row"] = f"if it is an ID, pass drop=[{name!r}]"
    notes["Read as missing values"] = sorted(markers - {""})
    sentences = [f"{subject}: {finding}." for subject, finding in notes.items() if finding]
    if errors or X.empty:
        no_column = ["No column is left to predict from.", *sentences]
        raise ValueError("\n".join([*errors, REMEDY] if errors else no_column))
    X.attrs = {"names": names, "decimal": decimal, "missing": [*missing], "units": units}
    return Table(X, y, sentences)


def _read_text(file: str | os.PathLike[str] | IO, encoding: str) -> str:
    if isinstance(file, str | os.PathLike):
        with open(os.path.expanduser(file), "rb") as stream:
            return _read_text(stream, encoding)
    if len(data := file.read(MAX_BYTES)) == MAX_BYTES:
        raise ValueError("The file is over the limit of 100 MB. Save a sample of its rows.")
    try:
        text = data if isinstance(data, str) else data.decode(encoding)
    except UnicodeError:
        raise ValueError(f"The file is not {encoding}. Save as UTF-8, or pass encoding=.") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n") + "\n\n"


def _sniff_separator(lines: list[str], label: str) -> str:
    rows = [line.translate(str.maketrans(";\t|", ",,,")).split(",") for line in lines]
    line, sniffer = lines[_find_header(rows, label)], csv.Sniffer()
    # A name may hold another separator, so prefer one that leaves the label in a cell of its own.
    sniffer.preferred = sorted("\t|;,", key=lambda sep: not _has_label(line.split(sep), label))
    try:
        return sniffer.sniff(line.replace("'", ""), delimiters=",;\t|").delimiter
    except csv.Error:
        raise ValueError("The file is empty, or its header has no separator. Pass sep=.") from None


def _find_header(rows: list[list[str]], label: str) -> int:
    """Find the first row that names the label and, unlike a title, is about as wide as the data."""
    sizes = [len([*filter(str.strip, row)]) for row in rows]
    ranks = [(_has_label(row, label), sizes[i] > max(sizes) / 2) for i, row in enumerate(rows)]
    return ranks.index(max(ranks))


def _has_label(cells: list[str], label: str) -> bool:
    key = str(label).casefold()
    return key in "".join(cells).casefold() and key in [c.strip(' "\n').casefold() for c in cells]


def _check_rows(text: str, sep: str, header: int, width: int, notes: Notes) -> None:
    # Splitting is slow, so simple quoted cells are masked, and regular lines are then blanked.
    lines = re.sub(rf'"(?<![^\n{re.escape(sep)}]")[^"\n]+"', "x", text).split("\n")
    rest = [line + "\n" if '"' in line or line.count(sep) != width - 1 else "\n" for line in lines]
    for row in filter(any, reader := csv.reader(rest, delimiter=sep, skipinitialspace=True)):
        start, end = reader.line_num - "".join(row).count("\n"), reader.line_num
        if end == len(lines):
            raise ValueError(f"A quote that opens in line {start + 1} is not closed.")
        if start > header and "".join(row[width:]).strip():
            raise ValueError(f"Line {start} is longer than the header. Quote cells with {sep!r}.")
        if start < end and "".join(lines[start - 1 : end]).count(sep) >= 1.5 * (width - 1):
            notes[f"Lines {start} to {end}"] = f"one row, because a quote opens in line {start}"
        elif start > header and len(row) < width and "".join(row).strip():
            notes.setdefault("Short rows", f"filled with missing values, the first in line {start}")


def _parse_columns(
    data: bytes, samples: dict[str, set[str]], missing: set[str], gaps: Iterable[str], options: dict
) -> tuple[pd.DataFrame, set[str]]:
    """Return plain numbers as floats, by pandas's fast parser, the rest as text, and markers."""
    has_codes = re.search(rb"0(?<![\d.]0)\d{3}", data)  # pandas would read 01067 as 1067
    numeric, markers = [], {"", *(gap for gap in map(str, gaps) if gap.encode() in data)}
    for name, cells in samples.items():
        known = {cell for cell in cells if cell.strip().casefold() not in missing}
        if all(map(PLAIN_NUMBER.fullmatch, known)) and not (has_codes and "".join(known).isdigit()):
            numeric.append(name)
            markers |= cells - known
    options["na_values"] = {name: markers if name in numeric else "" for name in options["names"]}
    options["dtype"] = {name: object for name in options["names"] if name not in numeric}
    options |= {"skipinitialspace": True, "skip_blank_lines": False, "keep_default_na": False}
    table = pd.read_csv(BytesIO(data), usecols=options["names"], low_memory=False, **options)
    exact = [c for c in numeric if table[c].dtype == float and not np.isinf(table[c].values).any()]
    if exact != numeric:  # a later cell is text. (The final blank row makes integers floats.)
        return _parse_columns(data, {name: samples[name] for name in exact}, missing, gaps, options)
    return table.set_axis(table.index.rename("row") + options["header"] + 2), markers


def _clean_text(cells: pd.Series, missing: set[str], markers: set[str], notes: Notes) -> pd.Series:
    codes, raw_values = pd.factorize(cells.to_numpy())
    values = np.array([*map(normalize_text, raw_values), ""], object)  # the last is for code −1
    markers.update(values[is_absent := [value.casefold() in missing for value in values]])
    merged, kept = pd.factorize(np.where(is_absent, np.nan, values), sort=len(values) < 1000)
    keys = pd.Index([unicodedata.normalize("NFKC", v).casefold().rstrip(".") for v in kept], object)
    if suspects := kept[keys.duplicated(keep=False) | keys.isin(NOT_A_NUMBER)].tolist():
        notes[f"Column {cells.name!r}"] = f"kept {suspects}, which may need respelling or gaps="
    return pd.Series(pd.Categorical.from_codes(merged[codes], kept), cells.index, name=cells.name)


def _read_labels(y: pd.Series, table: pd.DataFrame, categories: list, notes: Notes) -> pd.Series:
    known = [value for value in y.cat.categories if value.casefold() not in NOT_A_NUMBER]
    if y.name not in categories and len(known) > 1 and all(map(PLAIN_NUMBER.fullmatch, known)):
        classes = {value: re.sub(r"(?<=\d)[.,]0{0,2}$", "", value) for value in known}
        if len(set(classes.values())) > 30:
            remedy = f"Bin them, use KNNRegressor, or pass categories=[{y.name!r}]."
            raise ValueError(f"The label {y.name!r} has {len(known)} different numbers. {remedy}")
        notes[f"Column {y.name!r}"] = set(known) != set(classes.values()) and f"read as {classes}"
        y = y.map(classes)
    sizes = y.value_counts()
    rare = sizes[sizes < MIN_CLASS_SIZE]
    if len(sizes) - len(rare) < 2 or rare.sum() > sizes.sum() / 2:
        required = f"most rows in two or more classes of at least {MIN_CLASS_SIZE} rows"
        raise ValueError(f"The label {y.name!r} needs {required}; got {sizes.head(4).to_dict()}.")
    notes["Left out rows with no label"] = pd.notna(table[y.isna()].values).any(axis=1).sum()
    notes[f"Left out classes of fewer than {MIN_CLASS_SIZE} rows"] = rare.to_dict()
    return y[~y.isin(rare.index)].dropna().astype(str)


def _convert_column(
    column: pd.Series, decimal: str | None, markers: set[str], notes: Notes
) -> tuple[pd.Series, str, str]:
    """Return floats, their unit and any error if nearly all cells are numbers, or else the text."""
    values, counts = column.cat.categories.tolist(), np.bincount(column.array.codes + 1)[1:]
    numbers, unit = parse_numbers(values, decimal == ",")
    is_stray = np.isnan(numbers) & np.bool([v.casefold() not in NOT_A_NUMBER for v in values])
    others = numbers if decimal and not is_stray.any() else parse_numbers(values, decimal != ",")[0]
    is_text = is_stray & np.isnan(others)
    is_numeric = is_text.sum() ** 2 < len(values) or counts[is_text].sum() <= counts.sum() / 10
    is_category = len(values) <= 12 and (counts[is_stray] > 1).any()
    if not is_numeric or is_category or re.search(r"(?m)^0\d{3,}$", "\n".join(values)):
        return column, "", ""
    is_wrong = is_stray if decimal or is_stray.any() else abs(numbers - others) > 0
    cells = column[np.append(is_wrong, False)[column.array.codes]]
    listed = ", ".join(f"row {row} has {cell!r}" for row, cell in cells.head(20).items())
    listed += f" (and {len(cells) - 20} more)" if len(cells) > 20 else ""
    error = f"looks like numbers, but {listed}."
    if not is_stray.any():
        error = listed and f"reads two ways: {listed}. Pass decimal='.' or decimal=','."
    markers.update(value for value in values if value.casefold() in NOT_A_NUMBER)
    pairs = zip(values, numbers, strict=True)
    examples = (f"{v!r} is {x:.15g}" for v, x in pairs if np.isfinite(x) and not v.isdigit())
    notes[f"Column {column.name!r}"] = next((f"read as numbers, so {e}" for e in examples), None)
    return pd.Series(np.append(numbers, np.nan)[column.cat.codes], column.index), unit, error


def _find_exclusion(name: str, column: pd.Series, last_row: int) -> str | None:
    is_text, count = column.dtype == "category", max(column.count(), 12)
    value_count = len(column.cat.categories if is_text else pd.unique(column.to_numpy()[:100]))
    has_many = is_text and value_count > min(12, count / 2)
    is_whole = not is_text and value_count > min(50, count / 2) and column.round().equals(column)
    is_serial = is_whole and column.nunique() > 0.95 * count
    rules = {
        "it has no name, like a saved index": name.startswith("Unnamed: "),
        "it is empty or has only one value": value_count < 3 and column.nunique() < 2,
        "it is an ID": ID_NAME.search(name) if has_many else is_serial and SERIAL_NAME.search(name),
        "it looks like a row number": is_serial and np.ptp(column.dropna()) < 1.25 * last_row,
        "it holds dates or times": has_many and column.dropna()[:200].str.match(DATE).mean() > 0.5,
        "it looks like identifiers, names or free text": is_text and value_count > 2.5 * count**0.5,
    }
    return next((reason for reason, applies in rules.items() if applies), None)


def parse_numbers(values: Collection[str], is_comma: bool) -> tuple[np.ndarray, str]:
    """Return the numbers (NaN unless a value is one, in the commonest unit), and that unit."""
    text = "\n".join(values).translate(str.maketrans("−.,", "-,." if is_comma else "-.,"))
    text = re.sub(r"\((.*)\)", r"-\1", text)  # accountants write −40 as (40)
    # Values that differ only in their nonzero digits share a format, which is matched once.
    formats = text.translate(str.maketrans("12345678", "99999999")).split("\n")[: len(values)]
    units = {m[0]: "".join(m.groups("")) for m in map(NUMBER.fullmatch, set(formats)) if m}
    unit = mode([units[form] for form in formats if form in units] or [""])
    allowed = {unit, ""} if re.fullmatch(CURRENCY, unit) else {unit}
    digits = text.replace(unit, "").translate(str.maketrans("", "", ",'’ ")).split("\n")
    numbers = [digits[i] if units.get(form) in allowed else "nan" for i, form in enumerate(formats)]
    return np.array(numbers, float), unit


def choose_decimal_mark(columns: Iterable[Collection[str]]) -> str | None:
    """Return the mark that reads more values of the mostly numeric columns, or None for a tie."""
    margin = 0
    for values in ([*map(normalize_text, column)] for column in columns):
        point, comma = (np.isfinite(parse_numbers(values, b)[0]).sum() for b in (False, True))
        if max(point, comma) >= len(values) / 2:  # $1,200 is not a price with three decimals
            margin += int(point - comma) + bool(re.search(r"[$£] ?-?\d+,\d{3}", "\n".join(values)))
    return {1: ".", -1: ","}.get(int(np.sign(margin)))
