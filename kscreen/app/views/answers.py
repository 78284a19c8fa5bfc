"""The frame of a section: its controls, its button, and an answer that says when it is stale."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd

from kscreen.app.code import IMPORT
from kscreen.app.questions import Question, ask, is_stale
from kscreen.app.views.context import Context, disable_while_busy
from kscreen.app.widgets.controls import (
    Wiring,
    code_html,
    column,
    paragraphs,
    row,
    show,
    styled,
    text,
    toggle_class,
)
from kscreen.app.widgets.table import PagedTable, Rows
from kscreen.common.words import title_of_column
from kscreen.io.export import table_bytes


class Section:
    """A subclass builds its widgets, calls `frame`, and draws an answer in `show_answer`."""

    trait: str  # of the session, which keeps the answer

    def __init__(self, context: Context) -> None:
        self._session, self._wiring, self._page = context.session, context.wiring, context.page
        self._stale, self._code = text(classes="ks-notice ks-warning"), w.HTML()
        self._question: Question | None = None
        self.words = text(classes=f"ks-{self.trait}-words")
        answer = getattr(self._session, self.trait)
        self.asked: dict[str, Any] = answer.literals if answer else {}
        running = self._session.interrupted
        self._resumes = bool(running and running.kind == self.trait)
        self.asked = running.arguments if running and self._resumes else self.asked

    def control(self, widget: w.Widget) -> Any:
        """Return a control whose value is part of the question."""
        return self._wiring.on_value(widget, lambda _: self._show_staleness())

    def choice(self, name: str, options: list[tuple[str, Any]], width: int = 136) -> Any:
        if not options and name in self.asked:  # They come with the data.
            options = [(self.asked[name], self.asked[name])]
        menu = w.Dropdown(options=options, layout={"width": f"{width}px"})
        menu.value = self.asked.get(name, menu.value)
        return self.control(menu)

    def number(self, name: str, usual: int, least: int, most: int) -> Any:
        kept = self.asked.get(name)
        value = kept if isinstance(kept, int) else usual
        return self.control(w.BoundedIntText(value, min=least, max=most, layout={"width": "90px"}))

    def switch(self, name: str, label: str, hint: str) -> Any:
        box = w.Checkbox(self.asked.get(name, False), description=label, tooltip=hint, indent=False)
        return self.control(box)

    def grid(self, *cards: Any) -> Any:
        return styled(w.Box([getattr(card, "widget", card) for card in cards]), "ks-plots")

    def frame(
        self, question: Question, label: str, head: list[Any], fields: list[Any], body: list[Any]
    ) -> None:
        session, self._question = self._session, question
        self._start = self._wiring.button(label, self._ask, "ks-primary")
        self._stale.value = (
            f"The data or settings have changed. Click {label} to bring this up to date."
        )
        self._form = column(
            *head, row(*fields, self._start, classes="ks-fields"), classes="ks-card"
        )
        self._invitation = text("Load data on the Data tab first.", "ks-muted")
        self._body = column(*body, self._code)
        self.widget = column(
            self._invitation, self._form, self._stale, self._body, classes=f"ks-of-{self.trait}"
        )
        session.watch("loaded extra_files", self.refit_controls)
        session.watch(self.trait, self._show)
        session.watch(
            f"loaded request extra_files screened picked locked cohort {self.trait}",
            self._show_staleness,
        )
        disable_while_busy(session, self._start)
        if self._resumes:
            session.interrupted = None
            self._wiring.guarded(self._ask)()

    def check(self) -> None:
        """Refuse a question that the controls leave open."""

    def show_data(self) -> None:
        """Fit the controls to the data in use."""

    def show_answer(self, found: Any) -> None:
        raise NotImplementedError

    @property
    def found(self) -> Any:
        return getattr(self._session, self.trait).found

    def say(self, headline: str, notes: Iterable[str], is_warning: bool = False) -> None:
        look = "ks-failed" if is_warning else "ks-muted"
        self.words.value = paragraphs([headline], "ks-headline") + paragraphs(
            [" ".join(notes)], look
        )

    def export(self, name: str, table: Any) -> None:
        table = table.reset_index() if any(table.index.names) else table
        self._page.save_file(f"{name}.csv", table_bytes(table, "csv"))

    def refit_controls(self) -> None:
        can_ask = self._session.loaded or (self._question and not self._question.takes_data)
        show(self._form, can_ask)
        show(self._invitation, not can_ask)
        if self._session.loaded:
            with self._wiring.muted():
                self.show_data()

    def _ask(self) -> None:
        assert self._question
        self.check()
        ask(self._session, self.trait, self._question)

    def _show(self) -> None:
        show(self._body, answer := getattr(self._session, self.trait))
        if answer:
            self._code.value = code_html(f"{IMPORT}\n{answer.code}")
            self.show_answer(answer.found)

    @property
    def is_stale(self) -> bool:
        return bool(self._question and is_stale(self._session, self.trait, self._question))

    def _show_staleness(self) -> None:
        if self._question:
            show(self._stale, stale := self.is_stale)
            toggle_class(self._body, "ks-stale", stale)


class Listing:
    """A long table, a page at a time."""

    def __init__(self, wiring: Wiring, on_pick: Callable[[int], None] = lambda row: None) -> None:
        self.widget = PagedTable(wiring.guarded(on_pick))

    def show(self, table: pd.DataFrame, names: list[str]) -> None:
        """The index and `names` come first."""
        first = [name for name in names if name in table]
        table = table[[*first, *table.columns.drop(first)]]
        self.widget.list_rows(np.arange(len(table)), partial(_page, table, len(first)), len(table))


def _page(table: pd.DataFrame, n_names: int, rows: Rows) -> pd.DataFrame:
    cells = (
        table.iloc[rows]
        .astype(object)
        .map(lambda cell: f"{cell:.3g}" if isinstance(cell, float) and cell == cell else cell)
    )
    page = cells.fillna("").reset_index().rename(columns=title_of_column)
    page.attrs["n_names"] = 1 + n_names
    return page
