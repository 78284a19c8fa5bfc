"""Work that releases the GIL, spread over the cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Done = TypeVar("Done")


@cache
def default_workers() -> int:
    """Return the cores that this process may use, a container's quota included."""
    from joblib import cpu_count

    return int(cpu_count())


def in_order(
    work: Callable[[Item], Done], items: Iterable[Item], workers: int | None = None, most: int = 16
) -> Iterator[Done]:
    """Like `map`, on threads. Items are drawn only as threads come free, which bounds memory."""
    workers = min(workers or default_workers(), most)
    if workers == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(workers, thread_name_prefix="kscreen") as pool:
        running: deque[Future[Done]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
