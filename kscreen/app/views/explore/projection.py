"""The samples on a plane."""

from typing import Any

import ipywidgets as w

from kscreen import plots
from kscreen.app.questions import Question
from kscreen.app.views.answers import Section
from kscreen.app.views.context import Context
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import column, field, set_options
from kscreen.data.labels import CLASS
from kscreen.explore.profiles import USUAL_FEATURES
from kscreen.explore.projection import TITLES, Projection, project


class Projecting(Section):
    trait = "projection"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._method = self.choice("method", [(title, name) for name, title in TITLES.items()])
        self._count = self.number("features", USUAL_FEATURES, 2, 10**6)
        self._colour = self._wiring.on_value(w.Dropdown(), lambda _: self._draw())
        self._plot = PlotCard(context, "projection", "ks-tall")
        fields = [
            field("Method", "Only PLS uses the class labels.", self._method),
            field("Most variable features", "Each is standardised.", self._count),
        ]
        words = column(
            self.words, field("Colour by", "Any sample column.", self._colour), classes="ks-card"
        )
        head = [w.HTML("<h2>How do the samples lie, and does any stand apart?</h2>")]
        question = Question("Projecting the samples", project, self._arguments)
        self.frame(question, "Draw", head, fields, [words, self.grid(self._plot)])

    def _arguments(self) -> dict[str, Any]:
        return {
            "method": self._method.value,
            "features": self._count.value,
        } | self._session.request.exploring

    def show_answer(self, found: Projection) -> None:
        self.say(found.headline, found.notes, is_warning=found.uses_labels)
        with self._wiring.muted():
            set_options(self._colour, sorted(found.samples.columns, key=lambda name: name != CLASS))
        self._draw()

    def _draw(self) -> None:
        self._plot.draw(
            plots.sample_map(self.found, self._colour.value, self._session.request.classes)
        )
