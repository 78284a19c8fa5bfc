"""The one place that says how kernels are compiled."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_REGISTER_BYTES = 64 if binding.get_host_cpu_features().get("avx512f") else 32
# The variable lets one machine test another machine's vector width.
CELL_BYTES = int(os.environ.get("KSCREEN_CELL_BYTES", _REGISTER_BYTES))

# Without numba's runtime a kernel cannot allocate, and pays for no reference counts.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _engine_fingerprint() -> str:
    digest = hashlib.sha256(bytes([CELL_BYTES]))
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


FINGERPRINT = _engine_fingerprint()


def compiled(function: Function) -> Function:
    """Compile an entry point: serial, without the GIL, cached on disk."""
    # numba names its cache after the function and watches only that function's file.
    function.__qualname__ += f"_{FINGERPRINT}"
    return cast(Function, numba.njit(nogil=True, cache=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Let kernels call a helper. Called from Python it stays plain Python."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))
