"""Who does the work. A job is a function of an item and an event that tells it to stop."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from threading import Event
from typing import Any

from kscreen.common.threads import default_workers, in_order

Job = Callable[[Any, Event], Any]
Submit = Callable[[Any], Future[Any]]


class Executor(ABC):
    is_remote = False

    @property
    @abstractmethod
    def size(self) -> int:
        """How many items it works on at once."""

    @abstractmethod
    def submitting(self, job: Job, cancel: Event) -> AbstractContextManager[Submit]:
        """Whatever is still running at the end is told to stop."""

    @abstractmethod
    def map(self, job: Job, items: Iterable[Any], cancel: Event) -> Iterator[Any]:
        """Yield the results in order. Only a few items are drawn ahead."""


class Following(Event):
    """An event that also counts as set once `is_other_set` says so."""

    def __init__(self, is_other_set: Callable[[], bool]) -> None:
        super().__init__()
        self._is_other_set = is_other_set

    def is_set(self) -> bool:
        return super().is_set() or self._is_other_set()


class Threads(Executor):
    def __init__(self, workers: int | None) -> None:
        self._size = workers or default_workers()

    @property
    def size(self) -> int:
        return self._size

    @contextmanager
    def submitting(self, job: Job, cancel: Event) -> Iterator[Submit]:
        stop = Following(cancel.is_set)
        with ThreadPoolExecutor(self._size, thread_name_prefix="kscreen") as pool:
            try:
                yield lambda item: pool.submit(job, item, stop)
            finally:
                stop.set()

    def map(self, job: Job, items: Iterable[Any], cancel: Event) -> Iterator[Any]:
        return in_order(lambda item: job(item, cancel), items, self._size, most=1024)
