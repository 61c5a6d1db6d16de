"""Explorers that are dragged, clicked or typed into, with too many states to prerender.

Python supplies the initial state as HTML and the model's outputs as data. A script in assets/
defines ``activate(root, data)``, which only looks up, adds and draws. The same script runs in a
kernel, through anywidget, and on the static page.
"""

import anywidget
import traitlets
from IPython.display import display

from knnb.viz.markup import render_template, to_script_json
from knnb.viz.style import ASSETS

_WIDGET_MODULE = """export default { render({ model, el }) {
  el.innerHTML = model.get("markup");
  activate(el.firstElementChild, JSON.parse(model.get("data")));
} };"""


class ScriptedExplorer:
    """An explorer that a script updates in the browser. End a cell with one to display it.

    ``name`` selects the script, style sheet and template. The script gets ``data`` as JSON, and
    the template gets ``data``, the ``caption`` and the other ``values``.
    """

    def __init__(self, name: str, caption: str, data: dict, **values: object) -> None:
        self.name, self.data = name, data
        self.markup = render_template(name, name=name, caption=caption, **data, **values)
        self.script = _read_asset("controls.js") + _read_asset(f"{name}.js")

    def _ipython_display_(self) -> None:
        class Widget(anywidget.AnyWidget):
            _esm = self.script + _WIDGET_MODULE
            _css = _read_asset("explorer.css") + _read_asset(f"{self.name}.css")
            markup = traitlets.Unicode(self.markup).tag(sync=True)
            data = traitlets.Unicode(to_script_json(self.data)).tag(sync=True)

        # anywidget keeps one style element for each class name, and replaces its contents.
        Widget.__name__ = Widget.__qualname__ = f"{self.name.title()}Widget"
        display(Widget())


def _read_asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
