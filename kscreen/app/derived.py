"""Values that follow the session, and are worked out in the background."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import traitlets

from kscreen.app.jobs import holding
from kscreen.app.session import Request, Session
from kscreen.dataset import Dataset
from kscreen.errors import KscreenError

_SETTLING_SECONDS = 0.3
# One for all, since each may need a copy of the matrix, and would skew another's timing.
_THREAD = ThreadPoolExecutor(1, thread_name_prefix="kscreen-derived")


class Derived(traitlets.HasTraits):
    """`value` is None while it is being worked out, and a KscreenError if that failed."""

    value: Any = holding()

    def __init__(
        self,
        session: Session,
        work: Callable[[Dataset, Request], object],
        depends_on: Callable[[Request], Hashable] = lambda request: request,
    ) -> None:
        super().__init__()
        self._session, self._work, self._depends_on = session, work, depends_on
        self._key: Hashable = None
        session.watch("request", self._renew)
        session.jobs.observe(self._resume, "activity")

    def _resume(self, change: Any) -> None:
        if not change.new and self.value is None:
            _THREAD.submit(self._work_out, self._key, 0)

    def _renew(self) -> None:
        if (key := self._depends_on(self._session.request)) != self._key:
            self._key, self.value = key, None
            _THREAD.submit(self._work_out, key, time.monotonic() + _SETTLING_SECONDS)

    def _work_out(self, key: Hashable, start: float) -> None:
        time.sleep(max(0, start - time.monotonic()))
        session = self._session
        with session.jobs.changing():
            loaded, request = session.loaded, session.request
        # A running job would skew the timing. Its end asks again.
        if key is not self._key or session.jobs.activity or not loaded or self.value is not None:
            return
        try:
            value = self._work(loaded.data, request)
        except KscreenError as error:
            value = error
        with session.jobs.changing():
            if key is self._key:
                self.value = value
