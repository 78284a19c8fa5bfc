"""The good panels taken together."""

from typing import NamedTuple

import ipywidgets as w
import numpy as np
import pandas as pd

from kscreen.app.derived import Arguments, Derived
from kscreen.app.session import PANEL_TAB
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, numbers_html, paragraphs, show, styled, text
from kscreen.app.widgets.table import PagedTable
from kscreen.common.words import counted
from kscreen.data.symbols import with_labels
from kscreen.screening.calls import NEARLY_ALL, errors_of, hard_samples, n_good
from kscreen.screening.confidence_set import not_worse
from kscreen.screening.result import Result
from kscreen.screening.usage import disjoint_panels, marker_usage

_ROWS = 10
_TITLES = {
    "share_wrong": "Panels that miss it",
}


class _Survey(NamedTuple):
    result: Result
    n_compared: int
    not_worse: pd.DataFrame
    usage: pd.DataFrame
    disjoint: pd.DataFrame
    hard: pd.DataFrame


def _survey(result: Result) -> _Survey:
    errors = errors_of(result)
    return _Survey(
        result,
        len(errors),
        not_worse(result, errors=errors),
        marker_usage(result),
        disjoint_panels(result),
        hard_samples(result, errors=errors),
    )


class GoodPanels:
    def __init__(self, context: Context) -> None:
        self._session = session = context.session
        self._table = PagedTable(context.wiring.guarded(session.pick))
        self._texts = {
            name: text(classes=f"ks-scroll ks-{name}")
            for name in ("equals", "usage", "disjoint", "hard")
        }

        def card(title: str, *content: w.Widget) -> w.Box:
            return column(w.HTML(f"<h2>{title}</h2>"), *content, classes="ks-card")

        cards = [
            card("Panels not shown worse than the best", self._texts["equals"], self._table),
            card("The commonest markers", self._texts["usage"]),
            card("The best panels that share no marker", self._texts["disjoint"]),
            card("Samples that most panels miss", self._texts["hard"]),
        ]
        self.widget = styled(w.Box(cards), "ks-halves ks-quarters")
        self._survey = Derived(session, "screened tab", self._result, _survey)
        self._survey.watch(self._show)
        session.watch("picked", self._mark)

    def _result(self) -> Arguments | None:
        screened = self._session.screened
        is_wanted = self._session.tab == PANEL_TAB and screened and len(screened.result.scores)
        return (screened.result,) if screened and is_wanted else None

    def _mark(self) -> None:
        found, picked = self._survey.value, self._session.picked or 0
        if isinstance(found, _Survey):
            self._table.mark(picked if picked in found.not_worse.index else None)

    def _show(self) -> None:
        found, texts = self._survey.value, self._texts
        show(self._table, isinstance(found, _Survey))
        if not isinstance(found, _Survey):
            for each in texts.values():
                each.value = numbers_html(found)
            return
        result, good = found.result, f"the best {counted(n_good(found.result), 'panel')}"
        size, score = result.members.shape[1], f"Screening {result.metric.column}"
        equals = (
            f"Of the best {counted(found.n_compared, 'panel')}, {len(found.not_worse):,} could be "
            "as good as the winner."
        )
        texts["equals"].value = paragraphs([equals], "ks-muted")

        def listed(rows: np.ndarray) -> pd.DataFrame:
            table = result.rows(rows, labelled=True).iloc[:, : size + 1]
            return table.rename(columns={result.metric.column: score})

        self._table.list_rows(np.asarray(found.not_worse.index), listed, result.n_passed)
        self._mark()

        stability = " Candidate and In winner are shares of the verdict's outer folds."
        texts["usage"].value = numbers_html(
            with_labels(found.usage.head(_ROWS)), ".0%"
        ) + paragraphs([f"Among {good}.{stability * ('winner' in found.usage)}"], "ks-muted")
        disjoint = listed(np.asarray(found.disjoint.index))
        texts["disjoint"].value = numbers_html(
            disjoint.set_axis(disjoint.index + 1).rename_axis("Row")
        )
        how = f"at least {NEARLY_ALL:.0%} of {good} call wrongly"
        is_reliable = result.verdict and result.verdict.signal and result.verdict.beats_guessing
        weak = (
            " Check their labels."
            if is_reliable
            else " The panels are not shown to beat guessing, so the fault may well be theirs."
        )
        hard = f"{counted(len(found.hard), 'sample')} that {how}.{weak}"
        hard = (
            hard
            if len(found.hard)
            else f"There is no sample that {how}, in a class that they mostly get right."
        )
        table = (
            numbers_html(found.hard.head(_ROWS).rename(columns=_TITLES), ".0%")
            if len(found.hard)
            else ""
        )
        texts["hard"].value = paragraphs([hard], "ks-muted") + table
