"""The frame of a section: its controls, its button, and an answer that says when it is stale."""

from functools import partial
from typing import Any

import ipywidgets as w

from kscreen.app.asking import Question, ask, is_stale
from kscreen.app.code import IMPORT
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import code_html, column, row, show, text, toggle_class


class Section:
    """A subclass builds its widgets, calls `frame`, and draws an answer in `show_answer`."""

    def __init__(self, context: Context) -> None:
        self._session, self._wiring, self._page = context.session, context.wiring, context.page
        self._stale, self._code = text(classes="ks-notice ks-warning"), w.HTML()
        self._question: Question | None = None

    def control(self, widget: w.Widget) -> Any:
        """Return a control whose value is part of the question."""
        return self._wiring.on_value(widget, lambda _: self._show_staleness())

    def frame(
        self, question: Question, label: str, head: list[Any], fields: list[Any], body: list[Any]
    ) -> None:
        session, self._question = self._session, question
        self._start = self._wiring.button(label, partial(ask, session, question), "ks-primary")
        self._stale.value = (
            f"The data or settings have changed. Click {label} to bring this up to date."
        )
        self._form = column(
            *head, row(*fields, self._start, classes="ks-fields"), classes="ks-card"
        )
        self._invitation = text("Load data on the Data tab first.", "ks-muted")
        self._body = column(*body, self._code)
        self.widget = column(self._invitation, self._form, self._stale, self._body)
        session.watch("loaded", self._show_form)
        session.watch(question.trait, self._show)
        session.watch(
            f"loaded request knowledge outcome picked {question.trait}", self._show_staleness
        )
        session.jobs.observe(self._show_busy, "activity")

    def show_data(self) -> None:
        """Fit the controls to the data in use."""

    def show_answer(self, found: Any) -> None:
        raise NotImplementedError

    @property
    def found(self) -> Any:
        assert self._question
        return getattr(self._session, self._question.trait).found

    def _show_busy(self, _: object) -> None:
        self._start.disabled = self._session.jobs.is_busy

    def _show_form(self) -> None:
        show(self._form, self._session.loaded)
        show(self._invitation, not self._session.loaded)
        if self._session.loaded:
            with self._wiring.muted():
                self.show_data()

    def _show(self) -> None:
        assert self._question
        show(self._body, answer := getattr(self._session, self._question.trait))
        if answer:
            self._code.value = code_html(f"{IMPORT}\n{answer.code}")
            self.show_answer(answer.found)

    def _show_staleness(self) -> None:
        if self._question:
            show(self._stale, stale := is_stale(self._session, self._question))
            toggle_class(self._body, "ks-stale", stale)
