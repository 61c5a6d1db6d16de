"""Voronoi cells whose labels the reader flips. assets/flip.js redraws them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from knnb._validation.parameters import check_number
from knnb.viz.controls import Slider
from knnb.viz.markup import format_point, format_polyline
from knnb.viz.plane import HEIGHT, WIDTH, Plane
from knnb.viz.scripted import ScriptedExplorer
from knnb.viz.style import COLORS, SHAPES
from knnb.viz.voronoi import voronoi

MAX_ROW_COUNT = 80
CAPTIONS = {
    "oneClass": "All {points} points have one label, so there is no boundary, "
    "and one point would do.",
    "two": "Two points share one edge, halfway between them, and it is the whole boundary.",
    "mixed": "The boundary takes {boundary} of the {edges} edges between these {points} cells, "
    "and {redundant} of the points could go without moving it.",
}


def flip_labels(
    X: ArrayLike, y: ArrayLike, names: Sequence[str] | None = None, *, start: int | None = None
) -> ScriptedExplorer:
    """Make a figure of Voronoi cells and the 1-NN boundary, in which a click flips a label.

    A slider adds the rows one at a time, in the order given. A point is drawn hollow if none of
    its edges in the picture is on the boundary: all such points can go, and the picture's
    predictions stay the same. With more than two classes, each click moves on to the next class.

    Args:
        X: From 3 to 80 different rows of two columns, drawn to one scale as in :func:`drag_query`.
        y: Their labels, of 2 to 5 classes.
        names: What to call each class, in the order of the sorted labels.
        start: How many rows to show at first. By default, all of them.

    >>> explorer = flip_labels([[0, 0], [1, 0], [2, 0]], ["bee", "bee", "wasp"])
    >>> "The boundary takes 1 of the 2 edges" in explorer.markup
    True
    """
    plane = Plane(X, y, names, max_row_count=MAX_ROW_COUNT)
    pixels, n = plane.pixels, len(plane.X)
    start = n if start is None else start
    _validate_plane(plane, start)

    # A new point changes only the cells around it, so each path is stored once and referred to.
    paths: dict[str, int] = {}

    def intern_path(path: str) -> int:
        return paths.setdefault(path, len(paths))

    steps = []  # for each number of points: each cell's path, and each edge's two points and path
    for point_count in range(2, n + 1):
        diagram = voronoi(pixels[:point_count], (0, 0), (WIDTH, HEIGHT))
        lines = [f"M{'L'.join(sorted(map(format_point, ends)))}" for ends in diagram.edges]
        sides = zip(diagram.pairs.tolist(), lines, strict=True)
        cells = [intern_path(f"{format_polyline(corners)}z") for corners in diagram.cells]
        steps.append((cells, sorted([i, j, intern_path(line)] for (i, j), line in sides)))
    data = {
        "pixels": pixels.round(1).tolist(),
        "labels": plane.y.tolist(),
        "names": plane.names,
        "colors": COLORS,
        "shapes": SHAPES,
        "paths": list(paths),
        "steps": steps,
        "captions": CAPTIONS,
    }
    slider, edges = Slider("Points", range(2, n + 1), start=start), steps[start - 2][1]
    boundary = [(i, j, path) for i, j, path in edges if plane.y[i] != plane.y[j]]
    needed = {i for edge in boundary for i in edge[:2]} or {0}
    caption = CAPTIONS["oneClass" if not boundary else "two" if start == 2 else "mixed"].format(
        points=start, boundary=len(boundary), edges=len(edges), redundant=start - len(needed)
    )
    return ScriptedExplorer("flip", caption, data, slider=slider, boundary=boundary, needed=needed)


def _validate_plane(plane: Plane, start: int) -> None:
    n = len(plane.X)
    if n < 3:
        raise ValueError(f"X has {n} rows, which leaves none to add. Pass 3 or more.")
    if len(plane.names) < 2:
        raise ValueError(f"Every label is {plane.names[0]!r}. Flipping needs a second class.")
    check_number("start", start, 2, integer=True)
    if start > n:
        raise ValueError(f"start is {start}, but X has only {n} rows. Use at most {n}.")
    if len(coincident := np.argwhere(np.triu(cdist(plane.pixels, plane.pixels) < 0.01, 1))):
        problem = f"Rows {coincident[0, 0]} and {coincident[0, 1]} of X fall on the same pixel."
        raise ValueError(f"{problem} Drop one, or standardize the columns if their units differ.")
