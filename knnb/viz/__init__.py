"""Figures and explorers: the only part of knnb that imports matplotlib or ipywidgets."""

from knnb.viz.controls import Choice, Slider, Toggle
from knnb.viz.drag import drag_query
from knnb.viz.explorer import Explorer, explore, figure
from knnb.viz.flip import flip_labels
from knnb.viz.message import type_message
from knnb.viz.plots import Grid, band, bars, legend, log_axis, points, regions, shade, star
from knnb.viz.ranking import type_text
from knnb.viz.style import COLORS, INK, MARKERS, MUTED

__all__ = [
    "COLORS", "INK", "MARKERS", "MUTED", "Choice", "Explorer", "Grid", "Slider", "Toggle", "band",
    "bars", "drag_query", "explore", "figure", "flip_labels", "legend", "log_axis", "points",
    "regions", "shade", "star", "type_message", "type_text",
]  # fmt: skip
