"""Whether a panel beats its best single marker, and the clinical columns alone."""

import ipywidgets as w

from kscreen.app.assay import Assay
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, numbers_html, row, show, styled, text
from kscreen.screening.columns import includable

_MOST_COLUMNS = 40


class RivalsCard:
    def __init__(self, context: Context, assay: Assay) -> None:
        self._session, self._source = context.session, object()
        self._boxes = styled(w.Box(), "ks-ticks")
        self._table = text(classes="ks-scroll ks-rivals")
        start = context.wiring.button(
            "Compare with simpler tests",
            lambda: assay.compare([box.description for box in self._boxes.children if box.value]),
        )
        self._hint = text("Tick clinical columns to see what they give alone.", "ks-muted")
        self.widget = column(
            w.HTML(
                "<h2>Added value: does the panel beat a single marker, or what is known "
                "anyway?</h2>"
            ),
            self._boxes,
            row(start, self._hint),
            self._table,
            classes="ks-card",
        )
        self._session.watch("outcome rivals", self._show)

    def _show(self) -> None:
        outcome, rivals = self._session.outcome, self._session.rivals
        is_possible = outcome and outcome.result.study.has_data and not outcome.result.reduced_from
        show(self.widget, is_possible)
        if not outcome or not is_possible:
            return
        if (data := outcome.result.study.data) is not self._source:
            self._source = data
            self._boxes.children = [_box(name) for name in includable(data.samples)[:_MOST_COLUMNS]]
        for box in self._boxes.children:
            box.value |= box.description in outcome.result.settings.include
        show(self._hint, self._boxes.children)
        is_current = rivals and rivals.request == outcome.request
        show(self._table, is_current)
        if rivals and is_current:
            titles = {
                "nested_score": f"Nested {outcome.result.study.metric.column}",
                "low": "95% from",
                "high": "to",
            }
            self._table.value = numbers_html(rivals.table.rename(columns=titles), ".2f")


def _box(name: str) -> w.Checkbox:
    return w.Checkbox(description=name, indent=False)
