"""Controls that each stand for one option of the Settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w

from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import field
from kscreen.app.widgets.slider import NumberSlider
from kscreen.io.lists import split_names
from kscreen.settings import OPTIONS, Settings

_PAPER_NAMES = {"top_x": "pTopX. ", "metric": "pMeasurement. ", "cutoff": "pCutoff. "}


class SettingsFields:
    """Makes labelled controls, and keeps them showing the session's settings."""

    def __init__(self, context: Context) -> None:
        self._session, self._wiring = context.session, context.wiring
        self._shows: list[Callable[[Settings], None]] = []
        self._session.observe(lambda _: self.refresh(), ["request", "loaded"])

    def refresh(self) -> None:
        with self._wiring.muted():
            for show in self._shows:
                show(self._session.request.settings)

    def change(self, **changes: Any) -> None:
        try:
            self._session.change_settings(**changes)
        finally:
            self.refresh()  # A refused value goes back to the one in force.

    def add(
        self, name: str, label: str, control: w.Widget, show: Callable[[Settings], None]
    ) -> Any:
        self._shows.append(show)
        return field(label, _PAPER_NAMES.get(name, "") + OPTIONS[name]["help"], control)

    def stock(self, name: str, label: str, control: w.Widget, width: int) -> Any:
        control.layout.width = f"{width}px"
        self._wiring.on_value(control, partial(self._set, name))
        return self.add(name, label, control, partial(_show_value, control, name))

    def number(self, name: str, label: str) -> Any:
        """It has no bounds, so that a number out of range is refused rather than changed."""
        return self.stock(name, label, w.IntText(), 96)

    def fraction(self, name: str, label: str) -> Any:
        return self.stock(name, label, w.FloatText(step=0.1), 110)

    def slider(self, name: str, label: str, step: float, limits: Callable[[Settings], Any]) -> Any:
        slider = NumberSlider(step, self._wiring.guarded(partial(self._set, name)))

        def show(settings: Settings) -> None:
            if (value := getattr(settings, name)) is not None:
                slider.set(value, *limits(settings))

        return self.add(name, label, slider, show)

    def names(self, name: str, label: str, example: str) -> Any:
        area = w.Textarea(placeholder=example, rows=3, continuous_update=False)
        self._wiring.on_value(
            area, lambda text: self._set(name, split_names(text, self._known()) or None)
        )
        return self.add(
            name, label, area, lambda s: setattr(area, "value", "\n".join(getattr(s, name) or ()))
        )

    def _known(self) -> set[str]:
        loaded = self._session.loaded
        return loaded.data.column_names if loaded else set()

    def _set(self, name: str, value: Any) -> None:
        self.change(
            **{name: value}, **({"repeats": 1} if (name, value) == ("folds", "loo") else {})
        )


def _show_value(control: w.Widget, name: str, settings: Settings) -> None:
    value = "none" if getattr(settings, name) is None else getattr(settings, name)
    if isinstance(control, w.Dropdown) and value not in dict(control.options).values():
        label = " + ".join(value) if isinstance(value, tuple) else str(value)
        control.options = [*control.options, (label, value)]
    control.value = value
