"""Searches that skip rows: trees (lesson 8), and the inverted index and LSH (lesson 9)."""

from sklearn.base import BaseEstimator

from knnb._validation.neighbors import check_metric_support
from knnb._validation.types import TableLike
from knnb.neighbors.indexes.ball_tree import BallTree
from knnb.neighbors.indexes.base import Index
from knnb.neighbors.indexes.inverted import InvertedIndex
from knnb.neighbors.indexes.kd_tree import KDTree
from knnb.neighbors.indexes.lsh import LSHIndex


def make_index(model: BaseEstimator, X: TableLike) -> Index:
    """Store X in the index that the model's ``algorithm`` names."""
    metric, p, params = model.metric, model.p, model.metric_params
    if model.algorithm == "kd_tree":
        return KDTree(X, model.leaf_size, metric, p=p)
    if model.algorithm == "ball_tree":
        return BallTree(X, model.leaf_size, metric, p=p, metric_params=params)
    if model.algorithm in ("inverted", "lsh"):
        check_metric_support(f"algorithm={model.algorithm!r}", metric, ["cosine"])
        return InvertedIndex(X) if model.algorithm == "inverted" else LSHIndex(X, fallback=True)
    return Index(X, metric, p, params)  # brute force
