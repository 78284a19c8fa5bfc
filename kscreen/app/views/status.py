"""The strip that shows progress and messages on every tab."""

from html import escape

import ipywidgets as w

from kscreen.app.jobs import Activity
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, row, show, text
from kscreen.words import duration


class Status:
    def __init__(self, context: Context) -> None:
        self._jobs = jobs = context.session.jobs
        button = context.wiring.button
        self._words, self._bar = text(classes="ks-grow"), w.FloatProgress(max=1)
        self._cancel = button("Cancel", jobs.cancel, "ks-small")
        self._progress = row(self._words, self._bar, self._cancel, classes="ks-notice ks-progress")
        self._message = text(classes="ks-grow")
        dismiss = button("Dismiss", lambda: setattr(jobs, "message", None), "ks-small")
        self._banner = row(self._message, dismiss, classes="ks-notice ks-banner")
        self.widget = column(self._banner, self._progress, classes="ks-status")
        jobs.observe(lambda _: self._show(), ["message", "activity"])
        self._show()

    def _show(self) -> None:
        message, activity = self._jobs.message, self._jobs.activity
        if message:
            self._message.value = f'<p role="alert">{escape(message.text)}</p>'
            is_error = message.kind == "error"
            (self._banner.add_class if is_error else self._banner.remove_class)("ks-error")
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
    return f"{activity.title}: {activity.done:,} of {activity.total:,}{estimate}"
