"""Render the HTML and SVG in templates/. Jinja escapes every value, so text stays text."""

import json
import re
from pathlib import Path

import jinja2
import numpy as np

from knnb.viz.plane import HEIGHT, WIDTH
from knnb.viz.style import COLORS, INK, MUTED, SHAPES


def render_template(name: str, /, **values: object) -> str:
    return TEMPLATES.get_template(f"{name}.html.jinja").render(values)


def format_point(pixel: np.ndarray) -> str:
    return f"{pixel[0]:.1f} {pixel[1]:.1f}"


def format_polyline(corners: np.ndarray) -> str:
    """Return a relative SVG path through ``corners``, rounded to 0.1 pixel."""
    steps = np.diff(np.round(corners * 10), axis=0, prepend=0) / 10 + 0.0
    return "m" + " ".join(f"{step:g}" for step in steps.ravel()).replace(" -", "-")


def to_script_json(data: object) -> str:
    """Serialize ``data`` as JSON that is safe inside a script element."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def format_percent(p: float, prefix: str = "") -> str:
    """Format a probability. ``prefix`` precedes one that is not shown as a bound."""
    return "> 99.9%" if p > 0.999 else "< 0.1%" if p < 0.001 else f"{prefix}{100 * p:.1f}%"


def _read_template(name: str) -> str:
    source = (Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")
    return re.sub(r"(?<=[>}])\n\s*(?=[<{])", "", source)  # the scripts emit no indentation


TEMPLATES = jinja2.Environment(loader=jinja2.FunctionLoader(_read_template), autoescape=True)
TEMPLATES.undefined = jinja2.StrictUndefined
TEMPLATES.globals.update(COLORS=COLORS, INK=INK, MUTED=MUTED, SHAPES=SHAPES)
TEMPLATES.globals.update(WIDTH=WIDTH, HEIGHT=HEIGHT, zip=zip)
TEMPLATES.filters.update(point=format_point, percent=format_percent)
