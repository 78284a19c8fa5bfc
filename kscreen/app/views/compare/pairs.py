"""Rules of top scoring pairs."""

from html import escape
from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd

from kscreen import plots
from kscreen.app.assay import Assay
from kscreen.app.questions import Question
from kscreen.app.views.answers import Section
from kscreen.app.views.context import Context
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import column, field, paragraphs, row, show, text
from kscreen.app.widgets.table import PagedTable, Rows
from kscreen.comparing.top_pairs import PairRules, top_pairs
from kscreen.settings import OF_PAIRS

_COUNTS = [("By cross-validation", "auto"), ("1 (TSP)", 1), *((str(k), k) for k in (3, 5, 7, 9))]


class Pairs(Section):
    trait = "rules"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        button, self._k = self._wiring.button, self.choice("k", _COUNTS, 170)
        self._modified = self.switch(
            "modified",
            "Treat equal values as a relation of their own (M-k-TSP)",
            "It matters where many values are zero or undetected",
        )
        self._table = PagedTable(self._wiring.guarded(self._pick))
        self._scatter = PlotCard(context, "pair", "ks-beside")
        self._votes = PlotCard(context, "votes", "ks-whole")
        assay = Assay(self._session)
        self._lock = button(
            "Lock these rules",
            lambda: assay.lock_rules(self.found),
            hint="To save them, and to validate them on new samples",
        )
        listing = column(
            w.HTML("<h2>The rules' pairs, and all that score as well</h2>"),
            self._table,
            row(button("Export CSV", lambda: self.export("pairs", self._pairs), "ks-small")),
            classes="ks-card ks-listing ks-pairs",
        )
        self._details = self.grid(listing, self._scatter, self._votes)
        head = [
            w.HTML("<h2>Which of two features is higher? Rules that need no normalisation</h2>"),
            text(
                "Every pair of all features is scored. The classes are chosen on the Screen tab.",
                "ks-muted",
            ),
        ]
        fields = [field("Pairs", "k: how many pairs vote.", self._k), self._modified]
        question = Question("Scoring all pairs", top_pairs, self._arguments, True)
        body = [column(self.words, row(self._lock), classes="ks-card"), self._details]
        self.frame(question, "Find rules", head, fields, body)

    def _arguments(self) -> dict[str, Any]:
        own = {"k": self._k.value, "modified": self._modified.value}
        return self._session.request.arguments(OF_PAIRS) | own

    def show_answer(self, found: PairRules) -> None:
        rules = "".join(f"<li>{escape(sentence)}</li>" for sentence in found.sentences)
        self.words.value = (
            paragraphs([found.expectation], "ks-headline")
            + f"<ol>{rules}</ol>"
            + paragraphs([" ".join([found.description, *found.notes])], "ks-muted")
        )
        show(self._details, found.model.k_)
        show(self._lock, found.model.k_ and found.balanced_accuracy)
        if found.model.k_:
            own = found.rules.assign(Rule=[str(at + 1) for at in range(found.model.k_)])
            pairs = pd.concat([own, found.equally_good.assign(Rule="")], ignore_index=True)
            self._pairs = pairs.drop_duplicates(["first", "second"], ignore_index=True)
            self._table.list_rows(np.arange(len(self._pairs)), self._rows, len(self._pairs))
            self._votes.draw(plots.vote_map(found))
            self._pick(0)

    def _rows(self, rows: Rows) -> pd.DataFrame:
        page = self._pairs.iloc[rows]
        names = {side.title(): self.found.named(page[side]) for side in ("first", "second")}
        scores = {"Score Δ": page["delta"], "Tie-break Γ": page["gamma"].map("{:,.1f}".format)}
        table = pd.DataFrame(names, page.index).assign(Rule=page["Rule"], **scores)
        table.attrs["n_names"] = 2
        return table

    def _pick(self, row: int) -> None:
        self._table.mark(row)
        self._scatter.draw(plots.pair_scatter(self.found, tuple(self._pairs.iloc[row, :2])))
