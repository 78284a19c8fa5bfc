"""Teaches numba-cuda the instructions behind `lanes`."""

import math
from typing import Any

from llvmlite import ir
from numba import cuda
from numba.cuda import libdevice, types
from numba.cuda.extending import intrinsic, overload

from kscreen.engine.gpu import lanes

_INT64 = ir.IntType(64)


@intrinsic
def _address(_: Any, cells: Any, index: Any, warp: Any, lane: Any) -> Any:
    """Indexing would multiply by a stride that only we know to be constant."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(cells)(context, builder, values[0])
        at, which, within = (
            context.cast(builder, value, kind, types.int64)
            for value, kind in zip(values[1:], signature.args[1:], strict=True)
        )
        bytes_ = builder.bitcast(array.data, ir.IntType(8).as_pointer())
        skip = builder.mul(which, builder.extract_value(array.strides, 1))
        own = builder.bitcast(builder.gep(bytes_, [skip], inbounds=True), array.data.type)
        own = builder.gep(own, [within], inbounds=True)
        offset = builder.mul(at, _INT64(lanes.WARP), flags=["nsw"])
        return builder.gep(own, [offset], inbounds=True)

    return types.CPointer(cells.dtype)(cells, index, warp, lane), emit


@intrinsic
def _like(_: Any, cells: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.cast(builder, values[1], value, cells.dtype)

    return cells.dtype(cells, value), emit


def _instruction(function: Any) -> Any:
    return overload(function, target="cuda", strict=False)


_WARP, _BLOCK = lanes.WARP, lanes.BLOCK


@_instruction(lanes.thread_number)
def _thread_number() -> Any:
    return lambda: cuda.blockIdx.x * _BLOCK + cuda.threadIdx.x


@cuda.jit(device=True)
def _own(cells: Any, index: int) -> Any:
    thread = types.uint32(cuda.threadIdx.x)
    warp = cuda.blockIdx.x * (_BLOCK // _WARP) + thread // types.uint32(_WARP)
    return _address(cells, index, warp, thread % types.uint32(_WARP))


@_instruction(lanes.load)
def _load(cells: Any, index: Any) -> Any:
    return {
        1: lambda cells, index: cells[types.uint64(index)],
        2: lambda cells, index: cells[types.uint64(index), 0],
        3: lambda cells, index: _own(cells, index)[0],
    }[cells.ndim]


@_instruction(lanes.store)
def _store(cells: Any, index: Any, value: Any) -> Any:
    def private(cells: Any, index: Any, value: Any) -> None:
        cells[types.uint64(index)] = value

    def in_lane(cells: Any, index: Any, value: Any) -> None:
        _own(cells, index)[0] = _like(cells, value)

    return in_lane if cells.ndim == 3 else private


@_instruction(lanes.full)
def _full(like: Any, value: Any) -> Any:
    return lambda like, value: _like(like, value)


@_instruction(lanes.rint)
def _rint(value: Any) -> Any:
    nearest = libdevice.rintf if value.bitwidth == 32 else libdevice.rint
    return lambda value: nearest(value)


@_instruction(lanes.exp2_rint)
def _exp2_rint(value: Any) -> Any:
    if value.bitwidth == 32:
        return lambda value: libdevice.int_as_float((libdevice.float2int_rn(value) + 127) << 23)
    return lambda value: libdevice.longlong_as_double((libdevice.double2ll_rn(value) + 1023) << 52)


@_instruction(lanes.log)
def _log(value: Any) -> Any:
    return lambda value: math.log(value)


@_instruction(lanes.sqrt)
def _sqrt(value: Any) -> Any:
    return lambda value: math.sqrt(value)
