"""The outputs of ``KNNClassifier`` at every point to which the query can be dragged."""

import numpy as np
from contourpy import contour_generator
from scipy.ndimage import gaussian_filter

from knnb.neighbors.brute_force import TIE_RTOL
from knnb.neighbors.classifier import KNNClassifier
from knnb.neighbors.voting import share_tied_votes
from knnb.viz.markup import format_polyline
from knnb.viz.plane import HEIGHT, WIDTH, Plane

STEP = 4  # pixels between lattice points
COLUMN_COUNT, ROW_COUNT = WIDTH // STEP + 1, HEIGHT // STEP + 1


class Lattice:
    """The predictions for each k in ``ks`` at m lattice points, in row-major order.

    ``queries`` (m, 2) are the points in data units; ``queries[start_index]`` equals ``start``.
    ``votes`` (len(ks), m, C) and ``winners`` (len(ks), m) are the results. ``vote_counts`` and
    ``full_vote_counts`` (m, n) count the ks for which a training row votes, and for which its vote
    has weight 1. Those are always the largest ks, so a count identifies them.
    """

    def __init__(self, plane: Plane, ks: list[int], start: np.ndarray) -> None:
        grid_column, grid_row = np.round(plane.to_pixels(start) / STEP)
        self.x = start[0] + (np.arange(COLUMN_COUNT) - grid_column) * STEP * plane.units_per_pixel
        self.y = start[1] - (np.arange(ROW_COUNT) - grid_row) * STEP * plane.units_per_pixel
        self.start_index = int(grid_row * COLUMN_COUNT + grid_column)
        self.start_pixel = STEP * np.array([grid_column, grid_row])
        self.queries = np.column_stack([axis.ravel() for axis in np.meshgrid(self.x, self.y)])
        plane.center = np.array([self.x[0] / 2 + self.x[-1] / 2, self.y[0] / 2 + self.y[-1] / 2])

        models = [KNNClassifier(k).fit(plane.X, plane.y) for k in ks]
        probabilities = np.array([model.predict_proba(self.queries) for model in models])
        self.winners = probabilities.argmax(axis=2)
        self.votes = (probabilities * np.array(ks)[:, None, None]).round(9)

        distances, rows = models[0].kneighbors(self.queries, len(plane.X))
        self.start_radii = distances[self.start_index, np.array(ks) - 1] / plane.units_per_pixel
        width = (distances <= distances[:, [max(ks) - 1]] * (1 + TIE_RTOL)).sum(axis=1).max()
        distances, rows = distances[:, :width], rows[:, :width]
        vote_weights = np.array([share_tied_votes(distances, np.ones_like(rows), k) for k in ks])
        self.start_weights = np.zeros((len(ks), len(plane.X)))
        self.start_weights[:, rows[self.start_index]] = vote_weights[:, self.start_index]
        self.vote_counts, self.full_vote_counts = np.zeros((2, len(rows), len(plane.X)), np.uint8)
        np.put_along_axis(self.vote_counts, rows, (vote_weights > 0).sum(axis=0), axis=1)
        np.put_along_axis(self.full_vote_counts, rows, (vote_weights == 1).sum(axis=0), axis=1)

    def trace_region(self, k_index: int, c: int) -> str:
        """Return the SVG path around the lattice points where class c wins at ``ks[k_index]``."""
        winners = np.pad(self.winners[k_index].reshape(ROW_COUNT, COLUMN_COUNT), 1, mode="edge")
        # Smoothing removes the outline's aliasing; clipping keeps each point in its own region.
        wins = winners == np.arange(self.votes.shape[2])[:, None, None]
        smoothed = gaussian_filter(wins.astype(float), (0, 1, 1))
        margin = smoothed[c] - np.delete(smoothed, c, axis=0).max(axis=0, initial=0)
        margin = np.where(wins[c], margin.clip(min=0.1), margin.clip(max=-0.1))
        loops = contour_generator(z=np.pad(margin, 1, constant_values=-1)).lines(0)
        outlines = (_drop_collinear_points((np.array(loop) - 2) * STEP) for loop in loops)
        return "".join(f"M0 0{format_polyline(outline)}z" for outline in outlines)


def _drop_collinear_points(loop: np.ndarray) -> np.ndarray:
    steps = np.diff(loop, axis=0)
    return loop[:-1][abs(steps - np.roll(steps, 1, axis=0)).max(axis=1) > 1e-9]
