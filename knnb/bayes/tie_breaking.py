"""Choose among classes with equal scores, without using their names (lesson 12).

Scores that are mathematically equal can differ in the last digits, depending on the order of the
training rows. So scores within both tolerances count as tied.
"""

import numpy as np

from knnb._validation.types import BoolArray, FloatArray, IntArray

TIE_ATOL = 1e-10
TIE_RTOL = 1e-11


def increment_winners(
    values: FloatArray, scores: FloatArray, is_near_best: BoolArray, criteria: list[FloatArray]
) -> None:
    """Make each tie's winner the argmax of its row of ``values`` (m, C), by the smallest step."""
    rows = np.flatnonzero(is_near_best.sum(axis=1) > 1)
    margins = scores[rows].max(axis=1, keepdims=True) - scores[rows]
    is_tied = is_near_best[rows] & (margins <= TIE_RTOL * abs(scores[rows]))
    # Many rows tie the same classes, so each distinct set is decided once.
    distinct = {mask.tobytes(): mask for mask in is_tied}
    winner_of = {key: select_winner(mask.nonzero()[0], criteria) for key, mask in distinct.items()}
    winners = np.array([winner_of[mask.tobytes()] for mask in is_tied])
    is_behind = values[rows].argmax(axis=1) != winners
    rows, winners = rows[is_behind], winners[is_behind]
    values[rows, winners] = np.nextafter(values[rows].max(axis=1), np.inf)


def select_winner(tied_classes: IntArray, criteria: list[FloatArray]) -> int:
    """Compare the classes' rows of the tables in ``criteria`` lexicographically; largest wins."""
    for table in criteria:
        while len(tied_classes) > 1:
            rows = table[tied_classes]
            is_max = np.isclose(rows, rows.max(axis=0), rtol=TIE_RTOL, atol=0, equal_nan=True)
            if is_max.all():
                break
            tied_classes = tied_classes[is_max[:, is_max.all(axis=0).argmin()]]
    return int(tied_classes[0])
