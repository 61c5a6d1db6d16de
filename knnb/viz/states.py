"""The states of an explorer's controls, and the images and caption of each."""

import inspect
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

from PIL.Image import Image

from knnb.viz.controls import Control
from knnb.viz.panel import Draw, Panel, Size
from knnb.viz.snapshot import snapshot_globals

State = tuple[int, ...]  # the index of each control's value

# Panel size in inches, by panel count: a row fills the page's column, and one panel fits a phone.
SIZES = {1: (4.5, 3.4), 2: (3.6, 3.4), 3: (2.5, 2.7), 4: (3.6, 2.8)}


class StateSpace:
    """Panels, a caption and the controls that they depend on."""

    def __init__(
        self, draws: list[Draw], caption: Callable, controls: dict[str, Control], size: Size | None
    ) -> None:
        if len(draws) not in SIZES:
            raise ValueError(f"A figure has 1 to {len(SIZES)} panels; got {len(draws)}.")
        for name, control in controls.items():
            if not isinstance(control, Control):
                raise ValueError(f"{name} must be a Slider, Choice or Toggle; got {control!r}.")
        self.controls = controls
        self.start: State = tuple(control.start for control in controls.values())
        self.state_count = math.prod(len(control.values) for control in controls.values())
        *draws, self._caption = snapshot_globals([*draws, caption])
        self.panels = [Panel(draw, size or SIZES[len(draws)]) for draw in draws]
        self._parameters = {f: inspect.signature(f).parameters for f in [*draws, self._caption]}
        for name in controls:
            if not any(name in self._parameters[draw] for draw in draws):
                raise ValueError(f"No panel takes {name}, so its control would move nothing.")
        self._image_cache: dict[tuple[object, ...], Any] = {}  # any encoder's output

    def iter_states(self) -> Iterator[State]:
        """Yield every state. The last control changes fastest, which explorer.js relies on."""
        return itertools.product(*(range(len(c.values)) for c in self.controls.values()))

    def caption(self, state: State) -> str:
        return str(self._caption(**self._get_values(self._caption, state)))

    def render_images[T](self, state: State, encode: Callable[[Image], T]) -> list[T]:
        """Return each panel's image of ``state``, passed through ``encode`` and cached."""
        images = []
        for panel in self.panels:
            values = self._get_values(panel.draw, state)
            indices = [i for name, i in zip(self.controls, state, strict=True) if name in values]
            if (key := (panel, encode, *indices)) not in self._image_cache:
                self._image_cache[key] = encode(panel.render_image(values))
            images.append(self._image_cache[key])
        return images

    def _get_values(self, function: Callable, state: State) -> dict[str, object]:
        """Return the value of each control that ``function`` takes."""
        pairs = zip(self.controls.items(), state, strict=True)
        return {name: c.values[i] for (name, c), i in pairs if name in self._parameters[function]}

    def format_state(self, state: State) -> str:
        """Format ``state`` for an error message."""
        pairs = zip(self.controls.items(), state, strict=True)
        return ", ".join(f"{name}={c.values[i]!r}" for (name, c), i in pairs) or "its only state"
