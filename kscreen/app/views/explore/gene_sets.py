"""Gene sets: over-representation in the good panels, and GSEA of the whole ranking."""

from typing import Any

import ipywidgets as w

from kscreen import plots
from kscreen.app import extra_files
from kscreen.app.questions import Question
from kscreen.app.views.answers import Listing, Section
from kscreen.app.views.context import Context
from kscreen.app.views.extra_file import extra_file
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import column, paragraphs, row, show, text
from kscreen.explore.enrichment import Enrichment, enrich
from kscreen.explore.gsea import gsea
from kscreen.settings import OF_GSEA


class _GeneSets(Section):
    def _build(
        self, context: Context, question: Question, label: str, title: str, *cards: PlotCard
    ) -> None:
        self._listing, self._genes = Listing(self._wiring, self._pick), text(classes="ks-set-genes")
        self._bars = PlotCard(context, f"{self.trait}-bars")
        export = self._wiring.button(
            "Export CSV", lambda: self.export(self.trait, self.found.table)
        )
        file = extra_file(
            context, "gene_sets", "Load gene sets", "A GMT file. Without: GO biological processes"
        )
        self._details = column(
            column(
                self._listing.widget, self._genes, row(export), classes=f"ks-card ks-{self.trait}"
            ),
            self.grid(self._bars, *cards),
        )
        body = [column(self.words, classes="ks-card"), self._details]
        self.frame(question, label, [w.HTML(f"<h2>{title}</h2>"), file], [], body)

    def show_answer(self, found: Enrichment) -> None:
        self.say(found.headline, found.notes)
        show(self._details, len(found.table))
        if len(found.table):
            self._listing.show(found.table.drop(columns="genes"), [])
            self._bars.draw(plots.enrichment_bars(found))
            self._pick(0)

    def _pick(self, row: int) -> None:
        self._listing.widget.mark(row)
        self._genes.value = paragraphs(
            [f"{self.found.table.index[row]}: {self.found.table['genes'].iloc[row]}"]
        )


class OverRepresentation(_GeneSets):
    trait = "enrichment"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        title = "What do the genes of the good panels have in common?"
        self._build(
            context, Question("Testing gene sets", enrich, self._arguments), "Test gene sets", title
        )

    def _arguments(self) -> dict[str, Any]:
        return extra_files.result_argument(self._session) | extra_files.gene_set_argument(
            self._session
        )


class SetEnrichment(_GeneSets):
    trait = "gsea"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._walk = PlotCard(context, "running-sum")
        title = "Which gene sets shift as a whole between the classes?"
        self._build(
            context,
            Question("Shuffling labels", gsea, self._arguments, True),
            "Run GSEA",
            title,
            self._walk,
        )

    def _arguments(self) -> dict[str, Any]:
        return self._session.request.arguments(OF_GSEA) | extra_files.gene_set_argument(
            self._session
        )

    def _pick(self, row: int) -> None:
        super()._pick(row)
        self._walk.draw(plots.running_sum(self.found, self.found.table.index[row]))
