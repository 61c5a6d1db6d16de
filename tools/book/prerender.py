"""An IPython extension that displays explorers as HTML for the static site, which has no kernel.

Every state of an explorer is drawn to a file, and static/explorer.js swaps them.
"""

import hashlib
import os
from html import escape
from pathlib import Path

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display_html
from markupsafe import Markup
from PIL import Image

from knnb.viz.controls import Choice, Control, Toggle
from knnb.viz.explorer import Explorer
from knnb.viz.markup import TEMPLATES, render_template, to_script_json
from knnb.viz.panel import encode_webp
from knnb.viz.scripted import ScriptedExplorer
from knnb.viz.states import State

FRAMES_VARIABLE = "KNNB_FRAMES"  # the book's build sets this to the frames' output directory
FRAMES_URL = "knnb-frames/"  # and later replaces this with each page's relative URL of it
MAX_STATES = 150


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Replace the widgets by which explorers display themselves."""
    directory = Path(os.environ[FRAMES_VARIABLE])
    assert shell.display_formatter
    register = shell.display_formatter.ipython_display_formatter.for_type
    register(
        Explorer, lambda explorer: display_html(prerender_explorer(explorer, directory), raw=True)
    )
    register(ScriptedExplorer, lambda explorer: display_html(inline_script(explorer), raw=True))


def prerender_explorer(explorer: Explorer, directory: Path) -> str:
    """Draw every state into ``directory`` and return the HTML that shows them."""
    if explorer.state_count > MAX_STATES:
        raise ValueError(
            f"These controls make {explorer.state_count:,} states, and a page can hold "
            f"{MAX_STATES}. Give them fewer values, or split the explorer in two."
        )
    directory.mkdir(parents=True, exist_ok=True)

    def save_frame(image: Image.Image) -> str:
        _check_edges(image)
        data = encode_webp(_quantize_colors(image))
        name = f"{hashlib.sha256(data).hexdigest()[:16]}.webp"
        (directory / name).write_bytes(data)
        return FRAMES_URL + name

    def render_state(state: State) -> tuple[list[str], str]:
        try:
            return explorer.render_images(state, save_frame), explorer.caption(state)
        except Exception as error:
            raise RuntimeError(
                f"Could not draw {explorer.format_state(state)}: {error!r}"
            ) from error

    urls, caption = render_state(explorer.start)  # drawn first, because it sets the layout
    values = {"panels": explorer.panels, "urls": urls, "caption": caption}
    if not explorer.controls:
        return render_template("figure", **values)
    rendered = map(render_state, explorer.iter_states())
    states = [{"frames": frames, "caption": text} for frames, text in rendered]
    inputs = "".join(_render_control(name, control) for name, control in explorer.controls.items())
    controls = (
        f'<form class="knnb-controls" autocomplete="off">{inputs}</form>'
        f'<script type="application/json">{to_script_json(states)}</script>'
    )
    return render_template("figure", controls=Markup(controls), **values)


def inline_script(explorer: ScriptedExplorer) -> str:
    """Return the explorer and its script, for a page that loads knnb.viz's style sheets."""
    root = "document.currentScript.previousElementSibling"
    script = f"{explorer.script}\nactivate({root}, {to_script_json(explorer.data)});"
    return f"{explorer.markup}<script>(() => {{\n{script}\n}})();</script>"


def _check_edges(image: Image.Image) -> None:
    pixels = np.asarray(image)
    edges = {"top": pixels[0], "bottom": pixels[-1], "left": pixels[:, 0], "right": pixels[:, -1]}
    for side, edge in edges.items():
        if edge.min() < 200:
            raise ValueError(f"A label or title runs off the {side} of its panel. Shorten it.")


def _quantize_colors(image: Image.Image) -> Image.Image:
    """Reduce an image to 256 colors, whose lossless WebP is a fifth the size of a PNG."""
    # Quantization takes time for each pixel, so it gets one pixel from each run of equal ones.
    pixels = np.frombuffer(image.tobytes("raw", "RGBX"), np.uint32)
    starts = np.flatnonzero(np.r_[True, pixels[1:] != pixels[:-1]])
    runs = Image.frombytes("RGB", (len(starts), 1), pixels[starts].tobytes(), "raw", "RGBX")
    runs = runs.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    indices = np.repeat(np.asarray(runs), np.diff(starts, append=len(pixels)))
    quantized = Image.frombytes("P", image.size, indices.tobytes())
    quantized.putpalette(runs.getpalette() or [])
    return quantized


def _render_control(name: str, control: Control) -> str:
    """Return ``control`` as native inputs, whose value is the index of the control's value."""
    label, start = escape(control.label), control.start
    if isinstance(control, Toggle):
        return (
            f'<label class="knnb-toggle"><input type="checkbox" name="{name}"'
            f"{' checked' * start}> {label}</label>"
        )
    if isinstance(control, Choice):
        options = "".join(
            f'<label><input type="radio" name="{name}" value="{i}"{" checked" * (i == start)}>'
            f" {escape(text)}</label>"
            for i, text in enumerate(control.texts)
        )
        return (
            f'<div class="knnb-choice" role="radiogroup" aria-label="{label}">'
            f"<span>{label}</span>{options}</div>"
        )
    macros = vars(TEMPLATES.get_template("parts.html.jinja").module)
    return str(macros["render_slider"](name, control))
