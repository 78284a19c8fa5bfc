"""What `engine.lanes` means on a GPU: a lane is a thread, and a strip is one cell.

Cells are an array of cells x warps x lanes, laid out so that each warp's cells lie together and
a cell is one line of the cache. An array of one or two dimensions holds a value for each cell:
the same for all threads, or the thread's own.

As on the CPU, each body says what the function means, and is what the simulator runs.
"""

import math
import threading
from typing import Any

import numpy as np
from numba import config, cuda

from kscreen.engine.lanes import Cells, Lanes

IS_SIMULATED = bool(config.ENABLE_CUDASIM)
# The simulator starts a Python thread for each lane.
WARP, BLOCK = (2, 4) if IS_SIMULATED else (32, 64)


def allocate(count: int, n_threads: int, dtype: Any) -> Any:
    size = np.dtype(dtype).itemsize
    strides = WARP * size, count * WARP * size, size
    return cuda.device_array((count, n_threads // WARP, WARP), dtype, strides=strides)


def thread_number() -> int:
    thread: Any = threading.current_thread()
    return int(thread.blockIdx.x * BLOCK + thread.threadIdx.x)


def _place(cells: Cells, index: int) -> Any:
    return (
        (int(index), *divmod(thread_number(), WARP))
        if cells.ndim == 3
        else (int(index), 0)[: cells.ndim]
    )


def load(cells: Cells, index: int) -> Lanes:
    return cells[_place(cells, index)]


def store(cells: Cells, index: int, value: Lanes) -> None:
    cells[_place(cells, index)] = value


def full(like: Cells, value: float) -> Lanes:
    return like.dtype.type(value)


def rint(value: Lanes) -> Lanes:
    return np.rint(value)


def exp2_rint(value: Lanes) -> Lanes:
    return np.exp2(np.rint(value))


def log(value: Lanes) -> Lanes:
    return np.log(value)


def sqrt(value: Lanes) -> Lanes:
    return np.sqrt(value)


# These need no instruction of their own.


def where(mask: bool, chosen: Lanes, otherwise: Lanes) -> Lanes:
    return chosen if mask else otherwise


def absolute(value: Lanes) -> Lanes:
    return math.fabs(value)


def itself(value: Lanes) -> Lanes:
    return value


def gather(values: Cells, indices: Cells, group: int) -> Lanes:
    """A launch is one group."""
    return values[indices[thread_number()]]


def gather_members(values: Cells, members: Cells, group: int, inputs: Cells, stride: int) -> None:
    for member in range(len(members)):
        feature = members[member, thread_number()]
        for sample in range(len(values)):
            store(inputs, member * stride + sample, values[sample, feature])
