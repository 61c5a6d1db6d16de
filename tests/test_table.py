"""read_table on files as people save them, and the lesson's own cells on other people's tables."""

import csv
import pickle
from io import BytesIO, StringIO
from pathlib import Path

import jupytext
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from knnb.datasets import load_ames, load_penguins, load_votes, read_row, read_table

LESSON = Path(__file__).parents[1] / "chapters/19-which-model.md"
READ_CALL = 'read_table(penguins, label="species")'
PENGUINS = load_penguins()
CLEAN = PENGUINS.to_csv(index=False)


def read_text(text, label="species", **options):
    return read_table(BytesIO(text.encode()), label, **options)


def make_csv(*cells, labels=("bee", "wasp"), n=28, name="x", sep=",", **more_columns):
    """A table whose column x repeats the given cells."""
    columns = {"species": np.repeat(labels, n // len(labels)), "size": np.arange(n) % 9}
    columns |= {key: np.resize(values, n) for key, values in ({name: cells} | more_columns).items()}
    return pd.DataFrame(columns).to_csv(index=False, sep=sep)


SAVED = {
    "clean": (CLEAN, {}),
    "byte-order mark": ("\ufeff" + CLEAN, {}),
    "semicolons, quotes, mark": ("\ufeff" + PENGUINS.to_csv(index=False, sep=";", quoting=1), {}),
    "tabs": (PENGUINS.to_csv(index=False, sep="\t"), {}),
    "bars": (PENGUINS.to_csv(index=False, sep="|"), {}),
    "declared separator": (CLEAN.replace(",", "::"), {"sep": "::"}),
    "spaces": (CLEAN.replace(",", " , "), {}),
    "blank rows": (CLEAN.replace("\n", "\r\n\r\n,,,,,,,\r\n"), {}),
    "carriage returns": (CLEAN.replace("\n", "\r"), {}),
    "trailing separators": (CLEAN.replace("\n", ",\n"), {}),
    "trailing separators below the header": (
        CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
        {},
    ),
    "saved index": (PENGUINS.to_csv(), {}),
    "question marks": (PENGUINS.to_csv(index=False, na_rep="?"), {}),
    "formula errors": (PENGUINS.to_csv(index=False, na_rep="#DIV/0!"), {}),
    "declared marker": (PENGUINS.to_csv(index=False, na_rep="-999"), {"gaps": [-999]}),
    "header again, total": (CLEAN + CLEAN.splitlines()[0] + "\nTotal,,1,2,3,4,,\n", {}),
    "decimal commas": (PENGUINS.to_csv(index=False, sep=";", decimal=","), {}),
    "quoted decimal commas": (PENGUINS.to_csv(index=False, decimal=","), {}),
    "declared decimal commas": (
        PENGUINS.to_csv(index=False, sep=";", decimal=","),
        {"decimal": ","},
    ),
    "declared title": ("Penguins of 2009\n" + CLEAN, {"skiprows": 1}),
    "title with another separator": (
        "Species, 2009\n" + PENGUINS.to_csv(index=False, sep=";"),
        {},
    ),
    "upper case label": (CLEAN.replace("species", "SPECIES"), {}),
    "sep= line": ("sep=;\n" + PENGUINS.to_csv(index=False, sep=";"), {}),
    **{
        f"title {title!r}": (f"{title}\n{CLEAN}", {})
        for title in ["Penguins; 2009", "A,,,,,,,\n,,,,,,,", "", "Species,,,", "Label,species"]
    },
}


@pytest.mark.parametrize("variant", SAVED)
def test_every_way_of_saving_gives_the_same_table(variant):
    text, options = SAVED[variant]
    X, y, _ = read_text(text, **options)
    expected = PENGUINS.astype({"island": "category", "sex": "category", "year": float})
    assert y.tolist() == expected.pop("species").tolist()
    pd.testing.assert_frame_equal(X.reset_index(drop=True), expected, check_column_type=False)


@settings(max_examples=100, deadline=None)
@given(
    seed=st.integers(0, 10**6),
    row_count=st.sampled_from([16, 230]),
    sep=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    thousands=st.sampled_from(["", "other mark", "\u202f", "'"]),
    formats=st.lists(
        st.tuples(st.integers(0, 3), st.sampled_from(["{}", "${}", "{} €", "{}%", "{} kg"])),
        min_size=1,
        max_size=3,
    ),
    marker=st.sampled_from(["", "?", "#N/A"]),
    title=st.sampled_from(["", "Survey, 2024\n\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_random_tables_are_read_back(
    seed, row_count, sep, decimal, thousands, formats, marker, title, quoting, encoding
):
    assume(decimal == "." or (3, "${}") not in formats)  # by rule, $1,234 is above a thousand
    rng = np.random.default_rng(seed)
    thousands = ".,".replace(decimal, "") if thousands == "other mark" else thousands
    marks = str.maketrans({".": decimal, ",": thousands})
    towns = np.resize(["Zürich, CH", 'the "Hill"', "3+", "a;b"], row_count)
    cells, expected = {"town, or; area": towns}, {}
    for j, (digits, template) in enumerate(formats):
        values = rng.choice([-1, 1, 1], row_count) * 10 ** rng.uniform(
            0, rng.integers(1, 7), row_count
        )
        values = np.where(rng.random(row_count) < 0.1, np.nan, values.round(digits))
        texts = [template.format(f"{value:,.{digits}f}".translate(marks)) for value in values]
        cells[f"x{j}"], expected[f"x{j}"] = np.where(np.isnan(values), marker, texts), values
    table = pd.DataFrame(cells)
    table.insert(seed % len(cells), "Y", np.resize(["y", "n"], row_count))
    data = (title + table.to_csv(index=False, sep=sep, quoting=quoting)).encode(encoding)
    options = {"encoding": encoding} if encoding == "utf-16" else {}
    try:
        X, y, _ = read_table(BytesIO(data), "y", **options)
    except ValueError as error:
        assert "reads two ways" in str(error)
        assert {digits for digits, _ in formats} <= {0, 3}
        X, y, _ = read_table(BytesIO(data), "y", decimal=decimal, **options)
    assert y.tolist() == table["Y"].tolist()
    assert X.pop("town, or; area").tolist() == towns.tolist()
    np.testing.assert_allclose(X, pd.DataFrame(expected), rtol=1e-15)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("39.1", "39,1"), "Line 2 is longer than the header. Quote cells with ','"),
        (CLEAN + "Adelie,Dream,39,1,18,190,3000,male,2009\n", "Line 346 is longer"),
        (CLEAN.replace("\nGentoo", '\n"Gentoo', 1), "opens in line 154 is not closed"),
        ("", "empty"),
        (CLEAN.replace(",", " "), "no separator.*sep="),
        (CLEAN + 'Adelie,Dream,3",9",18,190,3000,male,2009\n', "Line 346 is longer"),
        (make_csv("950", "1.200", z=["2.5 stars", "good", "bad"]), "two ways.*'1.200'"),
        (CLEAN.replace("species", "kind"), "No column is named 'species'.*'kind'"),
        ("Title\n" + CLEAN.replace("species", "specie"), "Did you mean 'specie'"),
        (CLEAN.replace("sex", "island"), "Two columns are named 'island'"),
        (CLEAN.splitlines()[0], "two or more classes"),
        (make_csv(1, 2, n=12), "at least 7 rows"),
        (make_csv(1, 2, labels=np.arange(200) / 8, n=200), "200 different numbers.*KNNRegressor"),
        (
            "species,id\n" + "".join(f"{'ab'[i % 2]},{i}\n" for i in range(14)),
            "(?s)No column is left.*'id'",
        ),
        (make_csv("950", "1.200"), "two ways.*row 3 has '1.200'"),
        (make_csv("1.200", "12.500", sep=";"), "row 2 has '1.200'.*decimal="),
        (make_csv("1,200 €", "85 €"), "row 2 has '1,200 €'.*decimal="),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_text(text)


def test_a_notebook_shows_a_refusal_as_its_message(tmp_path):
    for file in StringIO(CLEAN), tmp_path / "absent.csv":
        with pytest.raises((ValueError, FileNotFoundError)) as raised:
            read_table(file, "kind")
        error = pickle.loads(pickle.dumps(raised.value))
        assert error._render_traceback_() == [f"{raised.typename}: {error}"]


def test_another_encoding_must_be_named():
    data = make_csv("é", "a").encode("cp1252")
    with pytest.raises(ValueError, match=r"not utf-8.*encoding="):
        read_table(BytesIO(data), "species")
    assert read_table(BytesIO(data), "species", encoding="cp1252").X["x"].iloc[0] == "é"


def test_a_file_over_the_limit_is_refused_without_reading_it_all(monkeypatch, tmp_path):
    monkeypatch.setattr("knnb.datasets.table.MAX_BYTES", 1000)
    (path := tmp_path / "large.csv").write_text(CLEAN)
    for file in path, (stream := StringIO(CLEAN)):
        with pytest.raises(ValueError, match="limit"):
            read_table(file, "species")
    assert stream.tell() == 1000


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,200.00", "$8.25", "-$3.00", "($4.50)", "7"], [1200, 8.25, -3, -4.5, 7]),
        (["3.5%", "40%"], [3.5, 40]),
        (["1.200,5 €", "−3 €"], [1200.5, -3]),
        (["12 km/h", "1e3 km/h"], [12, 1000]),
        (["21.5 °C", ".5 °C"], [21.5, 0.5]),
        (["USD 12", "USD 1,20,000"], [12, 120000]),
        (["$1,200", "$950"], [1200, 950]),
        (["1,200", "1,000,000"], [1200, 1e6]),
    ],
)
def test_a_shared_sign_or_unit_is_removed_with_a_note(cells, expected):
    X, _, notes = read_text(make_csv(*cells))
    assert X["x"].tolist()[: len(cells)] == expected
    assert notes[-1] in [
        f"Column 'x': read as numbers, so {cell!r} is {number:.15g}."
        for cell, number in zip(cells, expected, strict=True)
    ]


@pytest.mark.parametrize(("other", "expected"), [("3,5", 1200), ("3.5", 1.2), ("0.125 m", 1.2)])
@pytest.mark.parametrize("plain_count", [1, 250])
def test_one_column_decides_the_marks_of_another(other, expected, plain_count):
    text = make_csv(*["85"] * plain_count, "1.200", sep=";", n=260, z=[other])
    assert read_text(text).X["x"].iloc[plain_count] == expected


def test_declared_marks_decide():
    text = make_csv("1.200", "85", sep=";")
    for options, expected in (
        ({"decimal": "."}, 1.2),
        ({"decimal": ","}, 1200),
        ({"thousands": "."}, 1200),
    ):
        assert read_text(text, **options).X["x"].iloc[0] == expected
    assert read_text(make_csv("$1,250", "$2"), decimal=",").X["x"].iloc[0] == 1.25


@pytest.mark.parametrize("stray", ["39..1", "about 40", "3,5", "<5", "12 kg", "inf", "1e999"])
@pytest.mark.parametrize("value_count", [4, 100])
@pytest.mark.parametrize("index", [3, 250])
def test_one_error_lists_every_stray_cell(stray, value_count, index):
    x = [f"{i % value_count}.5" for i in range(300)]
    z, x[index] = ["oops", *x[1:-1], "4x"], stray
    with pytest.raises(ValueError, match="looks like numbers") as raised:
        read_text(text := make_csv(*x, n=300, z=z))
    first, second, _ = str(raised.value).splitlines()
    assert first == f"Column 'x' looks like numbers, but row {index + 2} has {stray!r}."
    assert second == "Column 'z' looks like numbers, but row 2 has 'oops', row 301 has '4x'."
    X = read_text(text, gaps=["oops", "4x"], categories="X").X
    assert X["z"].isna().sum() == 2
    assert X["x"].tolist() == x


def test_two_strays_in_a_small_table_are_an_error():
    with pytest.raises(ValueError, match=r"row 2 has 'oops', row 3 has '1\.\.2'"):
        read_text(make_csv("oops", "1..2", *np.arange(14) * 1.5, n=16))


def test_a_common_word_does_not_hide_a_column_of_numbers():
    cells = [str(i) if i % 2 else "unknown" for i in range(200)]
    with pytest.raises(ValueError, match=r"row 2 has 'unknown'.*80 more"):
        read_text(make_csv(*cells, n=200))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["0", "1", "2", "3+"]),
        ("x", ["2", "3", "4", "5more"]),
        ("x", ["1 - Never", "2 - Rarely"]),
        ("x", ["Under 18", "18 to 24"]),
        ("x", ["<0", "0<=X<200", ">=200", "no checking"]),
        ("x", ["1st", "2nd", "crew"]),
        ("x", ["0-2", "3-May", "6-Aug"]),
        ("x", ["01067", "79098"]),
        ("Has ID", ["yes", "no"]),
        ("store_id", ["1", "2", "3"]),
        ("Height, cm", ["short", "tall"]),
        ("Height\n(cm)", ["short", "tall"]),
    ],
)
@pytest.mark.parametrize("sep", ",;")
def test_a_few_repeated_values_are_categories(name, cells, sep):
    X, _, notes = read_text(make_csv(*cells, name=name, sep=sep))
    assert X[name.replace("\n", " ")].cat.categories.tolist() == sorted(cells)
    assert not notes


@pytest.mark.parametrize("sep", ",;\t|")
@pytest.mark.parametrize("name", ["sex (0=M; 1=F)", "a|b", "Height, cm", "it's 'a', 'b'"])
def test_a_name_may_hold_another_separator(name, sep):
    assert list(read_text(make_csv(0, 1, name=name, sep=sep)).X) == ["size", name]


def test_an_open_quote_in_a_long_file_is_reported_with_its_line():
    with pytest.raises(ValueError, match="opens in line 3 is not closed"):
        read_text('species,x\nbee,1\nbee,"2\n' + "wasp,3\n" * 140_000)


def test_a_leading_zero_below_the_sampled_rows_makes_codes():
    X = read_text(make_csv(*["79098"] * 250, *["01067"] * 10, n=260)).X
    assert X["x"].cat.categories.tolist() == ["01067", "79098"]


def test_none_and_na_are_names_among_words_and_missing_among_numbers():
    X, y, notes = read_text(make_csv("1.5", "NA", "None", "2", labels=["None", "NA"]))
    assert y.value_counts().to_dict() == {"None": 14, "NA": 14}
    assert X["x"].isna().sum() == 14
    assert notes[0] == "Column 'species': kept ['NA', 'None'], which may need respelling or gaps=."
    assert notes[-1] == "Read as missing values: ['NA', 'None']."
    _, y, notes = read_text(make_csv(1, 2, labels=["0", "1", "1.0", "NA"]))
    assert y.tolist() == ["0"] * 7 + ["1"] * 14
    assert "'1.0': '1'" in notes[0]


def test_accents_are_normalized_and_letter_case_is_not():
    X, _, (note,) = read_text(make_csv("\u00e9", "e\u0301", "Aa", "aa", "ａａ"))
    assert X["x"].nunique() == 4
    assert "kept ['Aa', 'aa', 'ａａ']" in note


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("x", [""], "empty"),
        ("x", ["same"], "one value"),
        ("x", range(1, 101), "row number"),
        ("x", [*range(560, 510, -1), *range(455, 505)], "row number"),
        *[(name, range(100, 900, 7), "ID") for name in ["PatientId", "Member No.", "order #"]],
        ("x", [f"note {i}" for i in range(100)], "free text"),
        (
            "surname",
            [first + rest for first in "BCDFGHKLMNPRSTVWZ" for rest in ("arn", "olt")],
            "names",
        ),
        (
            "ticket",
            [f"{'' if i % 4 else 'PC '}{17000 + 37 * i}" for i in range(100)],
            "identifiers",
        ),
        *[
            ("x", [template.format(day) for day in range(10, 30)], "dates")
            for template in ["2024-01-{}", "{}.1.2024", "6/{}/24", "{} Mar 2024", "May {}", "9:{}"]
        ],
    ],
)
def test_a_column_that_cannot_help_is_left_out_with_a_note(name, cells, reason):
    X, _, (note,) = read_text(make_csv(*cells, name=name, n=100))
    assert list(X) == ["size"]
    assert repr(name) in note
    assert reason in note


@pytest.mark.parametrize(
    ("name", "cells"),
    [("Room number", [1, 2, 3]), ("price", np.arange(28) * 37 % 101), ("x", [0, 0.5, 1000])],
)
def test_a_measurement_is_not_taken_for_an_id_or_a_code(name, cells):
    X, _, notes = read_text(make_csv(*cells, name=name))
    assert X[name].tolist() == np.resize(cells, 28).tolist()
    assert not notes


def test_a_column_that_the_file_is_sorted_by_is_kept_with_a_note():
    X, _, (note,) = read_text(make_csv(*range(100, 900, 7)))
    assert "x" in X
    assert "drop=['x']" in note


@pytest.mark.parametrize("index", [3, 250])
@pytest.mark.parametrize(
    ("cell", "gaps", "reported"),
    [
        ("-999", ["-999"], "-999"),
        ("-999.000", [-999], "-999"),
        ("Refused", "refused", "Refused"),
        *[(marker, [], marker) for marker in ["?", "NA", "NaN", "-", ".", "#DIV/0!"]],
    ],
)
def test_a_missing_value_marker_is_reported_at_any_row(cell, gaps, reported, index):
    cells = [f"{i % 40}.5" for i in range(300)]
    cells[index] = cell
    X, _, notes = read_text(make_csv(*cells, n=300), gaps=gaps)
    assert np.flatnonzero(X["x"].isna()).tolist() == [index]
    assert repr(reported) in " ".join(notes)
    assert not read_text(make_csv("1.5", "2"), gaps=gaps).notes


def test_rows_that_are_left_out_are_counted_and_the_rest_keep_their_numbers():
    header, *rows = make_csv(3, 5).splitlines()
    X, y, notes = read_text("\n".join(["Title", header, ",1,1", "", "ant,1,1", *rows, "bee,1"]))
    assert X.index.tolist() == y.index.tolist() == list(range(6, 35))
    assert notes == [
        "Short rows: filled with missing values, the first in line 34.",
        "Left out rows with no label: 1.",
        "Left out classes of fewer than 7 rows: {'ant': 1}.",
    ]


@pytest.mark.parametrize("last_line", [5, 14])
def test_stray_quotes_are_reported_with_their_lines(last_line):
    lines = make_csv("ok", "fine", n=40).splitlines()
    lines[3], lines[last_line - 1] = 'bee,2,"big', 'bee,2,small"'
    assert read_text("\n".join(lines)).notes[0] == (
        f"Lines 4 to {last_line}: one row, because a quote opens in line 4."
    )
    assert not read_text(make_csv("two\nlines", "ok")).notes


SALES = make_csv(
    "Harbor", "Hill", price=["$350,000", "$99.50"], mass=["3 kg", "4 kg"], doors=["2", "4", "5+"]
)
TYPED = {"size": 3, "x": "Harbor", "price": 350000, "mass": 3.0, "doors": "2"}


@pytest.mark.parametrize(
    "change",
    [
        {"x": " harbor"},
        {"price": "$350,000"},
        {"price": "350000"},
        {"mass": "3 kg"},
        {"doors": 2},
        {"doors": 2.0},
        {"SIZE": "$3"},
        {"species": "bee"},
    ],
)
def test_a_typed_row_is_read_like_the_file(change):
    X = read_text(SALES).X
    expected = X.iloc[[12]].reset_index(drop=True)
    pd.testing.assert_frame_equal(
        read_row(TYPED | change, X[3:]), expected, check_column_type=False
    )


@pytest.mark.parametrize("marker", [None, np.nan, pd.NA, "", "?", "-9"])
def test_a_typed_row_may_have_missing_values(marker):
    assert (
        read_row(dict.fromkeys(TYPED, marker), read_text(SALES, gaps="-9").X).isna().all(axis=None)
    )


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (TYPED | {"x": "Harbour"}, "category of 'x'.*Did you mean 'Harbor'"),
        (TYPED | {"mass": "3 lb"}, "'3 lb' for 'mass' is not a number"),
        (TYPED | {"price": "€5"}, "'price' is not a number"),
        (TYPED | {"size": np.inf}, "'size' is not a number"),
        (TYPED | {"prize": 1}, "Did you mean 'price'"),
        ({"size": 1}, r"no value for \['x', 'price'"),
    ],
)
def test_a_typed_row_is_refused_with_the_cause(values, cause):
    with pytest.raises(ValueError, match=cause):
        read_row(values, read_text(SALES).X)


def test_a_typed_row_follows_the_decimal_mark_of_the_file():
    X = read_text(make_csv("1,5", "2", sep=";")).X
    assert read_row({"size": 1.2, "x": "1.200"}, X).iloc[0].tolist() == [1.2, 1200]
    with pytest.raises(ValueError, match="two ways"):
        read_row({"size": 1, "x": "1.200"}, read_text(make_csv(1, 2, sep=";")).X)


def make_awkward_csv():
    """Names that the models also use, and columns that some folds see only as missing."""
    table = pd.DataFrame({"species": ["None"] * 14 + ["NA"] * 14, "x": list("abcd") * 7})
    extra = {"prior": [1, 5] * 14, "x_a": [2, 7] * 14, "row": list("pq") * 14}
    rare = {"label": [3, 8] + [None] * 26, "a__b": ["u", "v"] + [None] * 26}
    return table.assign(**extra, **rare).to_csv(index=False)


TABLES = {
    "only categories": (load_votes().to_csv(index=False, sep=";"), "party"),
    "only numbers, numeric label": (PENGUINS.iloc[:, [2, 3, 7]].to_csv(), "year"),
    "labels with missing cells": (CLEAN, "sex"),
    "many uneven classes": (load_ames().head(400).to_csv(), "neighborhood"),
    "smallest": (make_csv("a", "b", n=14), "species"),
    "smallest of five classes": (make_csv(1, 4, labels=list("abcde"), n=35), "species"),
    "nothing to learn": ("species,x\n" + "a,u\na,v\nb,u\nb,v\n" * 5, "species"),
    "awkward": (make_awkward_csv(), "species"),
}


# scikit-learn 1.6 passes SciPy 1.16 an option that it has deprecated.
@pytest.mark.filterwarnings("error", "ignore:.*L-BFGS-B solver are deprecated")
@pytest.mark.parametrize("table", TABLES)
def test_the_lesson_runs_on_another_table(table, tmp_path):
    text, label = TABLES[table]
    (file := tmp_path / "mine.csv").write_text(text, encoding="utf-8-sig")
    source = "\n".join(
        cell.source
        for cell in jupytext.read(LESSON).cells
        if cell.cell_type == "code" and "remove-cell" not in cell.metadata.get("tags", [])
    )
    source = source[source.index("from importlib.resources") :]
    assert source.count(READ_CALL) == 1
    page = {}
    exec(source.replace(READ_CALL, f"read_table({str(file)!r}, label={label!r})"), page)

    assert page["y"].name == label
    assert page["scores"].notna().all().all()
    for name, terms in [("naive Bayes", "evidence"), ("logistic", "terms")]:
        expected = page["models"][name].predict_proba(page["row"])[0]
        np.testing.assert_allclose(softmax(page[terms].sum()), expected, atol=1e-9)
    assert page["y"][page["voters"]["row"]].tolist() == page["voters"]["label"].tolist()
    typed = page["new_row"]
    for model in page["models"].values():
        np.testing.assert_allclose(model.predict_proba(typed), model.predict_proba(page["row"]))
