"""The k-d tree (lesson 8) draws a box around each node's rows, and skips the distant boxes.

``tree.py`` builds and searches it. This file defines the gap to a box, and lists the nodes and the
steps of a search for the lesson's figures.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from knnb._validation.neighbors import MetricLike, check_metric_support
from knnb._validation.types import FloatArray, IntArray, RowLike, TableLike
from knnb.neighbors.indexes.tree import LEAF, Tree


class Cell(NamedTuple):
    """One node of a :class:`KDTree`."""

    node: int  #: Its number. The children of node i are 2i + 1 and 2i + 2.
    depth: int  #: 0 at the root.
    feature: int | None  #: The feature it splits on, or None in a leaf.
    split: float | None  #: A query goes right if its value is above this, and otherwise left.
    lower: FloatArray  #: The low corner of the region that the splits above leave to it.
    upper: FloatArray  #: The high corner of that region.
    box_lower: FloatArray  #: The low corner of the tightest box around its rows.
    box_upper: FloatArray  #: The high corner of that box.
    rows: IntArray  #: The indices of its training rows.


class Step(NamedTuple):
    """One step of :meth:`KDTree.trace`, with the state of the search after it."""

    #: "split": go down to the query's side. "visit": measure a leaf's rows. "backtrack": come
    #: back to a far side whose box is within the radius. "prune": skip one whose box is not.
    action: str
    cell: Cell  #: The node in question.
    gap: float  #: The distance from the query to the node's box.
    radius: float  #: The k-th smallest distance so far; ``inf`` until k rows are measured.
    best: IntArray  #: The indices of the nearest rows so far, nearest first; at most k.
    n_distances: int  #: The number of rows measured so far.


class KDTree(Tree):
    """Search by halving the rows again and again, at the median of the widest feature.

    Args:
        X: The training rows, (n, d). The tree keeps a copy.
        leaf_size: The most rows a leaf may hold.
        metric: "euclidean", "manhattan", "chebyshev" or "minkowski".
        p: The power of "minkowski".
        leaf_only: Search only the query's own leaf: quick, but it can miss neighbors.

    >>> X = [[2, 3], [5, 4], [9, 6], [4, 7], [8, 1], [7, 2]]
    >>> tree = KDTree(X, leaf_size=3)
    >>> tree.cells()[0].split
    6.0
    >>> tree.query([[6.5, 4]], k=1)
    (array([[1.5]]), array([[1]]))
    >>> [(step.action, step.n_distances) for step in tree.trace([6.5, 4])]
    [('split', 0), ('visit', 3), ('backtrack', 3), ('visit', 6)]
    >>> KDTree(X, leaf_size=3, leaf_only=True).query([[6.5, 4]], k=1)
    (array([[2.06155281]]), array([[5]]))
    >>> tree.count_distances([[6.5, 4], [9, 1]], k=1)
    array([6, 3])
    """

    def __init__(
        self,
        X: TableLike,
        leaf_size: int = 30,
        metric: MetricLike = "euclidean",
        *,
        p: float = 2,
        leaf_only: bool = False,
    ) -> None:
        super().__init__(X, metric, p)
        check_metric_support("KDTree", metric, ["minkowski"])
        self.leaf_size, self.leaf_only = leaf_size, bool(leaf_only)
        self._build_index()

    def _compute_gaps(self, Z: FloatArray, node: int) -> FloatArray:
        closest_points = Z.clip(self._lower[node], self._upper[node])
        return self.metric.formula(closest_points, Z)

    def cells(self, lower: ArrayLike | None = None, upper: ArrayLike | None = None) -> list[Cell]:
        """List the nodes level by level, for drawing.

        ``lower`` and ``upper`` are the corners of the root's region, such as a figure's limits.
        By default they are the corners of the box around all the rows.
        """
        low = np.array(self._lower[0] if lower is None else lower, dtype=float)
        high = np.array(self._upper[0] if upper is None else upper, dtype=float)
        regions, cells = [(0, 0, low, high)], []
        for node, depth, low, high in regions:  # the loop appends to the list
            box = self._lower[node].copy(), self._upper[node].copy()
            cell = Cell(node, depth, None, None, low, high, *box, np.sort(self.rows(node)))
            if (j := int(self._features[node])) != LEAF:
                split, is_split_axis = float(self._splits[node]), np.arange(len(low)) == j
                cell = cell._replace(feature=j, split=split)
                regions.append((2 * node + 1, depth + 1, low, np.where(is_split_axis, split, high)))
                regions.append((2 * node + 2, depth + 1, np.where(is_split_axis, split, low), high))
            cells.append(cell)
        return cells

    def trace(
        self, z: RowLike, k: int = 1, lower: ArrayLike | None = None, upper: ArrayLike | None = None
    ) -> list[Step]:
        """Search for one query z, and list each :class:`Step` of the search.

        ``lower`` and ``upper`` are passed to :meth:`cells`.
        """
        Z, best = self._check_single_query(z, k), np.full((1, k), np.inf)
        cells = {cell.node: cell for cell in self.cells(lower, upper)}
        step, steps = Step("split", cells[0], 0, np.inf, np.arange(0), 0), []
        for node, gaps, queries, distances in self._visit_node(0, Z, np.arange(1), best):
            step = step._replace(cell=cells[node], gap=float(gaps[0]))
            if queries.size and step.action != "split":
                steps.append(step._replace(action="backtrack"))
            if distances is None:
                step = step._replace(action="split" if queries.size else "prune")
            else:
                rows = np.union1d(step.best, step.cell.rows)
                nearest = rows[np.argsort(self.metric.formula(self.X[rows], Z), kind="stable")[:k]]
                count = step.n_distances + distances.size
                step = Step("visit", step.cell, step.gap, float(best[0, -1]), nearest, count)
            steps.append(step)
        return steps
