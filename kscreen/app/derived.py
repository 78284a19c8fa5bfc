"""Values that follow the session, and are worked out in the background."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import traitlets

from kscreen.app.jobs import holding
from kscreen.app.session import Session
from kscreen.errors import KscreenError

_SETTLING_SECONDS = 0.3
# One for all, since each may need a copy of the matrix, and would skew another's timing.
_THREAD = ThreadPoolExecutor(1, thread_name_prefix="kscreen-derived")

Arguments = tuple[Any, ...]


class Derived(traitlets.HasTraits):
    """`value` is `work(*arguments())`: None while it is worked out, a KscreenError if it failed.

    `arguments` is asked whenever one of the `watched` traits changes, and may decline with None.
    With `is_timed`, the work waits for the controls to settle and for any job to end.
    """

    value: Any = holding()

    def __init__(
        self,
        session: Session,
        watched: str,
        arguments: Callable[[], Arguments | None],
        work: Callable[..., object],
        is_timed: bool = False,
    ) -> None:
        super().__init__()
        self._jobs = session.jobs
        self._arguments = arguments
        self._work = work
        self._is_timed = is_timed
        self._asked: Arguments = ()
        session.watch(watched, self.renew)
        session.jobs.observe(self._resume, "activity")

    def watch(self, show: Callable[[], None]) -> None:
        self.observe(lambda _: show(), "value")
        show()

    def renew(self) -> None:
        if (asked := self._arguments()) is not None and asked != self._asked:
            self._asked, self.value = asked, None
            _THREAD.submit(
                self._work_out, asked, time.monotonic() + _SETTLING_SECONDS * self._is_timed
            )

    def _resume(self, change: Any) -> None:
        if self._is_timed and self._asked and not change.new and self.value is None:
            _THREAD.submit(self._work_out, self._asked, 0)

    def _work_out(self, asked: Arguments, start: float) -> None:
        time.sleep(max(0, start - time.monotonic()))
        if (
            asked is not self._asked
            or self.value is not None
            or (self._is_timed and self._jobs.activity)
        ):
            return
        with self._jobs.errors_shown():
            try:
                value = self._work(*asked)
            except KscreenError as error:
                value = error
            with self._jobs.changing():
                if asked is self._asked:
                    self.value = value
