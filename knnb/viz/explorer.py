"""An explorer is defined once. A notebook shows it live, and the book's build prerenders it."""

from base64 import b64encode
from collections.abc import Callable

from IPython.display import display

from knnb.viz import live
from knnb.viz.controls import Control
from knnb.viz.markup import render_template
from knnb.viz.panel import Draw, Size, encode_webp
from knnb.viz.states import StateSpace


def explore(
    *panels: Draw, caption: Callable[..., str], size: Size | None = None, **controls: Control
) -> "Explorer":
    """Make a figure that the reader can move.

    Args:
        *panels: One to four functions ``draw(ax, ...)``. After the Axes, each names the controls
            that it needs, and is redrawn only when one of those moves.
        caption: A function of any of the controls that returns a sentence with the state's numbers.
        size: Each panel's width and height in inches, if the usual ones do not suit.
        **controls: A ``Slider``, ``Choice`` or ``Toggle`` for each name.

    >>> from knnb.viz import Slider
    >>> line = explore(
    ...     lambda ax, w: ax.plot([0, 1], [0, w]),
    ...     caption=lambda w: f"The line rises by {w}.",
    ...     w=Slider("Slope", [1, 2, 3], start=2),
    ... )
    >>> line.caption(line.start)
    'The line rises by 2.'
    """
    return Explorer(list(panels), caption, controls, size)


def figure(*panels: Draw, caption: str, size: Size | None = None) -> "Explorer":
    """Make a figure with no controls, from functions ``draw(ax)`` and a sentence describing it."""
    return Explorer(list(panels), lambda: caption, {}, size)


class Explorer(StateSpace):
    """Panels, a caption and controls. End a cell with one to show it."""

    def _ipython_display_(self) -> None:
        if self.controls:
            display(live.make_widget(self))
        else:  # as self-contained HTML, which a saved notebook keeps
            images, caption = self.render_images(self.start, encode_webp), self.caption(self.start)
            urls = [f"data:image/webp;base64,{b64encode(image).decode()}" for image in images]
            html = render_template("figure", panels=self.panels, urls=urls, caption=caption)
            display({"text/html": html}, raw=True)
