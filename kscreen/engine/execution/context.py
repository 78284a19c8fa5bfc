"""Where the present call runs, and where it keeps what is done: by default here, and nowhere."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from functools import partial
from importlib.util import find_spec
from threading import Event
from typing import Any, NamedTuple, cast

from kscreen.common.progress import check_stop, heeding
from kscreen.engine.execution.checkpoint import Arrays, Checkpoint
from kscreen.engine.execution.executors import Executor, Threads
from kscreen.errors import SettingsError


class Execution(NamedTuple):
    cluster: Executor | None = None
    checkpoint: Checkpoint | None = None

    def executor(self, workers: int | None) -> Executor:
        return self.cluster or Threads(workers)


_HERE = Execution()
current: ContextVar[Execution] = ContextVar("execution", default=_HERE)


@contextmanager
def running_on(client: Any, checkpoint: Checkpoint | None = None) -> Iterator[None]:
    """Nothing is inherited: a screen inside a user's estimator must not share a checkpoint."""
    with ExitStack() as stack:
        cluster = None
        if checkpoint:
            stack.callback(checkpoint.flush)
        if client is not None:
            if not find_spec("distributed"):
                raise SettingsError('A cluster needs Dask: python -m pip install "kscreen[dask]".')
            from kscreen.engine.execution.cluster import Cluster

            cluster = stack.enter_context(Cluster.of(client))
        stack.callback(current.reset, current.set(Execution(cluster, checkpoint)))
        yield


def spread(
    name: str,
    job: Callable[[Any], Arrays],
    items: Sequence[Any],
    workers: int | None,
    cancel: Event,
    first: int = 0,
) -> Generator[Arrays, None, None]:
    """Yield, in order, the arrays that a job gives for each item, or gave in an earlier run.

    A checkpoint holds them under `name`, numbered from `first`.
    """
    kept, n_done = current.get().checkpoint, 0
    while kept and n_done < len(items) and (arrays := kept.read(f"{name}/{first + n_done}")):
        n_done += 1
        yield arrays
    if n_done == len(items):
        return
    results = current.get().executor(workers).map(partial(_stoppable, job), items[n_done:], cancel)
    with closing(cast(Generator[Arrays, None, None], results)):
        for at, arrays in enumerate(results, first + n_done):
            if kept:
                kept.keep(f"{name}/{at}", arrays)
            yield arrays


def _stoppable(job: Callable[[Any], Arrays], item: Any, cancel: Event) -> Arrays:
    with heeding(cancel.is_set):
        check_stop()
        return job(item)
