"""The table of ``explain`` (lessons 1 and 4): split each neighbor's distance among the features."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from knnb._validation.types import IntArray, Matrix
from knnb.neighbors.distances import Metric, compute_row_maxima, divide_rows, sum_powers

MAX_FEATURE_COUNT = 30


def make_explanation(
    columns: dict, metric: Metric, x: Matrix, z: Matrix, get_names: Callable[[IntArray], list]
) -> pd.DataFrame:
    """Add the features' shares to the ``columns`` that describe the voters x (v, d) of z (1, d)."""
    if metric.kind in ("mahalanobis", "haversine", "callable") or metric.p == np.inf:
        get_names(np.arange(0))  # still validates feature_names
        return pd.DataFrame(columns)

    voters, features, shares = sparse.find(compute_feature_shares(metric, x, z))
    listed = pd.RangeIndex(x.shape[1])
    if len(listed) > MAX_FEATURE_COUNT:
        totals = pd.Series(shares).groupby(features).sum()
        listed = totals.sort_values(ascending=False, kind="stable").index[:MAX_FEATURE_COUNT]
    positions = listed.get_indexer(features)  # −1, the table's last row, for any other feature
    table = np.zeros((len(listed) + 1, x.shape[0]))
    np.add.at(table, (positions, voters), shares)
    names = get_names(listed.to_numpy()) + (["other features"] if (positions < 0).any() else [])
    for name, column in zip(names, table, strict=False):
        while name in columns:
            name = f"{name} (feature)"
        columns[name] = column
    return pd.DataFrame(columns)


def compute_feature_shares(metric: Metric, x: Matrix, z: Matrix) -> Matrix:
    """Each feature's term in the distance's sum, over that sum. An exact match has only zeros."""
    z = z[np.zeros(x.shape[0], int)]
    if metric.kind == "jaccard":
        x, z = x != 0, z != 0
    if metric.kind in ("hamming", "jaccard"):
        terms = (x != z).astype(float)
    else:
        differences = abs(x - z).astype(float)
        if metric.kind == "nan_euclidean":
            differences = np.nan_to_num(differences)  # a missing cell adds nothing
        terms = divide_rows(differences, compute_row_maxima(differences)) ** metric.p
    return divide_rows(terms, sum_powers(terms, 1))
