"""Where the present call runs, and where it keeps what is done: by default here, and nowhere."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple, cast

from kscreen.engine.running.checkpoint import Arrays, Checkpoint
from kscreen.engine.running.crews import Crew, Job, Threads
from kscreen.errors import SettingsError

CheckpointPath = str | PathLike[str] | None


class Venue(NamedTuple):
    cluster: Crew | None = None
    checkpoint: Checkpoint | None = None

    def crew(self, workers: int | None) -> Crew:
        return self.cluster or Threads(workers)


_HERE = Venue()
venue: ContextVar[Venue] = ContextVar("venue", default=_HERE)


@contextmanager
def running_on(
    client: Any, checkpoint: CheckpointPath = None, identity: Callable[[], dict[str, str]] = dict
) -> Iterator[None]:
    """Nothing is inherited: a screen inside a user's estimator must not share a checkpoint."""
    with ExitStack() as stack:
        cluster = kept = None
        if checkpoint is not None:
            if not isinstance(checkpoint, str | PathLike) or not str(checkpoint):
                raise SettingsError(f"checkpoint must be the name of a file, not {checkpoint!r}.")
            kept = Checkpoint(Path(checkpoint).expanduser(), identity())
            stack.callback(kept.flush)
        if client is not None:
            if not find_spec("distributed"):
                raise SettingsError('A cluster needs Dask: python -m pip install "kscreen[dask]".')
            from kscreen.engine.running.cluster import Cluster

            cluster = stack.enter_context(Cluster.of(client))
        stack.callback(venue.reset, venue.set(Venue(cluster, kept)))
        yield


def spread(
    name: str, job: Job, items: Sequence[Any], workers: int | None, cancel: Event
) -> Generator[Arrays, None, None]:
    """Yield, in order, the arrays that a job gives for each item, or gave in an earlier run."""
    here, n_done = venue.get(), 0
    while (
        here.checkpoint
        and n_done < len(items)
        and (arrays := here.checkpoint.read(f"{name}/{n_done}")) is not None
    ):
        n_done += 1
        yield arrays
    if n_done == len(items):
        return
    results = cast(
        Generator[Arrays, None, None], here.crew(workers).map(job, items[n_done:], cancel)
    )
    with closing(results):
        for at, arrays in enumerate(results, n_done):
            if here.checkpoint:
                here.checkpoint.keep(f"{name}/{at}", arrays)
            yield arrays
