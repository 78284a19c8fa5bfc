"""Symmetric systems of a few unknowns, one in each lane. Row i holds cells i * n to i * n + i."""

import numpy as np

from kscreen.engine.jit import inlined
from kscreen.engine.lanes import (
    STRIP,
    Cells,
    Lanes,
    add_cells,
    full,
    full_strip,
    load,
    load_strip,
    store,
    where,
)


@inlined
def dot(a: Cells, at_a: int, b: Cells, at_b: int, length: int) -> Lanes:
    """Return the sum of products of two stretches of whole strips."""
    total = full_strip(a, 0.0)
    for step in range(0, length, STRIP):
        total += load_strip(a, at_a + step) * load_strip(b, at_b + step)
    return add_cells(total)


@inlined
def factor(matrix: Cells, n: int) -> Lanes:
    """Factor in place as L D L', with 1 / D on the diagonal. Return the least pivot, or zero."""
    least = full(matrix, np.inf)
    for column in range(n):
        pivot = load(matrix, column * n + column)
        least = where(pivot > least, least, where(pivot > 0.0, pivot, 0.0))
        inverse = 1.0 / pivot
        store(matrix, column * n + column, inverse)
        for row in range(n - 1, column, -1):
            multiple = load(matrix, row * n + column) * inverse
            for later in range(column + 1, row + 1):
                at = row * n + later
                store(matrix, at, load(matrix, at) - multiple * load(matrix, later * n + column))
            store(matrix, row * n + column, multiple)
    return least


@inlined
def solve(factors: Cells, n: int, vector: Cells) -> None:
    for row in range(1, n):
        value = load(vector, row)
        for column in range(row):
            value -= load(factors, row * n + column) * load(vector, column)
        store(vector, row, value)
    for row in range(n - 1, -1, -1):
        value = load(vector, row) * load(factors, row * n + row)
        for later in range(row + 1, n):
            value -= load(factors, later * n + row) * load(vector, later)
        store(vector, row, value)
