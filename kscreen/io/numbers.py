"""From a grid to a matrix: the cells that are numbers, and those that are text."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from kscreen.common.arrays import Floats, Mask
from kscreen.errors import ChoiceError, InputError
from kscreen.io import limits
from kscreen.io.cells import DECIMAL_MARKS, Marks, as_numbers, is_like_a_number, marks_of
from kscreen.io.grid import Block, FlatBlock, Grid, text_of
from kscreen.io.tables import UNTITLED, Axis, Matrix, Words, text_table

_FIRST_CELLS = 2**25  # Pages that are never written take no memory.
_GROWTH = 1.2
_COLUMNS_SAMPLED = 200


class _Piece(NamedTuple):
    block: Block
    values: Floats  # rows x numeric columns
    words: Words


def read_numbers(
    grid: Grid, numeric: Sequence[int], decimal: str | None, n_skipped: int = 0
) -> Matrix:
    """Read the columns `numeric` as numbers and the rest as text, after skipping some rows.

    The first column names the rows or, if it holds numbers, they are numbered.
    """
    if not grid.first_rows:
        raise InputError(f"{grid.name} has a header but no rows under it.")
    if not numeric:
        raise InputError(f"{grid.name} holds no numbers.")
    step = len(numeric) // _COLUMNS_SAMPLED + 1
    sample = [row[at] for row in grid.first_rows[n_skipped:] for at in numeric[::step]]
    matrix = _read(grid, numeric, _marks(grid, sample, decimal), n_skipped)
    # The first rows may have been too small for thousands, or all whole.
    late = list(filter(is_like_a_number, matrix.words_in_use().distinct))
    if late and (marks := _marks(grid, sample + late, decimal)) != matrix.marks:
        matrix = _read(grid, numeric, marks, n_skipped)
    if matrix.marks.decimal == ",":
        return matrix.noting(f"Read the commas in {grid.name} as decimal marks.")
    return matrix


def _marks(grid: Grid, cells: list[str], decimal: str | None) -> Marks:
    marks = marks_of(cells, grid.delimiter, decimal)
    if marks.doubtful:
        raise ChoiceError(
            f"The '{marks.decimal}' in '{marks.doubtful}' in {grid.name} may be a decimal mark or "
            "part thousands. Choose the decimal mark",
            "decimal",
            DECIMAL_MARKS,
        )
    return marks


def _read(grid: Grid, numeric: Sequence[int], marks: Marks, n_skipped: int) -> Matrix:
    """Gather the pieces into one array that grows in place, so that no second copy is held."""
    values, n_rows = np.empty((_FIRST_CELLS // len(numeric), len(numeric))), 0
    others = sorted(set(range(len(grid.header))) - set(numeric))
    texts: dict[int, list[pa.Array]] = {at: [] for at in others}
    words = []
    for piece in grid.read(partial(_convert, numeric, marks), numeric, marks.decimal):
        start, n_rows = n_rows, n_rows + len(piece.values)
        limits.require_shape(grid.name, n_rows, len(numeric))
        if n_rows > len(values):
            values.resize((int(_GROWTH * n_rows), len(numeric)), refcheck=False)
        values[start:n_rows] = piece.values
        words.append(piece.words._replace(rows=piece.words.rows + start))
        for at, arrays in texts.items():
            arrays.append(piece.block[at])
    values.resize((n_rows, len(numeric)), refcheck=False)
    columns = {at: text_of(pa.chunked_array(arrays, pa.string())) for at, arrays in texts.items()}
    matrix = Matrix(
        values=values,
        rows=_rows(grid, numeric, columns, n_rows),
        columns=Axis.of([grid.header[at] for at in numeric], places=numeric),
        words=Words.joined(words),
        marks=marks,
        delimiter=grid.delimiter,
    )
    kept = ~_blank_rows(matrix)
    kept[np.flatnonzero(kept)[:n_skipped]] = False
    if not kept.any():
        raise InputError(f"{grid.name} holds no numbers.")
    return replace(matrix, rows=matrix.rows.take(kept))


def _convert(numeric: Sequence[int], marks: Marks, block: Block) -> _Piece:
    shape = len(block), len(numeric)
    if isinstance(block, FlatBlock):
        found = as_numbers(cells := block.of_columns(numeric), marks)
        rows, places = np.nonzero(found.is_other.reshape(shape))
        words = Words.of(rows, places, cells.filter(found.is_other))
        return _Piece(block, found.values.reshape(shape), words)
    selected = block.select(numeric)
    is_typed = np.array([kind.id for kind in selected.schema.types]) == pa.float64().id
    if is_typed.all():
        return _Piece(block, selected.to_tensor(null_to_nan=True).to_numpy(), Words.of())
    columns, values = selected.columns, np.empty(shape)
    for at in np.flatnonzero(is_typed):
        values[:, at] = columns[at].to_numpy(zero_copy_only=False)
    untyped = np.flatnonzero(~is_typed)
    found = as_numbers(cells := pa.concat_arrays([columns[at] for at in untyped]), marks)
    values[:, untyped] = found.values.reshape(len(untyped), shape[0]).T
    places, rows = np.nonzero(found.is_other.reshape(len(untyped), shape[0]))
    return _Piece(block, values, Words.of(rows, untyped[places], cells.filter(found.is_other)))


def _rows(grid: Grid, numeric: Sequence[int], texts: dict[int, pd.Series], n_rows: int) -> Axis:
    if 0 not in texts:
        texts[0] = pd.Series(range(1, n_rows + 1)).astype("str")
    names = texts.pop(0)
    if (runaway := names[names.str.contains("\n", regex=False)]).size:
        start = runaway.iloc[0].splitlines()[0][:40]
        if grid.delimiter and grid.delimiter in runaway.iloc[0]:
            raise InputError(f"In {grid.name}, a stray quote joins rows from '{start}' on.")
        names = names.str.replace(r"\s*\n\s*", " ", regex=True)
    used = [at for at in texts if grid.header[at] or texts[at].any()]
    about = text_table([(grid.header[at] or UNTITLED, texts[at]) for at in used], len(names))
    places = {grid.header[0]: 0} | dict(zip(about.columns, used, strict=True))
    return Axis.of(names, about, title="" if 0 in numeric else grid.header[0], text_places=places)


def _blank_rows(matrix: Matrix) -> Mask:
    is_blank = np.array(matrix.rows.names == "")
    if is_blank.any():
        is_blank &= (matrix.rows.about == "").all(axis=1).to_numpy()
        is_blank[matrix.words.rows] = False
        is_blank[is_blank] = np.isnan(matrix.values[is_blank]).all(axis=1)
    return is_blank
