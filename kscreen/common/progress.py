"""How long work tells its caller how far it is, and hears that it is no longer wanted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from kscreen.errors import Cancelled

Progress = Callable[[int, int], None]  # hears how many are done, and of how many
is_stopped: ContextVar[Callable[[], bool]] = ContextVar("is_stopped", default=lambda: False)


class Ticker:
    def __init__(self, total: int, progress: Progress | None) -> None:
        self.done, self.total, self._progress = 0, total, progress

    def step(self, count: int = 1) -> None:
        self.done += count
        if self._progress and count:
            self._progress(self.done, self.total)


@contextmanager
def heeding(stopped: Callable[[], bool]) -> Iterator[None]:
    token = is_stopped.set(stopped)
    try:
        yield
    finally:
        is_stopped.reset(token)


def check_stop() -> None:
    if is_stopped.get()():
        raise Cancelled
