"""The precomputed data and input validation of drag_query and flip_labels."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.path import Path

from knnb import KNNClassifier
from knnb.datasets import load_penguins
from knnb.viz import drag_query, flip_labels
from knnb.viz.lattice import Lattice
from knnb.viz.markup import format_polyline
from knnb.viz.plane import Plane
from knnb.viz.voronoi import voronoi
from tools.book.prerender import inline_script

X = [[0, 0], [1, 0], [0, 1], [4, 4]]
Y = ["bee", "wasp", "wasp", "bee"]
# Integers, so that equal distances, collinear points and shared corners are all common.
ROW = st.tuples(st.integers(0, 6), st.integers(0, 4), st.integers(0, 2))
DISTINCT = st.lists(ROW, min_size=2, max_size=20, unique_by=lambda row: row[:2]).map(np.array)


@settings(max_examples=8)
@given(DISTINCT)
def test_the_lattice_holds_knnbs_voters_votes_and_winners(rows):
    rows = np.vstack([rows, rows[:2]])  # repeated rows tie wherever the query is
    plane, ks = Plane(rows[:, :2], rows[:, 2], None, max_row_count=30), [1, 2, 4]
    lattice = Lattice(plane, ks, plane.X[0])
    assert lattice.queries[lattice.start_index].tolist() == plane.X[0].tolist()
    for k_index, k in enumerate(ks):
        model = KNNClassifier(k).fit(plane.X, plane.y)
        assert (lattice.winners[k_index] == model.predict(lattice.queries)).all()
        for query_index in (lattice.start_index, 1234, 7000):
            voters = model.explain(lattice.queries[query_index])
            full_voters = voters.row[np.isclose(voters.vote, 1 / k)]
            assert set(np.flatnonzero(lattice.vote_counts[query_index] >= 3 - k_index)) == set(
                voters.row
            )
            assert set(np.flatnonzero(lattice.full_vote_counts[query_index] >= 3 - k_index)) == set(
                full_voters
            )


@given(DISTINCT)
def test_cells_match_nearest_neighbors_and_redundant_points_are_removable(rows):
    points, labels = rows[:, :2], rows[:, 2]
    diagram = voronoi(points, (-1, -1), (7, 5))
    Z = np.random.default_rng(0).uniform((-1, -1), (7, 5), (300, 2))
    model = KNNClassifier(1).fit(points, labels)
    nearest = model.kneighbors(Z, return_distance=False)[:, 0]
    for i, corners in enumerate(diagram.cells):
        assert (Path(corners).contains_points(Z) == (nearest == i)).all()
    for pair, ends in zip(diagram.pairs, diagram.edges, strict=True):
        distances = np.hypot(*(points - ends.mean(axis=0)).T)
        assert np.flatnonzero(distances < distances.min() + 1e-9).tolist() == pair.tolist()
    boundary_pairs = diagram.pairs[labels[diagram.pairs[:, 0]] != labels[diagram.pairs[:, 1]]]
    keep = np.unique(boundary_pairs) if len(boundary_pairs) else [0]
    assert (KNNClassifier(1).fit(points[keep], labels[keep]).predict(Z) == model.predict(Z)).all()


@pytest.mark.parametrize(
    ("k", "start", "caption"),
    [
        (1, (0.1, 0), "With k = 1, the query takes the label of its nearest neighbor: bee."),
        (2, (0.9, 0), "With k = 2, wasp and bee tie at 1 each, and the tie-break picks wasp."),
        (1, (0.5, 0.5), "wasp wins with 0.67 of the 1 votes (equally distant points share a vote)"),
    ],
)
def test_the_caption_states_the_result(k, start, caption):
    assert caption in drag_query(X, Y, k=k, ks=[1, 2], start=start).markup


def test_units_offsets_and_containers_do_not_change_the_markup():
    transformed = pd.DataFrame(np.array(X) * 1024 + 1.7e9, index=[9, 7, 5, 3])
    assert inline_script(flip_labels(transformed, pd.Series(Y, dtype="category"))) == inline_script(
        flip_labels(X, Y)
    )
    z = np.array([0.3, 0.17])  # off the diagonal, whose exact ties the offset would round away
    actual = drag_query(transformed, Y, start=z * 1024 + 1.7e9).data
    expected = drag_query(X, Y, start=z).data
    assert all(
        actual[key] == expected[key]
        for key in ("pixels", "start", "voteCounts", "outcomeIndices", "outcomes")
    )


def test_the_books_explorer_is_small():
    penguins = load_penguins().dropna(subset="bill_length_mm").iloc[::5]
    explorer = drag_query(penguins[["flipper_length_mm", "bill_length_mm"]], penguins.species)
    assert "flipper_length_mm" in explorer.markup
    assert len(gzip.compress(inline_script(explorer).encode())) < 60_000


@pytest.mark.parametrize("factory", [drag_query, flip_labels])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.ones((4, 3)), Y), "shape .4, 3.*2 columns"),
        (([1, 2, 3, 4], Y), "2 columns"),
        ((np.ones((10**6, 2)), Y), "X has 1,000,000"),
        (([*X[:3], [np.nan, 1]], Y), "NaN.*row 3"),
        (([*X[:3], ["3,5", 1]], Y), "'3,5'"),
        ((np.ones((4, 2)), Y), "Every row of X is"),
        ((X, Y[:3]), "one y for each row"),
        ((X, [*Y[:3], None]), "missing"),
        ((np.arange(12).reshape(6, 2), range(6)), "6 classes"),
        ((X, Y, ["one name"]), "Give one for each of .'bee', 'wasp'."),
    ],
)
def test_bad_data_is_rejected(factory, arguments, message):
    with pytest.raises(ValueError, match=message):
        factory(*arguments)


@pytest.mark.parametrize(
    ("factory", "options", "message"),
    [
        (drag_query, {"k": 5}, "only 4 rows"),
        (drag_query, {"k": 0}, "k must be a whole number"),
        (drag_query, {"k": 2, "ks": [1, 3]}, "cannot start at 2"),
        (drag_query, {"ks": 3}, "Give a list"),
        (drag_query, {"ks": [1, 2.5]}, "got 2.5"),
        (drag_query, {"ks": range(1, 20)}, "Give 2 to 15"),
        (drag_query, {"start": (1, np.inf)}, "two finite numbers"),
        (drag_query, {"features": "xy"}, "two names"),
        (flip_labels, {"start": 5}, "only 4 rows"),
        (flip_labels, {"start": 1}, "at least 2"),
        (flip_labels, {"y": [0, 0, 0, 0]}, "second class"),
        (flip_labels, {"X": [*X[:3], X[1]]}, "Rows 1 and 3"),
    ],
)
def test_bad_options_are_rejected(factory, options, message):
    with pytest.raises(ValueError, match=message):
        factory(**{"X": X, "y": Y, **options})


def test_a_plane_has_one_scale_for_both_axes():
    plane = Plane([[0, 0], [2, 1]], ["wasp", "bee"], None, max_row_count=10)
    assert (plane.names, plane.y.tolist()) == (["bee", "wasp"], [1, 0])
    assert plane.pixels.round().tolist() == [[26, 259], [454, 45]]


def test_a_polyline_is_a_relative_path():
    assert format_polyline(np.array([[1, 2], [4, 2], [4, 0.5]])) == "m1 2 3 0 0-1.5"
