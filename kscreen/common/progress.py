"""Counts the steps of long work for a caller's `progress`."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # hears how many are done, and of how many


class Ticker:
    def __init__(self, total: int, progress: Progress | None) -> None:
        self.done, self.total, self._progress = 0, total, progress

    def step(self, count: int = 1) -> None:
        self.done += count
        if self._progress and count:
            self._progress(self.done, self.total)
