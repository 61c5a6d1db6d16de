"""An explorer in a kernel: real ipywidgets controls, redrawn as they move."""

import asyncio
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from html import escape

import ipywidgets as widgets
from IPython.core.getipython import get_ipython

from knnb.viz.controls import Choice, Control, Toggle
from knnb.viz.panel import encode_jpeg
from knnb.viz.states import State, StateSpace

PARAGRAPH = '<p style="line-height: 1.45; margin: 0.3em 0">{}</p>'
MAX_PREFETCH_COUNT = 64  # states; an explorer with more is drawn on demand
MAX_PREFETCH_SECONDS = 0.5  # a slower state ends the prefetch, since a cell would wait for it
IDLE_SECONDS = 0.05


def make_widget(explorer: StateSpace) -> widgets.VBox:
    """Lay out the panels, then the controls, then the caption."""
    images = [
        widgets.Image(format="jpeg", layout={"width": f"{panel.width}px", "max_width": "100%"})
        for panel in explorer.panels
    ]
    inputs = [_make_input(control) for control in explorer.controls.values()]
    caption = widgets.HTML(layout={"max_width": "720px"})

    def show_state(state: State) -> None:
        for image, jpeg in zip(images, explorer.render_images(state, encode_jpeg), strict=True):
            image.value = jpeg
            image.layout.visibility = None
        caption.value = PARAGRAPH.format(escape(explorer.caption(state)))

    def handle_change(_change: object) -> None:
        state = tuple(int(control.value) for control in inputs)
        try:
            show_state(state)
        except Exception as error:
            # A notebook hides a callback's exceptions, which would leave a stale image.
            for image in images:
                image.layout.visibility = "hidden"
            message = f"Could not draw {explorer.format_state(state)}: {error!r}"
            caption.value = PARAGRAPH.format(escape(message))

    show_state(explorer.start)
    if explorer.state_count <= MAX_PREFETCH_COUNT:
        states = sorted(explorer.iter_states(), key=lambda state: math.dist(state, explorer.start))
        _prefetch_states(explorer, iter(states))
    for control in inputs:
        control.observe(handle_change, "value")
    row = widgets.HBox(images, layout={"flex_flow": "row wrap", "align_items": "flex-start"})
    return widgets.VBox([row, *inputs, caption]).add_class("knnb-live")


def _prefetch_states(explorer: StateSpace, states: Iterator[State], last_count: int = -1) -> None:
    """Draw the states into the cache, one each time that no cell has run for ``IDLE_SECONDS``."""
    execution_count, start = getattr(get_ipython(), "execution_count", 0), time.perf_counter()
    # This ends after the last state, outside an event loop, or on an error, which a move reports.
    with suppress(Exception):
        if execution_count == last_count:
            explorer.render_images(next(states), encode_jpeg)
        if time.perf_counter() - start < MAX_PREFETCH_SECONDS:
            loop = asyncio.get_running_loop()
            loop.call_later(IDLE_SECONDS, _prefetch_states, explorer, states, execution_count)


def _make_input(control: Control) -> widgets.Widget:
    """Return a widget whose value is the index of the control's value."""
    if isinstance(control, Toggle):
        return widgets.Checkbox(bool(control.start), description=control.label, indent=False)
    options = [(text, i) for i, text in enumerate(control.texts)]
    common = {"options": options, "value": control.start, "description": control.label}
    style = {"description_width": "initial"}
    if isinstance(control, Choice):
        return widgets.ToggleButtons(**common, style=style | {"button_width": "auto"})
    layout = {"width": "95%", "max_width": "560px"}
    return widgets.SelectionSlider(**common, style=style, layout=layout)
