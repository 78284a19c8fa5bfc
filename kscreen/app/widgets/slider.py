"""A slider beside a box for a typed number.

ipywidgets' sliders report a change of their own range as if the user had moved them.
"""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from kscreen.app.widgets.page import script


class NumberSlider(anywidget.AnyWidget):
    _esm = script("slider.js")
    state = traitlets.Dict().tag(sync=True)

    def __init__(self, step: float, on_enter: Callable[[Any], None]) -> None:
        super().__init__()
        self._step = step
        number = int if isinstance(step, int) else float
        self.on_msg(lambda _, value, buffers: on_enter(number(value)))

    def set(self, value: float, least: float, most: float, slider_end: float | None = None) -> None:
        """Show a value. A typed number may lie past `slider_end`, up to `most`."""
        end = most if slider_end is None else min(most, slider_end)
        self.state = {
            "value": min(value, most),
            "least": least,
            "most": most,
            "end": end,
            "step": self._step,
        }
