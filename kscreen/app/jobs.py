"""Work that must not freeze the page, and errors that must not vanish."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Event, RLock
from time import monotonic
from typing import Any, NamedTuple

import traitlets

from kscreen.common.words import shortened
from kscreen.errors import Cancelled, ChoiceError, KscreenError

_log = logging.getLogger("kscreen")
_REPORTING_SECONDS = 0.3  # Each report has the browser draw, on the cores that do the work.
_OPTION_LABELS = {
    "decimal": {".": "Point (1,234.5)", ",": "Comma (1.234,5)"},
    "samples_in": {"rows": "In rows", "columns": "In columns", "long": "A row for each value"},
    "text_means": {
        "low": "Too low to measure",
        "high": "Too high to measure",
        "missing": "Missing",
    },
}

Action = Callable[[], None]


class Message(NamedTuple):
    kind: str  # "error", "question" or "info"
    text: str
    offers: tuple[tuple[str, Action], ...] = ()


_WAITING = Message("info", "That will start once the verdict is done, or when you cancel it.")


class Activity(NamedTuple):
    title: str
    can_cancel: bool = False
    done: int = 0
    total: int = 0
    seconds: float = 0.0
    is_background: bool = False  # whether the user may go on meanwhile
    running: Any = None  # how to start it again after a reload


def holding(default: object = None) -> Any:
    return traitlets.Any(default)


class Jobs(traitlets.HasTraits):
    """Runs one job at a time in the background, and says what is going on."""

    message: Message | None = holding()
    activity: Activity | None = holding()

    def __init__(self) -> None:
        super().__init__()
        self.cancelled = Event()
        self._lock = RLock()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="kscreen-job")
        self._started, self.n_queued = 0.0, 0

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Wrap every change of the session: one at a time, with any error shown."""
        with self._lock, self.errors_shown():
            yield

    @property
    def is_busy(self) -> bool:
        return bool(self.activity and not self.activity.is_background)

    def overtake(self) -> None:
        """Stop a job in the background, whose result is no longer wanted."""
        if self.activity and self.activity.is_background:
            self.cancel()

    def start(self, activity: Activity, job: Callable[[], Action]) -> None:
        """Queue a job. It changes nothing itself, but returns the change to make."""
        self.message = self.message if activity.is_background else None
        if self.activity and self.activity.is_background and not self.cancelled.is_set():
            self.message = _WAITING
        self.activity = self.activity or activity
        self.n_queued += 1
        self._thread.submit(self._run, activity, job)

    def go_on(self, activity: Activity, change: Action) -> None:
        """From within a job: show what it has so far, and say what it does next."""
        with self.changing():
            self.activity = activity
            change()

    def inform(self, text: str, offers: tuple[tuple[str, Action], ...] = ()) -> None:
        """Show news, unless that would hide an error that the user has had no time to see."""
        if not self.message or self.message.kind == "info":
            self.message = Message("info", text, offers) if text else None

    def cancel(self) -> None:
        if self.activity:
            self.cancelled.set()

    def report(self, done: int, total: int) -> None:
        with self._lock:
            if self.activity:
                self._started = self._started if self.activity.done else monotonic()
                seconds = monotonic() - self._started
                if not self.activity.done or seconds > self.activity.seconds + _REPORTING_SECONDS:
                    self.activity = self.activity._replace(done=done, total=total, seconds=seconds)

    def wait(self) -> None:
        """Return once the jobs queued so far, and any that they start, are done."""
        while self._thread.submit(lambda: self.activity or self.n_queued).result():
            pass

    def _run(self, activity: Activity, job: Callable[[], Action]) -> None:
        with self.changing():
            self.activity, self.n_queued = activity, self.n_queued - 1
            self.message = None if self.message is _WAITING else self.message
        change: Action | None = None
        with self.errors_shown():
            try:
                change = job()
            finally:
                self._leave_if_exiting()
        # In one step, so that a click on what the change shows never finds the job still running.
        with self.changing():
            self.activity = None
            self.cancelled.clear()
            if change is not None:
                change()

    def _leave_if_exiting(self) -> None:
        """A reload ends the kernel, which breaks a job. It must stay on record as unfinished."""
        try:
            self._thread.submit(lambda: None)
        except RuntimeError:
            raise SystemExit from None

    @contextmanager
    def errors_shown(self) -> Iterator[None]:
        try:
            yield
        except Cancelled:
            self.inform("Cancelled.")
        except KscreenError as error:
            self.message = Message("error", str(error))
        except Exception as error:
            _log.exception("Unexpected error")
            text = f"kscreen met an unexpected error ({type(error).__name__}: {error})."
            self.message = Message("error", text)


def offer(jobs: Jobs, choice: ChoiceError, retry: Callable[..., Any]) -> Action:
    """Return the action of asking a question, whose answer is a keyword of `retry`."""
    keyword = choice.keyword.removeprefix("labels_")
    labels = _OPTION_LABELS.get(keyword, {})
    offers = tuple(
        (labels.get(option, shortened(option, 30)), partial(retry, **{keyword: option}))
        for option in choice.options
    )
    return partial(setattr, jobs, "message", Message("question", f"{choice.question}:", offers))
