"""Compiles a kernel of the CPU for the GPU: its own code, with the GPU's lanes behind its names."""

from functools import cache
from threading import Lock
from types import FunctionType
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.core import config

from kscreen.engine import lanes as cpu
from kscreen.engine.classifiers.kernel import gather_members
from kscreen.engine.gpu import lanes
from kscreen.engine.jit import FINGERPRINT

if not lanes.IS_SIMULATED:
    from kscreen.engine.gpu import lane_codegen as lane_codegen

# Held by whoever uses the card: numba-cuda fails if two threads load one kernel at once.
TURN = Lock()
config.CUDA_LOW_OCCUPANCY_WARNINGS = False  # The last launches of a search are small.

_INSTRUCTIONS = {
    **{
        getattr(cpu, name): getattr(lanes, name)
        for name in ("load", "store", "full", "rint", "exp2_rint", "log", "sqrt")
    },
    cpu.load_strip: lanes.load,
    cpu.full_strip: lanes.full,
}
_HELPERS = {
    cpu.where: lanes.where,
    cpu.absolute: lanes.absolute,
    cpu.any_lane: lanes.itself,
    cpu.add_cells: lanes.itself,
    cpu.gather: lanes.gather,
    gather_members: lanes.gather_members,
}
_KEPT = {*_INSTRUCTIONS.values(), lanes.thread_number}


def options_for(dtype: Any) -> dict[str, Any]:
    """Single precision may divide roughly, since close calls are decided again. NaN must stay."""
    return {"fastmath": {"contract", "arcp"}} if dtype is np.float32 else {}


def retargeted(function: Any, dtype: Any) -> FunctionType:
    source = getattr(function, "py_func", function)

    def typed(value: Any) -> Any:
        """A plain float would widen every result that it touches."""
        return dtype(value) if type(value) is float and dtype is np.float32 else value

    def meaning(name: str, value: Any) -> Any:
        if not isinstance(value, FunctionType):
            return 1 if name == "STRIP" else typed(value)
        value = _INSTRUCTIONS.get(value, value)
        return value if value in _KEPT else _device_function(_HELPERS.get(value, value), dtype)

    code, known = source.__code__, source.__globals__
    names = {name: meaning(name, known[name]) for name in code.co_names if name in known}
    copy = FunctionType(code.replace(co_consts=tuple(map(typed, code.co_consts))), known | names)
    copy.__qualname__ = f"{source.__name__}_gpu_{dtype.__name__}_{FINGERPRINT}"
    return copy


@cache
def _device_function(function: FunctionType, dtype: Any) -> Any:
    copy = retargeted(function, dtype)
    return (
        copy
        if lanes.IS_SIMULATED
        else cuda.jit(copy, device=True, forceinline=True, **options_for(dtype))
    )


@cache
def _kernel(function: Any, dtype: Any) -> Any:
    return cuda.jit(retargeted(function, dtype), cache=True, **options_for(dtype))


def launch(function: Any, n_threads: int, *arguments: Any, dtype: Any = np.float64) -> None:
    """Start a kernel on whole blocks of threads, and return without waiting for it."""
    _kernel(function, dtype)[-(-n_threads // lanes.BLOCK), lanes.BLOCK](*arguments)


def uploaded(value: Any) -> Any:
    """Copy the arrays of an argument, however deep in tuples, to the device."""
    if isinstance(value, np.ndarray):
        return cuda.to_device(np.ascontiguousarray(value))
    return mapped(uploaded, value) if isinstance(value, tuple) else value


def mapped(function: Any, values: Any) -> Any:
    return getattr(values, "_make", tuple)(map(function, values))
