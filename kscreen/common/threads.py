"""Work that releases the GIL, spread over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from threading import current_thread
from typing import TypeVar

import numpy as np

from kscreen.common.arrays import Floats

Item = TypeVar("Item")
Done = TypeVar("Done")
_FEWEST_TO_SHARE = 4000
_POLL_SECONDS = 0.1
_NAME = "kscreen-helper"
_is_alone = ContextVar("is_alone", default=False)


@contextmanager
def alone() -> Iterator[None]:
    """Keep to this thread, since the other cores have work of their own."""
    token = _is_alone.set(True)
    try:
        yield
    finally:
        _is_alone.reset(token)


@cache
def default_workers() -> int:
    """Return the cores that this process may use, a container's quota included."""
    from joblib import cpu_count

    return int(cpu_count())


def in_parts(function: Callable[..., Floats], *arguments: Floats | float) -> Floats:
    """Apply a slow elementwise function to arrays of one length, a part on each thread."""
    arrays = np.broadcast_arrays(*arguments)
    n_parts = min(default_workers(), 1 + len(arrays[0]) // _FEWEST_TO_SHARE)
    parts = zip(*(np.array_split(array, n_parts) for array in arrays), strict=True)
    return np.concatenate(list(in_order(lambda part: function(*part), parts, n_parts)))


def in_order(
    work: Callable[[Item], Done], items: Iterable[Item], workers: int | None = None, most: int = 16
) -> Iterator[Done]:
    """Like `map`, on threads. Items are drawn only as threads come free, which bounds memory."""
    workers = min(workers or default_workers(), most)
    is_helper = current_thread().name.startswith(_NAME)  # It would wait for itself.
    if workers == 1 or is_helper or _is_alone.get():
        yield from map(work, items)
        return
    pool, running = _pool(workers, os.getpid()), deque[Future[Done]]()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > workers:
                yield _result_of(running.popleft())
        while running:
            yield _result_of(running.popleft())
    finally:
        for future in running:
            future.cancel()


def _result_of(future: Future[Done]) -> Done:
    while not wait([future], _POLL_SECONDS).done:  # On Windows, Ctrl-C cannot end an endless wait.
        pass
    return future.result()


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """New threads share a core for their first milliseconds. A forked process needs its own."""
    return ThreadPoolExecutor(workers, thread_name_prefix=_NAME)
