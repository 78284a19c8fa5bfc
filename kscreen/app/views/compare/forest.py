"""The network-constrained forest."""

from functools import partial
from typing import Any

import ipywidgets as w

from kscreen import plots
from kscreen.app.extra_files import network_arguments
from kscreen.app.questions import Question
from kscreen.app.views.answers import Section
from kscreen.app.views.context import Context
from kscreen.app.views.extra_file import extra_file
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import column, field, row, show, styled
from kscreen.comparing.findings import ForestFindings, network_forest
from kscreen.comparing.forest.estimator import LONGEST_WALK
from kscreen.settings import SHARED_BY_METHODS

_FILES = {
    "interactions": ("Load interactions", "Two columns of genes. Without: shared small GO sets"),
    "candidates": ("Load candidate genes", "ExtraFile beforehand. Without: 100 random genes"),
    "mirna": ("Load miRNA matrix", "Optional; of the same samples"),
    "targets": ("Load miRNA targets", "Two columns: a miRNA and a gene"),
}
_LENGTHS = [("By the trees' fit", "auto"), *((str(k), k) for k in range(1, LONGEST_WALK + 1))]


class Forest(Section):
    trait = "forest"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._length = self.choice("walk_length", _LENGTHS)
        self._cards = {
            plots.importance_bars: PlotCard(context, "importances"),
            plots.walk_curve: PlotCard(context, "walk-length"),
            plots.interaction_network: PlotCard(context, "interactions", "ks-whole ks-tall"),
        }
        exports = [
            self._wiring.button(f"Export {name}", partial(self._export, name))
            for name in ("importances", "interactions")
        ]
        files = [extra_file(context, kind, *words) for kind, words in _FILES.items()]
        head = [
            w.HTML(
                "<h2>A forest whose trees each look at one neighbourhood of a gene network</h2>"
            ),
            styled(w.Box(files), "ks-halves ks-quarters"),
        ]
        body = [
            column(self.words, row(*exports), classes="ks-card"),
            self.grid(*self._cards.values()),
        ]
        question = Question("Growing forests", network_forest, self._arguments, True)
        length = field("Walk length", "k: how far from its seed gene a tree looks.", self._length)
        self.frame(question, "Grow the forest", head, [length], body)

    def _arguments(self) -> dict[str, Any]:
        own = network_arguments(self._session) | {"walk_length": self._length.value}
        return self._session.request.arguments(SHARED_BY_METHODS) | own

    def show_answer(self, found: ForestFindings) -> None:
        self.say(found.expectation, [found.description, *found.notes])
        for plot, card in self._cards.items():
            card.draw(plot(found))
        show(self._cards[plots.interaction_network].widget, len(found.interactions))

    def _export(self, name: str) -> None:
        self.export(name, getattr(self.found, name))
