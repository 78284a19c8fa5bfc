"""The picked panel's genes, with their links."""

from html import escape
from itertools import starmap
from typing import Any

import ipywidgets as w
import pandas as pd

from kscreen.app.session import PANEL_TAB
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, paragraphs, text
from kscreen.common.words import shortened
from kscreen.data.symbols import brief
from kscreen.explore.annotate import SITES, annotate, panel_links

_NONE = paragraphs(["None is known. If these are genes, click Load annotation on the Data tab."])


class Genes:
    def __init__(self, context: Context) -> None:
        self._session, self._table = context.session, text(classes="ks-scroll ks-genes")
        self.widget = column(w.HTML("<h2>Its genes</h2>"), self._table, classes="ks-card")
        self._session.watch("screened picked tab", self._show)

    def _show(self) -> None:
        screened = self._session.screened
        if self._session.tab != PANEL_TAB or not screened or not len(screened.result.scores):
            return
        symbols = screened.result.origin.symbols[screened.result.panel(self._session.picked or 0)]
        self._table.value = _html(annotate(symbols.index, symbols)) if symbols.count() else _NONE


def _html(genes: pd.DataFrame) -> str:
    def row(feature: object, gene: pd.Series) -> str:
        texts = shortened(brief(str(feature)), 30), gene["symbol"], gene["name"], gene["cytoband"]
        cells = [escape(shortened(text, 60)) for text in texts]
        cells += [_links(gene[list(SITES)].to_dict()) if gene["symbol"] else "No gene is known."]
        return f"<tr><td>{'</td><td>'.join(cells)}</td></tr>"

    rows, together = "".join(starmap(row, genes.fillna("").iterrows())), _links(panel_links(genes))
    note = '<span class="ks-muted">A link sends the names of its genes to that site.</span>'
    return f"<table>{rows}</table><p>{'Together: ' if together else ''}{together} {note}</p>"


def _links(addresses: dict[Any, str]) -> str:
    return " ".join(
        f'<a href="{escape(address)}" target="_blank" rel="noopener noreferrer">{site}</a>'
        for site, address in addresses.items()
    )
