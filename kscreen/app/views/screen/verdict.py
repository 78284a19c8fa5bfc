"""Whether to believe the result on screen."""

from functools import partial

import ipywidgets as w

from kscreen.app import analysis
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, paragraphs, row, show, text, toggle_class
from kscreen.common.words import shortened
from kscreen.outcomes.verdict import UNTESTABLE, Verdict
from kscreen.validation.wording import about_tries


class VerdictCard:
    def __init__(self, context: Context) -> None:
        self._session = session = context.session
        button = partial(context.wiring.button, classes="ks-small")
        self._words = text(classes="ks-grow")
        self._start = button("Get the verdict", partial(analysis.judge, session))
        self._answers = row(
            button("Yes, chosen without them", partial(analysis.analyze, session, prior_list=True)),
            button("No, or not sure", partial(analysis.analyze, session, prior_list=False)),
        )
        self._group = button("", self._keep_together)
        self.widget: w.Box = row(
            self._words,
            column(self._start, self._answers, self._group),
            classes="ks-notice ks-verdict",
        )
        session.watch("screened tried", self._show)
        session.jobs.observe(
            lambda change: None if change.new and change.new.done else self._show(), "activity"
        )

    def _keep_together(self) -> None:
        if self._session.screened and (verdict := self._session.screened.result.verdict):
            folds = self._session.request.settings.folds
            analysis.analyze(
                self._session, groups=verdict.likely_groups, folds=10 if folds == "loo" else folds
            )

    def _show(self) -> None:
        if not (screened := self._session.screened):
            return
        result, activity = screened.result, self._session.jobs.activity
        verdict, is_coming = result.verdict, bool(activity and activity.is_background)
        whole = result.reduced_from and result.reduced_from.verdict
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
            self._words.value = paragraphs([f"{kind}."], "ks-headline") + paragraphs(
                [f"Before Reduce: {whole.sentence}"] if whole else []
            )
        show(
            self._start,
            not verdict and can_have_one and not activity and screened.result.origin.has_data,
        )
        show(
            self._answers,
            verdict and verdict.kind == UNTESTABLE and result.settings.prior_list is None,
        )
        show(self._group, verdict and verdict.likely_groups)
        if verdict and verdict.likely_groups:
            self._group.description = f"Keep each {shortened(verdict.likely_groups, 24)} together"
        toggle_class(
            self.widget,
            "ks-signal",
            is_good := verdict and verdict.signal and verdict.beats_guessing,
        )
        toggle_class(
            self.widget, "ks-warning", (verdict and not is_good) or (whole and not whole.signal)
        )

    def _describe(self, verdict: Verdict) -> str:
        details = (
            f"<details><summary>What was tested</summary>{paragraphs(verdict.details)}</details>"
        )
        return (
            paragraphs([verdict.sentence], "ks-headline")
            + paragraphs(verdict.warnings)
            + f'<div class="ks-aside">{paragraphs([about_tries(self._session.n_tried, verdict)])}'
            + f"{details if verdict.details else ''}</div>"
        )
