"""The clustered heat map."""

from typing import Any

import ipywidgets as w

from kscreen import plots
from kscreen.app.questions import Question
from kscreen.app.views.answers import Section
from kscreen.app.views.context import Context
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import column, field, set_options, show
from kscreen.data.labels import CLASS
from kscreen.explore.heat_map import DISTANCES, MOST_ROWS, USUAL_ROWS, HeatMap, heat_map
from kscreen.screening.usage import partners

_VARIABLE, _PANEL, _GOOD = "The most variable", "The picked panel", "The good panels' markers"


class HeatMapping(Section):
    trait = "heat_map"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._which = self.control(w.Dropdown(options=[_VARIABLE], layout={"width": "200px"}))
        self._count = self.number("features", USUAL_ROWS, 1, MOST_ROWS)
        self._distance = self.choice("distance", [(name.title(), name) for name in DISTANCES])
        self._bar = self._wiring.on_value(w.Dropdown(), lambda _: self._draw())
        self._plot = PlotCard(context, "heat-map")
        count = field("How many", "Their names show up to 60.", self._count)
        self._which.observe(lambda change: show(count, change.new == _VARIABLE), "value")
        fields = [
            field("Features", "A screen adds its panels to this list.", self._which),
            count,
            field("Distance", "For both trees, with average linkage.", self._distance),
        ]
        words = column(
            self.words, field("Second bar", "Any sample column.", self._bar), classes="ks-card"
        )
        head = [w.HTML("<h2>Which samples and features are alike?</h2>")]
        question = Question("Clustering", heat_map, self._arguments)
        self._session.watch("screened loaded", self._offer_panels)
        self.frame(question, "Draw", head, fields, [words, self.grid(self._plot)])

    def _offer_panels(self) -> None:
        with self._wiring.muted():
            set_options(
                self._which, [_VARIABLE, *([_PANEL, _GOOD] if self._session.current_panels else [])]
            )

    def _arguments(self) -> dict[str, Any]:
        features, result = self._count.value, self._session.current_panels
        if result and self._which.value != _VARIABLE:
            names = (
                partners(result).index
                if self._which.value == _GOOD
                else result.panel(self._session.picked or 0)
            )
            features = [name for name in names if name in result.data.features.index]
        return {
            "features": features,
            "distance": self._distance.value,
        } | self._session.request.exploring

    def show_answer(self, found: HeatMap) -> None:
        self.say(found.headline, found.notes)
        with self._wiring.muted():
            set_options(
                self._bar,
                [("None", ""), *((name, name) for name in found.samples if name != CLASS)],
            )
        self._draw()

    def _draw(self) -> None:
        bars = [name for name in (CLASS, self._bar.value) if name in self.found.samples]
        self._plot.draw(plots.clustered_map(self.found, bars, self._session.request.classes))
