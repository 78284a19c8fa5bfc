"""An executor of Dask workers.

Jobs and large arrays travel as worker plugins, not as data of tasks. So each worker gets each
once, also one that joins later, and none is lost with the workers that held it.
"""

import asyncio
import ctypes
import io
import pickle
import platform
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import count, repeat
from threading import Event, Lock
from typing import Any
from uuid import uuid4

import cloudpickle
import numpy as np
from distributed import Client, KilledWorker, SchedulerPlugin, WorkerPlugin, get_worker

from kscreen.common.threads import alone
from kscreen.engine.execution.executors import Executor, Job, Submit
from kscreen.errors import Cancelled, ClusterError

_SHARED_BYTES, _COUNTING_SECONDS, _POLL_SECONDS, _CONNECTING_SECONDS = 2**19, 2.0, 0.1, 10
_TRIES = 12  # Dask waits 30 s each time, and drops a silent worker after 300 s.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class _Parcel(WorkerPlugin):
    def __init__(self, content: Any) -> None:
        self.content, self.version = content, version("kscreen")

    def setup(self, worker: Any) -> None:
        self.stop = Event()
        self._lock = Lock()
        self._job = None
        self._own_version = version("kscreen")

    def teardown(self, worker: Any) -> None:
        self.stop.set()

    def job(self, plugins: dict[str, Any]) -> Any:
        """It is unpacked by the first task, since building its tables would stall the worker."""
        if self._own_version != self.version:
            raise ClusterError(f"A worker has kscreen {self._own_version}, not {self.version}.")
        with self._lock:
            if self._job is None:
                _reuse_freed_memory()
                reader = _Reader(io.BytesIO(self.content))
                reader.plugins = plugins
                self._job = reader.load()
        return self._job


def _reuse_freed_memory() -> None:
    """Dask has glibc give back each freed array at once, which can halve a kernel's speed.

    These are the limits that glibc reaches when left alone.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**26)


class _Reader(pickle.Unpickler):
    plugins: dict[str, Any]

    def persistent_load(self, name: str) -> Any:
        return self.plugins[name].content


class _Janitor(SchedulerPlugin):
    """Takes a client's data off the cluster if it is killed."""

    def __init__(self, client: str, prefix: str) -> None:
        self._client, self._prefix = client, prefix

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            self._task = asyncio.ensure_future(self._clear(scheduler))

    async def _clear(self, scheduler: Any) -> None:
        for name in [name for name in scheduler.worker_plugins if name.startswith(self._prefix)]:
            with suppress(Exception):  # One worker may be out of reach.
                await scheduler.unregister_worker_plugin(None, name)
        scheduler.remove_plugin(self._prefix)


def kscreen_task(name: str, item: Any) -> Any:
    plugins = get_worker().plugins
    if not (parcel := plugins.get(name)):
        return None  # Its run has ended.
    try:
        with alone():
            return parcel.job(plugins)(item, parcel.stop)
    except Cancelled:  # Its run has ended, and the worker should log no failure.
        return None
    except RecursionError as error:  # Dask cannot send so long a traceback, and would hang.
        raise error.with_traceback(None) from None


class Cluster(Executor):
    is_remote = True

    def __init__(self, client: Any) -> None:
        self._client, self._prefix = client, f"kscreen-{uuid4().hex}"
        self._arrays: dict[
            object, tuple[str, np.ndarray]
        ] = {}  # kept, so that no address is reused
        self._size, self._counted = 1, -np.inf

    @classmethod
    @contextmanager
    def of(cls, given: Any) -> Iterator["Cluster"]:
        """Take a Client, or connect to the address of a scheduler."""
        client = _connected(given) if isinstance(given, str) else given
        if not isinstance(client, Client) or client.status != "running":
            raise ClusterError(
                "client must be an open dask.distributed.Client, or a scheduler's address."
            )
        executor = cls(client)
        try:
            with _failures_named():
                executor._register(_Janitor(client.id, executor._prefix), executor._prefix)
                yield executor
        finally:
            for name, _ in executor._arrays.values():
                executor._unregister(name)
            with suppress(Exception):
                client.unregister_scheduler_plugin(executor._prefix)
            if client is not given:
                client.close()

    @property
    def size(self) -> int:
        """Workers come and go. With none, tasks wait for the first."""
        if time.monotonic() > self._counted + _COUNTING_SECONDS:
            self._size = max(1, sum(self._client.nthreads().values()))
            self._counted = time.monotonic()
        return self._size

    def _register(self, plugin: Any, name: str, n_tries: int = _TRIES) -> None:
        try:
            self._client.register_plugin(plugin, name)
        except OSError as error:  # A worker is gone, and the scheduler has yet to notice.
            if n_tries == 1 or self._client.status != "running":
                raise ClusterError(f"A worker cannot be reached: {error}") from None
            time.sleep(1)
            self._register(plugin, name, n_tries - 1)
        except ImportError as error:
            raise ClusterError(
                f"Install kscreen for the scheduler and every worker: {error}."
            ) from None

    def _unregister(self, name: str) -> None:
        with suppress(Exception):  # The cluster may be gone, and the plugin with it.
            if self._client.status == "running":
                self._client.unregister_worker_plugin(name)

    def _shared_name(self, value: object) -> str | None:
        if type(value) is not np.ndarray or value.nbytes < _SHARED_BYTES or value.dtype.hasobject:
            return None
        key = value.ctypes.data, value.shape, value.strides, value.dtype
        if key not in self._arrays:
            self._arrays[key] = (name := f"{self._prefix}-array-{len(self._arrays)}"), value
            self._register(_Parcel(value), name)
        return self._arrays[key][0]

    @contextmanager
    def submitting(self, job: Job, cancel: Event) -> Iterator[Submit]:
        shared_name = self._shared_name

        class Writer(cloudpickle.Pickler):
            def persistent_id(self, value: object) -> str | None:
                return shared_name(value)

        Writer(stream := io.BytesIO()).dump(job)
        name, executor = f"{self._prefix}-job-{uuid4().hex}", self._client.get_executor(pure=False)
        try:
            self._register(_Parcel(stream.getvalue()), name)
            # One name for all: the scheduler keeps a record of each name for good.
            keys = zip(repeat(name), count())
            yield lambda item: executor.submit(kscreen_task, name, item, key=next(keys))
        finally:
            with suppress(Exception):
                executor.shutdown(wait=False)
            self._unregister(name)

    def map(self, job: Job, items: Iterable[Any], cancel: Event) -> Iterator[Any]:
        running = deque[Future[Any]]()

        def oldest() -> Any:
            while not cancel.is_set():
                if wait([running[0]], _POLL_SECONDS).done:
                    return running.popleft().result()
            raise Cancelled

        with self.submitting(job, cancel) as submit, _failures_named():
            for item in items:
                running.append(submit(item))
                while len(running) > 4 * self.size:
                    yield oldest()
            while running:
                yield oldest()


def _connected(address: str) -> Any:
    try:
        return Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(f"No Dask scheduler answers at {address}: {error}") from None


@contextmanager
def _failures_named() -> Iterator[None]:
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker:
        raise ClusterError(
            "Several workers died on the same task. They may need more memory."
        ) from None
    except (CancelledError, asyncio.CancelledError, CommClosedError, ClosedClientError):
        raise ClusterError("The connection to the Dask scheduler was lost.") from None
