"""The ball tree (lesson 8) draws a ball around each node's rows, and skips the distant balls."""

import numpy as np

from knnb._validation.neighbors import MetricLike, MetricParams, check_metric_support
from knnb._validation.types import FloatArray, TableLike
from knnb.neighbors.indexes.tree import Tree

CONTINUOUS_METRICS = ("minkowski", "mahalanobis", "haversine")
OTHER_METRICS = ("hamming", "jaccard", "callable")


class BallTree(Tree):
    """Search a tree of nested balls, skipping each ball that is too far away.

    Args:
        X: The training rows, (n, d). The tree keeps a copy.
        leaf_size: The most rows a leaf may hold.
        metric: Any metric of :func:`pairwise_distances` but "cosine" and "nan_euclidean", which
            break the triangle inequality. A callable must obey it.
        p: The power of "minkowski".
        metric_params: The covariance for "mahalanobis", or a callable's keyword arguments.

    Attributes:
        centers: The center of each ball, (nodes, d). The children of node i are 2i + 1 and 2i + 2.
        radii: The radius of each ball, (nodes,); NaN for a number that no node has.

    >>> tree = BallTree([[2, 3], [5, 4], [9, 6], [4, 7], [8, 1], [7, 2]], leaf_size=3)
    >>> tree.query([[6.5, 4]], k=1)
    (array([[1.5]]), array([[1]]))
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
        metric_params: MetricParams = None,
    ) -> None:
        super().__init__(X, metric, p, metric_params)
        check_metric_support("BallTree", metric, CONTINUOUS_METRICS + OTHER_METRICS)
        self.leaf_size = leaf_size
        self._build_index()

    def _build_index(self) -> None:
        super()._build_index()
        self.centers, self.radii = np.zeros_like(self._lower), np.full(len(self._lower), np.nan)
        for node, rows in self._node_rows.items():
            x = self.X[rows]
            # Any point may be the center, but a mean of categories would match no row.
            is_continuous = self.metric.kind in CONTINUOUS_METRICS
            self.centers[node] = (x / len(x)).sum(axis=0) if is_continuous else x[0]
            self.radii[node] = self._measure_to_center(x, node).max()

    def _compute_gaps(self, Z: FloatArray, node: int) -> FloatArray:
        # The triangle inequality, with a margin for rounding:
        # dist(x, z) ≥ dist(center, z) − dist(center, x)
        to_center = np.minimum(self._measure_to_center(Z, node), 1e308)
        return to_center * (1 - 1e-7) - float(self.radii[node]) * (1 + 1e-7)

    def _measure_to_center(self, rows: FloatArray, node: int) -> FloatArray:
        return self.metric.formula(self.centers[np.full(len(rows), node)], rows)
