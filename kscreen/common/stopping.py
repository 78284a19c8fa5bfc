"""How work deep in a call hears that it is no longer wanted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from kscreen.errors import Cancelled

is_stopped: ContextVar[Callable[[], bool]] = ContextVar("is_stopped", default=lambda: False)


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
