"""Drag a query among labeled points and watch its neighbors vote. assets/drag.js moves it."""

import base64
import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from knnb._validation import arrays, parameters
from knnb.viz.controls import Slider
from knnb.viz.lattice import COLUMN_COUNT, ROW_COUNT, STEP, Lattice
from knnb.viz.plane import HEIGHT, WIDTH, Plane
from knnb.viz.scripted import ScriptedExplorer

MAX_ROW_COUNT = 150
MAX_K_COUNT = 15  # two counts of ks are packed into one byte


def drag_query(
    X: ArrayLike,
    y: ArrayLike,
    names: Sequence[str] | None = None,
    *,
    k: int | None = None,
    ks: Iterable[int] | None = None,
    start: Sequence[float] | None = None,
    features: Sequence[str] | None = None,
) -> ScriptedExplorer:
    """Make a figure in which the reader drags a query, and its k nearest rows vote.

    Args:
        X: From 2 to 150 rows of two columns. Both axes are drawn to one scale, which is how the
            model sees them, so standardize columns that have different units.
        y: Their labels, of at most 5 classes.
        names: What to call each class, in the order of the sorted labels.
        k: Where the slider starts. By default, at its third value.
        ks: From 2 to 15 values for the slider. By default, the odd numbers up to 15.
        start: The query's two initial coordinates. By default, the mean of the rows.
        features: Names for the two axes. By default, a DataFrame's column names.

    >>> X, y = [[0, 0], [1, 0], [0, 1], [4, 4]], ["bee", "wasp", "wasp", "bee"]
    >>> explorer = drag_query(X, y, k=3, start=(0.1, 0.2))
    >>> "wasp wins with 2 of the 3 votes" in explorer.markup
    True
    """
    plane = Plane(X, y, names, max_row_count=MAX_ROW_COUNT)
    slider = _make_slider(k, ks, len(plane.X))
    features = getattr(X, "columns", None) if features is None else features
    if features is not None and (isinstance(features, str) or len(features) != 2):
        raise ValueError(f"features is {features!r}. Give two names, one for each column.")
    z = (plane.X / len(plane.X)).sum(axis=0) if start is None else np.asarray(start)
    if z.shape != (2,) or not np.isfinite(z := arrays.as_float_vector(z, "start")).all():
        raise ValueError(f"start is {start!r}. Give two finite numbers, such as (0.5, 2).")
    plane.fit_viewport(np.vstack([plane.X, z]))
    lattice = Lattice(plane, slider.values, z)

    results = np.dstack([lattice.winners, lattice.votes]).reshape(-1, 1 + len(plane.names))
    # Sorting rows as plain bytes is many times faster than np.unique(axis=0).
    as_bytes = results.view(f"V{results[0].nbytes}").ravel()
    _, first_indices, outcome_indices = np.unique(as_bytes, return_index=True, return_inverse=True)
    outcomes = [_make_outcome(int(row[0]), row[1:], plane.names) for row in results[first_indices]]
    decimals = int(np.clip(np.ceil(-np.log10(STEP * plane.units_per_pixel)), 0, 12))
    coordinates = [[f"{v:z.{decimals}f}" for v in axis] for axis in (lattice.x, lattice.y)]
    regions = [
        [lattice.trace_region(k_index, c) for c in range(len(plane.names))]
        for k_index in range(len(slider.values))
    ]
    data = {
        "lattice": [COLUMN_COUNT, ROW_COUNT, STEP],
        "start": lattice.start_index,
        "ks": slider.values,
        "pixels": plane.pixels.round(1).tolist(),
        "coordinates": coordinates,
        "voteCounts": _compress_array((lattice.vote_counts << 4 | lattice.full_vote_counts).T),
        "outcomeIndices": _compress_array(outcome_indices.astype("<u4")),
        "outcomes": outcomes,
        "regions": regions,
    }
    start_index = slider.start * len(lattice.queries) + lattice.start_index
    winner, votes, caption = outcomes[outcome_indices[start_index]]
    query, radius = lattice.start_pixel, lattice.start_radii[slider.start]
    values = {"plane": plane, "slider": slider, "features": features, "votes": votes}
    values |= {"query": query, "radius": radius, "weights": lattice.start_weights[slider.start]}
    hint = _position_hint(query, radius, plane.pixels)
    return ScriptedExplorer("drag", caption, data, winner=winner, hint=hint, **values)


def _make_slider(k: int | None, ks: Iterable[int] | None, n: int) -> Slider[int]:
    if k is not None:
        parameters.check_number("k", k, 1, integer=True)
    if ks is None:
        ks = {*range(1, min(n, 15) + 1, 1 + (n > 2)), k or 1}
    if not isinstance(ks, Iterable):
        raise ValueError(f"ks is {ks!r}. Give a list, such as [1, 3, 5], or use k={ks!r}.")
    values = list(ks)
    for value in values:
        parameters.check_number("Each of ks", value, 1, integer=True)
    values = sorted(set(values))
    if not 2 <= len(values) <= MAX_K_COUNT:
        raise ValueError(f"ks has {len(values)} different values. Give 2 to {MAX_K_COUNT}.")
    if values[-1] > n:
        raise ValueError(f"k cannot be {values[-1]}: X has only {n} rows. Use a smaller k.")
    return Slider("Neighbors, k", values, start=k or values[:3][-1])


def _make_outcome(winner: int, votes: np.ndarray, names: list[str]) -> tuple[int, list[str], str]:
    """Return the winning class, each class's formatted votes, and the caption."""
    k, name = round(votes.sum()), names[winner]
    counts = [f"{round(count, 2):g}" for count in votes]
    tied_names = [names[c] for c in np.flatnonzero(votes == votes[winner]) if c != winner]
    if tied_names:
        tied = " and ".join([name, *tied_names])
        text = f"{tied} tie at {counts[winner]} each, and the tie-break picks {name}"
    elif k == votes[winner] == 1:
        text = f"the query takes the label of its nearest neighbor: {name}"
    else:
        text = f"{name} wins with {counts[winner]} of the {k} votes"
    if (votes != votes.round()).any():
        text += " (equally distant points share a vote)"
    return winner, counts, f"With k = {k}, {text}."


def _compress_array(array: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(array.tobytes(), 9)).decode()


def _position_hint(query: np.ndarray, radius: float, pixels: np.ndarray) -> np.ndarray:
    """Return a position for the drag hint: near the query, where it overlaps the fewest points."""
    candidates = np.mgrid[60 : WIDTH - 59 : 6, 44 : HEIGHT - 39 : 6].reshape(2, -1).T
    overlap_counts = (abs(candidates[:, None] - pixels) < [60, 22]).all(axis=2).sum(axis=1)
    gap = np.hypot(*(abs(candidates - query) - [40, 0]).clip(min=0).T) - min(radius, 60) - 22
    costs = 100 * overlap_counts + abs(gap) + 1000 * (gap < 0) + abs(candidates - query)[:, 0] / 9
    return candidates[costs.argmin()]
