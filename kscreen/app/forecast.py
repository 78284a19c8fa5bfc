"""The number of panels and the time that Analyze would take, kept up with the settings."""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import traitlets

from kscreen.app.jobs import holding
from kscreen.app.session import Request, Session
from kscreen.errors import KscreenError
from kscreen.screening.plan import Estimate
from kscreen.screening.screen import estimate

_SETTLING_SECONDS = 0.3


class Forecast(traitlets.HasTraits):
    """Timing a sample also compiles the chosen classifier, ahead of the click."""

    value: Estimate | KscreenError | None = holding()  # None while it is being worked out

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="kscreen-forecast")
        session.watch("request", self._renew)
        session.jobs.observe(self._resume, "activity")

    def _resume(self, change: Any) -> None:
        if not change.new and not self.value:
            self._renew()

    def _renew(self) -> None:
        self.value = None
        self._thread.submit(self._work_out, self._session.request, time.monotonic())

    def _work_out(self, request: Request, asked: float) -> None:
        time.sleep(max(0, asked + _SETTLING_SECONDS - time.monotonic()))
        session = self._session
        # A running job would skew the timing. Its end asks again.
        if (
            request is not session.request
            or session.jobs.activity
            or not session.loaded
            or self.value
        ):
            return
        value: Estimate | KscreenError
        try:
            options = request.settings.changed()
            value = estimate(
                session.loaded.data, request.positive, negative=request.negative, **options
            )
        except KscreenError as error:
            value = error
        with session.jobs.changing():
            if request is session.request:
                self.value = value
