"""Choose the classes and settings, and start the screen."""

from functools import partial
from math import comb
from typing import Any

import ipywidgets as w

from kscreen.app.views.context import Context
from kscreen.app.views.results import Results
from kscreen.app.widgets.controls import column, field, row, show, text
from kscreen.app.widgets.slider import NumberSlider
from kscreen.engine.kernels import CLASSIFIERS
from kscreen.metrics import METRICS
from kscreen.settings import OPTIONS
from kscreen.words import counted

_TOP_X_SLIDER_END = 200
_ADVANCED = {"folds": "Folds", "seed": "Seed", "keep": "Panels to list"}


class ScreenTab:
    def __init__(self, context: Context) -> None:
        self._session, self._wiring = session, wiring = context.session, context.wiring
        self._classes = {
            role: wiring.on_value(w.Dropdown(), partial(session.choose_class, role))
            for role in ("positive", "negative")
        }
        self._top_x = NumberSlider(1, wiring.guarded(partial(self._set, "top_x")))
        self._cutoff = NumberSlider(0.01, wiring.guarded(partial(self._set, "cutoff")))
        self._controls = {
            "classifier": w.Dropdown(options=[(c.title, name) for name, c in CLASSIFIERS.items()]),
            "metric": w.Dropdown(options=[(m.column, name) for name, m in METRICS.items()]),
            **{name: _whole_number(name) for name in _ADVANCED},
        }
        for name, control in self._controls.items():
            wiring.on_value(control, partial(self._set, name))
        self._analyze = wiring.button("Analyze", session.analyze, "ks-primary")
        self._workload = text(classes="ks-muted ks-workload")
        self.widget = column(self._settings_card(), Results(context).widget)
        session.watch("loaded request", self._show)
        session.jobs.observe(
            lambda change: setattr(self._analyze, "disabled", bool(change.new)), "activity"
        )

    def _settings_card(self) -> w.Widget:
        hints = {name: option.help for name, option in OPTIONS.items()}
        top_x, cutoff, controls = self._top_x, self._cutoff, self._controls
        controls["metric"].layout.width, controls["classifier"].layout.width = "80px", "120px"
        advanced = row(
            *(field(label, hints[name], controls[name]) for name, label in _ADVANCED.items()),
            classes="ks-fields",
        )
        show(advanced, False)
        more = self._wiring.button("More…", lambda: show(advanced, advanced.layout.display))
        main = row(
            field("Class Positive", "The class to detect.", self._classes["positive"]),
            field("Class Negative", "The class to tell it from.", self._classes["negative"]),
            field("Top features (Top_X)", f"pTopX. {hints['top_x']}", top_x),
            field("Classifier", hints["classifier"], controls["classifier"]),
            field("Measure", f"pMeasurement. {hints['metric']}", controls["metric"]),
            field("Cutoff", f"pCutoff. {hints['cutoff']}", cutoff),
            more,
            column(self._workload, self._analyze, classes="ks-field"),
            classes="ks-fields",
        )
        return column(main, advanced, classes="ks-card ks-settings")

    def _set(self, name: str, value: Any) -> None:
        self._session.change_settings(**{name: value})

    def _show(self) -> None:
        if not self._session.loaded:
            return
        data, request = self._session.loaded.data, self._session.request
        settings, n_features = request.settings, max(data.values.shape[1], request.settings.size)
        classes = tuple((f"{name} ({count})", name) for name, count in data.classes.items())
        top_x = min(settings.top_x, n_features)
        with self._wiring.muted():
            for role, dropdown in self._classes.items():
                if dropdown.options != classes:
                    dropdown.options = classes
                dropdown.value = getattr(request, role)
            for name, control in self._controls.items():
                control.value = getattr(settings, name)
        self._top_x.set(top_x, settings.size, n_features, _TOP_X_SLIDER_END)
        self._cutoff.set(settings.cutoff, 0, 1)
        self._workload.value = counted(comb(top_x, settings.size), "panel")


def _whole_number(name: str) -> w.Widget:
    return w.BoundedIntText(min=OPTIONS[name].least, max=OPTIONS[name].most)
