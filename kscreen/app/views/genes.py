"""The picked panel's genes, with their links."""

from html import escape

import ipywidgets as w
import pandas as pd

from kscreen.annotation.annotate import annotate
from kscreen.annotation.links import SITES, panel_links
from kscreen.app.session import PANEL_TAB
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, show, text


class Genes:
    def __init__(self, context: Context) -> None:
        self._session, self._table = context.session, text(classes="ks-scroll ks-genes")
        self.widget = column(w.HTML("<h2>Its genes</h2>"), self._table, classes="ks-card")
        self._session.watch("outcome picked tab", self._show)

    def _show(self) -> None:
        outcome = self._session.outcome
        if self._session.tab != PANEL_TAB or not outcome or not len(outcome.result.scores):
            return
        symbols = outcome.result.study.symbols[
            outcome.result.panel(self._session.picked or 0)
        ].dropna()
        show(self.widget, len(symbols))
        if len(symbols):
            self._table.value = _html(annotate(symbols.index, symbols))


def _html(genes: pd.DataFrame) -> str:
    rows = "".join(
        "<tr>"
        + "".join(
            f"<td>{escape(str(cell))}</td>"
            for cell in (feature, gene["symbol"], gene["name"], gene["cytoband"])
        )
        + f"<td>{_links({site: gene[site] for site in SITES})}</td></tr>"
        for feature, gene in genes.fillna("").iterrows()
    )
    together = _links(panel_links(genes))
    note = '<span class="ks-muted">A link sends the names of its genes to that site.</span>'
    return f"<table>{rows}</table><p>{'Together: ' * bool(together)}{together} {note}</p>"


def _links(addresses: dict[str, str]) -> str:
    return " ".join(
        f'<a href="{escape(address)}" target="_blank" rel="noopener noreferrer">{site}</a>'
        for site, address in addresses.items()
    )
