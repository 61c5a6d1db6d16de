"""Render a drawing function to an image, and encode the image."""

import functools
import gc
import io
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

from knnb.viz.style import RC

CSS_DPI = 96
DPI = 2 * CSS_DPI

type Draw = Callable[..., object]  # called as draw(ax, **control_values)
type Size = tuple[float, float]  # width and height in inches

# JupyterLab runs widget callbacks and cells on different threads, and rcParams is global.
_render_lock = threading.Lock()
# matplotlib caches text metrics for each renderer, so panels of one size share a renderer.
_get_renderer = functools.cache(RendererAgg)


class Panel:
    """One Axes of a figure. Each is its own image, so that panels can stack on a phone."""

    def __init__(self, draw: Draw, size: Size) -> None:
        self.draw, self.size = draw, size
        self.width, self.height = (round(inches * CSS_DPI) for inches in size)
        self._positions: list[Bbox] = []

    def render_image(self, values: Mapping[str, object]) -> Image.Image:
        with _render_lock, matplotlib.rc_context(RC), ExitStack() as stack:
            # A figure that survives a collection is freed only by a full one, which takes 300 ms.
            if gc.isenabled():
                gc.disable()
                stack.callback(gc.enable)
            return self._render_figure(values)

    def _render_figure(self, values: Mapping[str, object]) -> Image.Image:
        # Reusing the first call's layout keeps the axes fixed between states, and halves the time.
        figure = Figure(self.size, DPI, layout=None if self._positions else "constrained")
        renderer = _get_renderer(*FigureCanvasAgg(figure).get_width_height(), DPI)
        self.draw(figure.add_subplot(), **values)
        for ax, position in zip(figure.axes, self._positions, strict=False):
            ax.set_position(position)
        renderer.clear()
        figure.draw(renderer)
        if not self._positions:
            self._positions = [ax.get_position(original=True).frozen() for ax in figure.axes]
        return Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")


def encode_image(image: Image.Image, format: str, **options: int) -> bytes:
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


# JPEG is quick, for a live explorer. WebP is exact and small; its quality is only the effort.
encode_jpeg = functools.partial(encode_image, format="jpeg", quality=92, subsampling=0)
encode_webp = functools.partial(encode_image, format="webp", lossless=True, method=2, quality=0)
