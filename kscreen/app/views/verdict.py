"""Whether to believe the result on screen."""

from functools import partial
from html import escape

import ipywidgets as w

from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, paragraphs, row, show, text, toggle_class
from kscreen.screening.verdict import UNTESTABLE, Verdict
from kscreen.validation.permutation import LEVEL
from kscreen.words import shortened


class VerdictCard:
    def __init__(self, context: Context) -> None:
        self._session = session = context.session
        button = partial(context.wiring.button, classes="ks-small")
        self._words = text(classes="ks-grow")
        self._start = button("Get the verdict", session.judge)
        self._answers = row(
            button("Yes, chosen without them", partial(session.analyze, prior_list=True)),
            button("No, or not sure", partial(session.analyze, prior_list=False)),
        )
        self._group = button("", self._keep_together)
        self.widget: w.Box = row(
            self._words,
            column(self._start, self._answers, self._group),
            classes="ks-notice ks-verdict",
        )
        session.watch("outcome tried", self._show)
        session.jobs.observe(
            lambda change: None if change.new and change.new.done else self._show(), "activity"
        )

    def _keep_together(self) -> None:
        if self._session.outcome and (verdict := self._session.outcome.result.verdict):
            folds = self._session.request.settings.folds
            self._session.analyze(
                groups=verdict.likely_groups, folds=10 if folds == "loo" else folds
            )

    def _show(self) -> None:
        if not (outcome := self._session.outcome):
            return
        result, activity = outcome.result, self._session.jobs.activity
        verdict, is_coming = result.verdict, bool(activity and activity.is_background)
        can_have_one = not (result.reduced_from or result.partial)
        if verdict:
            self._words.value = self._describe(verdict)
        elif can_have_one:
            words = (
                "Testing whether to believe these panels…"
                if is_coming
                else "These panels have no verdict yet."
            )
            self._words.value = paragraphs([words], "ks-headline")
        else:
            kind = (
                "Reduced panels do not inherit the verdict"
                if result.reduced_from
                else "A partial screen has no verdict"
            )
            self._words.value = paragraphs([f"{kind}."], "ks-headline")
        show(
            self._start,
            not verdict and can_have_one and not activity and outcome.result.study.has_data,
        )
        show(
            self._answers,
            verdict and verdict.kind == UNTESTABLE and result.settings.prior_list is None,
        )
        show(self._group, verdict and verdict.likely_groups)
        if verdict and verdict.likely_groups:
            self._group.description = f"Keep each {shortened(verdict.likely_groups, 24)} together"
        toggle_class(self.widget, "ks-signal", verdict and verdict.signal)
        toggle_class(self.widget, "ks-warning", verdict and not verdict.signal)

    def _describe(self, verdict: Verdict) -> str:
        n_tried = self._session.n_tried
        tried = "This is the first setting tried on these data."
        if n_tried > 1:
            tried = (
                f"You have tried {n_tried} settings on these data, and p does not allow for that"
            )
            allowed = min(1, n_tried * verdict.p_value)
            tried += (
                f": allowing for it, p is at most {allowed:.2g}."
                if verdict.p_value <= LEVEL
                else "."
            )
        details = paragraphs(verdict.details)
        folded = f"<details><summary>{escape(tried)} What was tested…</summary>{details}</details>"
        return (
            paragraphs([verdict.sentence], "ks-headline")
            + paragraphs(verdict.warnings)
            + (folded if details else paragraphs([tried], "ks-muted"))
        )
