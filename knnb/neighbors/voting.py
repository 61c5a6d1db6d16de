"""The vote: weight each neighbor (lesson 6), and sum the weights by class (lesson 1).

There are k votes. A row nearer than the k-th distance has one of its own, and the rows tied at
that distance share the rest (lesson 7). So the order of the training rows never matters.
"""

from typing import NamedTuple

import numpy as np

from knnb._validation.types import FloatArray, IntArray
from knnb.neighbors.brute_force import TIE_RTOL, Neighbors

MAX_DENSE_CLASS_COUNT = 32

# "uniform" (or None), "distance", "gaussian", or the weights (queries, k) from a user's function.
type Weighting = str | FloatArray | None


class Tally(NamedTuple):
    """The votes of m queries, in c columns of one class each."""

    classes: IntArray  # (m, c) the class in each column
    totals: FloatArray  # (m, c) its total vote
    columns: IntArray  # (m, w) the column that each neighbor voted for


def compute_vote_weights(
    neighbors: Neighbors, k: int, weighting: Weighting, bandwidth: float
) -> FloatArray:
    """Return each neighbor's weight in the vote, shape (m, w)."""
    distances = neighbors.distances
    weights = share_tied_votes(distances, neighbors.multiplicities, k)
    if isinstance(weighting, np.ndarray):
        weights = pool_rank_weights(distances, weights, weighting[neighbors.query_indices])
    elif weighting in ("distance", "gaussian"):
        weights *= compute_distance_weights(distances, weighting, bandwidth)

    # An infinitely distant row has no vote, unless all are: then all n tie, which gives the prior.
    weights[(distances == np.inf) & (distances[:, :1] < np.inf)] = 0
    return weights


def share_tied_votes(distances: FloatArray, multiplicities: IntArray, k: int) -> FloatArray:
    """Return how many of the k votes each neighbor holds, given sorted distances (m, w)."""
    if distances.shape[1] == k and (multiplicities == 1).all():
        return np.ones(distances.shape)
    kth_columns = (multiplicities.cumsum(axis=1) >= k).argmax(axis=1)
    kth_distances = distances[np.arange(len(distances)), kth_columns, None]
    nearer = multiplicities * (distances < kth_distances * (1 - TIE_RTOL))
    tied = multiplicities * (distances <= kth_distances * (1 + TIE_RTOL)) - nearer
    remaining_votes = k - nearer.sum(axis=1, keepdims=True)
    return nearer + tied * (remaining_votes / tied.sum(axis=1, keepdims=True))


@np.errstate(all="ignore")
def compute_distance_weights(distances: FloatArray, weighting: str, bandwidth: float) -> FloatArray:
    """Return 1 / dist or exp(−dist² / 2h²), divided by the nearest neighbor's weight.

    Only ratios matter in a vote, and these ratios cannot overflow or all round to zero.
    """
    nearest = distances[:, :1]
    if weighting == "distance":  # an exact match leaves nothing for the others
        weights = nearest / distances
    else:
        excess, midpoint = distances - nearest, distances / 2 + nearest / 2
        weights = np.exp(-(excess / bandwidth) * (midpoint / bandwidth))
    return np.where(distances <= nearest * (1 + TIE_RTOL), 1, weights)


def pool_rank_weights(
    distances: FloatArray, votes: FloatArray, rank_weights: FloatArray
) -> FloatArray:
    """Weight the votes (m, w) by rank (m, k). Equally distant rows average their ranks' weights."""
    is_farther = np.ones(distances.shape, bool)
    is_farther[:, 1:] = distances[:, 1:] > distances[:, :-1] * (1 + TIE_RTOL)
    groups = is_farther.cumsum() - 1  # one group for each query and distinct distance
    rank_counts = np.bincount(groups, votes.ravel()).round().astype(int)
    rank_groups = np.repeat(np.arange(len(rank_counts)), rank_counts)
    totals = np.bincount(rank_groups, rank_weights.ravel(), len(rank_counts))
    return votes * (totals / np.maximum(rank_counts, 1))[groups].reshape(votes.shape)


def sum_votes_by_class(labels: IntArray, weights: np.ndarray, class_count: int) -> Tally:
    """Add each neighbor's weight to the total of its class. Both arrays are (m, w)."""
    m, w = labels.shape
    queries = np.arange(m)[:, None]
    if class_count <= max(w, MAX_DENSE_CLASS_COUNT):
        classes, columns = np.broadcast_to(np.arange(class_count), (m, class_count)), labels
    else:  # at most w of the many classes get a vote, so list only those
        classes, offsets = np.sort(labels, axis=1), queries * class_count
        columns = np.searchsorted((offsets + classes).ravel(), offsets + labels) - queries * w

    cells = queries * classes.shape[1] + columns  # each voter's index in the flattened totals
    totals = np.bincount(cells.ravel(), weights.ravel(), minlength=classes.size)
    return Tally(classes, totals.reshape(classes.shape), columns)
