"""Explicit vector lanes: kernels read like scalar code while each lane scores another subset.

A *cell* is one vector register's worth of numbers, and an array of cells has one row for each.
The array's dtype sets the number of lanes, so one kernel compiles for wide and for narrow
numbers. A *strip* is `STRIP` cells in a row, for work whose chain of dependent steps is too
long for one register to keep the processor busy. Arithmetic, `<` and `>` work between strips,
cells and plain numbers; the narrower side repeats.

Each function's body says what it means in NumPy. Inside a kernel it is the LLVM vector
instruction that `lane_codegen` gives it.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from kscreen.engine import lane_codegen as codegen
from kscreen.engine.jit import CELL_BYTES

STRIP = codegen.STRIP
_CACHE_LINE = 64

Cells = NDArray[Any]
Lanes = Any
Index = int | np.integer[Any]  # An unsigned one spares numba its test for negatives.


def lane_count(dtype: DTypeLike) -> int:
    return CELL_BYTES // np.dtype(dtype).itemsize


def numbered(count: int, dtype: DTypeLike) -> Cells:
    """Return cells whose lanes count up from zero."""
    cells = allocate(count, dtype)
    cells[:] = np.arange(cells.size).reshape(cells.shape)
    return cells


def allocate(count: int, dtype: DTypeLike = np.float64) -> Cells:
    """Return `count` uninitialised cells, none of which straddles a cache line."""
    raw = np.empty(count * CELL_BYTES + _CACHE_LINE, np.uint8)
    skip = -raw.__array_interface__["data"][0] % _CACHE_LINE
    return raw[skip : skip + count * CELL_BYTES].view(dtype).reshape(count, lane_count(dtype))


def as_cells(values: NDArray[Any], dtype: DTypeLike = np.float64) -> Cells:
    """Return one cell for each value, the same in all lanes."""
    cells = allocate(values.size, dtype)
    cells[:] = values.reshape(-1, 1)
    return cells


def in_lanes(rows: NDArray[Any], width: int) -> Cells:
    """Undo `by_lane`, with `width` rows to a group. The last group is padded with zeros."""
    padded = np.pad(rows, ((0, -len(rows) % width), (0, 0)))
    cells = allocate(padded.size // lane_count(rows.dtype), rows.dtype)
    cells.reshape(-1, rows.shape[1], width)[:] = padded.reshape(-1, width, rows.shape[1]).mT
    return cells


def whole_strips(count: int) -> int:
    """Round a number of cells up to whole strips."""
    return count + -count % STRIP


def by_lane(cells: Cells, length: int) -> NDArray[Any]:
    """Return a row for each lane of each group of `length` cells."""
    return cells.reshape(-1, length, cells.shape[1]).transpose(0, 2, 1).reshape(-1, length)


@codegen.lowered(codegen.load, returns=codegen.cell_of)
def load(cells: Cells, index: Index) -> Lanes:
    return cells[index].copy()


@codegen.lowered(codegen.load, returns=codegen.strip_of)
def load_strip(cells: Cells, index: Index) -> Lanes:
    return cells[index : index + STRIP].copy()


@codegen.lowered(codegen.store, returns=codegen.nothing)
def store(cells: Cells, index: Index, value: Lanes) -> None:
    rows = np.atleast_2d(value)
    cells[index : index + len(rows)] = rows


@codegen.lowered(codegen.gather, returns=codegen.cell_of)
def gather(values: NDArray[Any], indices: NDArray[np.int32], group: int) -> Lanes:
    """Return the values that the `group`th cell's worth of indices point at."""
    width = lane_count(values.dtype)
    return values[indices[group * width : (group + 1) * width]]


@codegen.lowered(codegen.load_from, returns=codegen.cell_of)
def load_from(values: NDArray[Any], first: Index) -> Lanes:
    """Return a cell's worth of consecutive values of a flat array."""
    return values[first : first + lane_count(values.dtype)].copy()


@codegen.lowered(codegen.full, returns=codegen.cell_of)
def full(like: Cells, value: float) -> Lanes:
    return np.full(like.shape[1], value, like.dtype)


@codegen.lowered(codegen.full, returns=codegen.strip_of)
def full_strip(like: Cells, value: float) -> Lanes:
    return np.full((STRIP, like.shape[1]), value, like.dtype)


@codegen.lowered(codegen.where)
def where(mask: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(mask, chosen, otherwise)


@codegen.lowered(codegen.elementwise("llvm.fabs"))
def absolute(value: Lanes) -> Lanes:
    return np.abs(value)


@codegen.lowered(codegen.elementwise("llvm.log"))
def log(value: Lanes) -> Lanes:
    return np.log(value)


@codegen.lowered(codegen.elementwise("llvm.sqrt"))
def sqrt(value: Lanes) -> Lanes:
    return np.sqrt(value)


@codegen.lowered(codegen.elementwise("llvm.arithmetic.fence"))
def rounded(product: Lanes) -> Lanes:
    """Keep a product from fusing into a sum, which only some processors can do."""
    return product


@codegen.lowered(codegen.any_lane, returns=codegen.truth)
def any_lane(mask: Lanes) -> bool:
    return bool(np.any(mask))


@codegen.lowered(codegen.largest, returns=codegen.number_of)
def largest(value: Lanes) -> float:
    return float(np.max(value))


@codegen.lowered(codegen.add_cells, returns=codegen.cell_of)
def add_cells(strip: Lanes) -> Lanes:
    """Return the sum of a strip's cells."""
    return strip.sum(axis=0)


@codegen.lowered(codegen.rint)
def rint(value: Lanes) -> Lanes:
    """Return the nearest whole number, for magnitudes under a million."""
    return np.rint(value)


@codegen.lowered(codegen.exp2_rint)
def exp2_rint(value: Lanes) -> Lanes:
    """Return 2**rint(value), for magnitudes up to 126."""
    return np.exp2(np.rint(value))
