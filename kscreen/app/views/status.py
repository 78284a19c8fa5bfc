"""The strip that shows progress and messages on every tab."""

from html import escape

import ipywidgets as w

from kscreen.app.jobs import Activity
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, row, show, text, toggle_class
from kscreen.common.remedies import worded_for
from kscreen.common.words import duration, large_count


class Status:
    def __init__(self, context: Context) -> None:
        self._jobs = jobs = context.session.jobs
        self._button = button = context.wiring.button
        self._words, self._bar = text(classes="ks-grow"), w.FloatProgress(max=1)
        self._cancel = button("Cancel", jobs.cancel, "ks-small")
        self._progress = row(self._words, self._bar, self._cancel, classes="ks-notice ks-progress")
        self._message = text(classes="ks-grow")
        self._offers = row()
        dismiss = button("Dismiss", lambda: setattr(jobs, "message", None), "ks-small")
        self._banner = row(self._message, self._offers, dismiss, classes="ks-notice ks-banner")
        self.widget = column(self._banner, self._progress, classes="ks-status")
        jobs.observe(lambda _: self._show(), ["message", "activity"])
        jobs.observe(lambda _: self._show_offers(), "message")
        self._show()

    def _show_offers(self) -> None:
        offers = self._jobs.message.offers if self._jobs.message else ()
        self._offers.children = [self._button(*offer, "ks-small") for offer in offers]

    def _show(self) -> None:
        message, activity = self._jobs.message, self._jobs.activity
        if message:
            self._message.value = f'<p role="alert">{escape(worded_for("page", message.text))}</p>'
            is_error = message.kind == "error"
            toggle_class(self._banner, "ks-error", is_error)
        if activity:
            self._words.value = escape(_describe(activity))
            self._bar.value = activity.done / (activity.total or 1)
            show(self._bar, activity.total)
            show(self._cancel, activity.can_cancel)
        show(self._banner, message)
        show(self._progress, activity)
        show(self.widget, message or activity)


def _describe(activity: Activity) -> str:
    if not activity.done:
        return f"{activity.title}…"
    left = activity.seconds * (activity.total - activity.done) / activity.done
    estimate = f", about {duration(left)} left" if activity.seconds > 1 else ""
    return f"{activity.title}: {activity.done:,} of {large_count(activity.total)}{estimate}"
