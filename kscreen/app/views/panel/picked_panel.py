"""The picked panel: its samples, and what each member adds."""

from html import escape
from typing import NamedTuple

import ipywidgets as w
import pandas as pd

from kscreen import plots
from kscreen.app.assay import Assay
from kscreen.app.derived import Arguments, Derived
from kscreen.app.session import PANEL_TAB
from kscreen.app.views.context import Context
from kscreen.app.views.panel.genes import Genes
from kscreen.app.views.panel.substitutes import Substitutes
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import (
    column,
    field,
    numbers_html,
    paragraphs,
    row,
    styled,
    text,
    toggle_class,
)
from kscreen.data.symbols import with_labels
from kscreen.screening.calls import sample_calls
from kscreen.screening.members import contributions
from kscreen.screening.result import Result
from kscreen.validation.wording import about_tries


class _Looks(NamedTuple):
    positive: str
    calls: pd.DataFrame
    contributions: pd.DataFrame


def _looks(result: Result, row: int) -> _Looks:
    return _Looks(
        result.outcome.positive, sample_calls(result, row), with_labels(contributions(result, row))
    )


class PickedPanel:
    def __init__(self, context: Context, assay: Assay) -> None:
        self._session, self._wiring = session, wiring = context.session, context.wiring
        self._title = text(classes="ks-grow ks-picked")
        self._number = wiring.on_value(
            w.BoundedIntText(1, min=1, layout={"width": "96px"}),
            lambda place: session.pick(place - 1),
        )
        self._adds = text(classes="ks-scroll ks-adds")
        self._cards = [
            PlotCard(context, name) for name in ("marker-space", "screening-roc", "confusion")
        ]
        adds = column(
            w.HTML("<h2>What each member adds</h2>"),
            self._adds,
            text("Screening scores of the member alone, and of the panel without it.", "ks-muted"),
            classes="ks-card",
        )
        others = Substitutes(context, assay, self._panel).widget
        self._body = column(
            styled(w.Box([card.widget for card in self._cards]), "ks-plots"),
            Genes(context).widget,
            styled(w.Box([adds, others]), "ks-halves"),
        )
        self.head = row(
            self._title,
            field("Row of the table", "Or click a panel on the Screen tab.", self._number),
            classes="ks-card",
        )
        self.widget = self._body
        session.watch("screened picked", self._show_title)
        self._looks = Derived(session, "screened picked tab", self._panel, _looks)
        self._looks.watch(self._show_looks)

    def _panel(self) -> Arguments | None:
        screened = self._session.screened
        if self._session.tab != PANEL_TAB or not screened or not len(screened.result.scores):
            return None
        return screened.result, self._session.picked or 0

    def _show_title(self) -> None:
        screened, row = self._session.screened, self._session.picked or 0
        if not screened or not len(screened.result.scores):
            return
        result, names = screened.result, screened.result.panel(row)
        verdict = result.verdict
        standing = "This panel has no verdict so far, and its screening score is optimistic."
        if verdict and list(verdict.winner) == names:
            tries = about_tries(self._session.n_tried, verdict)
            standing = " ".join(["It is the winner.", verdict.sentence, *verdict.warnings, tries])
        elif (whole := result.screen_verdict) and not whole.signal:
            standing = f"{whole.about_any_panel} This panel's screening score is optimistic."
        elif verdict:
            standing = (
                "The verdict covers only the winner, in row 1. This panel's screening score is "
                "optimistic."
            )
        score = (
            f"Screening {result.metric.column} {result.scores[row]:.4f}, on {result.origin.name}."
        )
        self._title.value = (
            f'<p><span class="ks-headline">{escape(result.label(row))}</span> '
            f'<span class="ks-muted">{escape(score)}</span></p>' + paragraphs([standing])
        )
        with self._wiring.muted():
            self._number.max, self._number.value = len(result.scores), row + 1

    def _show_looks(self) -> None:
        looks = self._looks.value
        toggle_class(self._body, "ks-pending", not isinstance(looks, _Looks))
        if isinstance(looks, _Looks):
            space, roc, confusion = self._cards
            space.draw(plots.marker_space(looks.calls, looks.positive))
            roc.draw(
                plots.roc_curve(looks.calls, looks.positive, "Screening ROC curve, folds pooled")
            )
            confusion.draw(
                plots.confusion_matrix(looks.calls, looks.positive, "Screening calls, out of fold")
            )
        self._adds.value = numbers_html(looks.contributions if isinstance(looks, _Looks) else looks)
