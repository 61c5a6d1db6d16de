"""Brute-force search (lesson 1): compute the distance to every row, and keep the k smallest.

This is the definition. Every other exact search must find the same neighbors.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from knnb._batches import CHUNK_SIZE, gen_batches
from knnb._validation.neighbors import MetricLike, MetricParams, RowEncoder, check_metric
from knnb._validation.types import FloatArray, IntArray, Matrix, TableLike
from knnb.neighbors.distances import Metric, normalize_rows

TIE_RTOL = 1e-12  # distances or votes within this relative tolerance are tied


class Neighbors(NamedTuple):
    """The nearest rows of a batch of m queries, sorted by distance and then by row index.

    Every row tied at the k-th distance is included, so the width w can exceed k. A query with
    fewer ties than the others is padded with farther rows.
    """

    query_indices: IntArray  # (m,)
    distances: FloatArray  # (m, w)
    row_indices: IntArray  # (m, w)
    multiplicities: IntArray  # (m, w) the number of training rows in each entry: usually 1
    targets: np.ndarray = np.empty(0)  # (m, w, ...) their label or mean target; a model sets it


class BruteForce:
    """Store the training rows X, and search them by measuring every one."""

    def __init__(
        self, X: TableLike, metric: MetricLike, p: float = 2, metric_params: MetricParams = None
    ) -> None:
        check_metric(metric, p, metric_params)
        self.encoder = RowEncoder(metric, normalize_rows if metric == "cosine" else None)
        self.X = self.encoder.encode_training_rows(X)
        self.metric = Metric(metric, p, metric_params, self.X)

    def search(self, Z: Matrix, k: int) -> Generator[Neighbors]:
        """Yield each query's k nearest rows. The default distance is ``compute_minkowski``."""
        rows = np.arange(self.X.shape[0])
        for batch in gen_batches(Z.shape[0], 1 + CHUNK_SIZE // len(rows)):
            queries = np.arange(batch.start, batch.stop)
            distances = self.metric.compute_pair_distances(Z, self.X, queries[:, None], rows)
            yield select_nearest(queries, distances, k)


def select_nearest(query_indices: IntArray, distances: FloatArray, k: int) -> Neighbors:
    """Keep the k smallest of each query's distances (m, n), and any that tie with the k-th."""
    kth_distances = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
    is_near = distances <= kth_distances * (1 + TIE_RTOL)
    width = is_near.sum(axis=1).max()
    rows = np.argsort(~is_near, axis=1, kind="stable")[:, :width]  # moves the near rows first

    # A stable sort by distance leaves equal distances in order of row index.
    queries = np.arange(len(distances))[:, None]
    rows = rows[queries, np.argsort(distances[queries, rows], axis=1, kind="stable")]
    return Neighbors(query_indices, distances[queries, rows], rows, np.ones_like(rows))
