"""From a grid to a matrix: names down the first column and along the header, numbers elsewhere."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kscreen.common.arrays import Mask
from kscreen.common.words import counted, some_of
from kscreen.errors import InputError
from kscreen.io import limits
from kscreen.io.cells import Marks, as_numbers, is_like_a_number, is_word, marks_of
from kscreen.io.grid import Block, FlatBlock, Grid, text_of
from kscreen.io.tables import Matrix, text_table
from kscreen.io.titles import ABOUT_FEATURES, ABOUT_SAMPLES, NAME_TITLES, SAMPLE_TITLES

_FIRST_CELLS = 2**25  # Pages that are never written take no memory.
UNNAMED = "unnamed"
_GROWTH = 1.2
_COLUMNS_SAMPLED = 200


class _Piece(NamedTuple):
    block: Block
    values: NDArray[np.float64]  # rows x numeric columns, like the masks
    is_low: Mask | None
    is_text: Mask | None


def read_numbers(
    grid: Grid, numeric: Sequence[int], decimal: str | None, n_skipped: int = 0
) -> Matrix:
    """Read the columns `numeric` as numbers and the rest as text, after skipping some rows."""
    if not grid.first_rows:
        raise InputError(f"{grid.name} has a header but no rows under it.")
    if not numeric:
        raise InputError(f"{grid.name} holds no numbers.")
    sample = [row[at] for row in grid.first_rows[n_skipped:] for at in numeric[:_COLUMNS_SAMPLED]]
    marks = marks_of(sample, grid.delimiter, grid.name, decimal)
    assembly = _Assembly(grid, numeric, n_skipped)
    for piece in grid.read(partial(_convert, numeric, marks), numeric, marks.decimal):
        assembly.add(piece)
    return assembly.matrix(marks)


def _convert(numeric: Sequence[int], marks: Marks, block: Block) -> _Piece:
    shape = len(block), len(numeric)
    if isinstance(block, FlatBlock):
        found = as_numbers(block.of_columns(numeric), marks)
        return _Piece(
            block,
            found.values.reshape(shape),
            found.is_low.reshape(shape),
            found.is_text.reshape(shape),
        )
    selected = block.select(numeric)
    is_typed = np.array([kind.id for kind in selected.schema.types]) == pa.float64().id
    if is_typed.all():
        return _Piece(block, selected.to_tensor(null_to_nan=True).to_numpy(), None, None)
    columns = selected.columns
    values, is_low, is_text = np.empty(shape), np.zeros(shape, bool), np.zeros(shape, bool)
    for at in np.flatnonzero(is_typed):
        values[:, at] = columns[at].to_numpy(zero_copy_only=False)
    places = np.flatnonzero(~is_typed)
    found = as_numbers(pa.concat_arrays([columns[at] for at in places]), marks)
    for whole, flat in zip((values, is_low, is_text), found, strict=True):
        whole[:, places] = flat.reshape(len(places), shape[0]).T
    return _Piece(block, values, is_low, is_text)


class _Assembly:
    """Gathers pieces into one array that grows in place, so that no second copy is ever held."""

    def __init__(self, grid: Grid, numeric: Sequence[int], n_skipped: int) -> None:
        self._grid, self._numeric, self._n_to_skip = grid, numeric, n_skipped
        self._values, self._n_rows = np.empty((_FIRST_CELLS // len(numeric), len(numeric))), 0
        self._lows: list[tuple[int, Mask]] = []
        others = sorted(set(range(len(grid.header))) - set(numeric))
        self._texts: dict[int, list[pa.Array]] = {at: [] for at in others}
        self._text_rows: list[tuple[str, object]] = []
        # A column that is empty at the top may yet prove to be text.
        self._first_words: dict[int, InputError] = {}
        self._has_value = np.zeros(len(numeric), bool)

    def add(self, piece: _Piece) -> None:
        names = pc.utf8_trim_whitespace(piece.block[0])
        kept = np.ones(len(names), bool)
        if pc.any(is_unnamed := pc.equal(names, "")).as_py():
            kept = ~np.asarray(is_unnamed) | ~np.isnan(piece.values).all(axis=1)
            for mask in (piece.is_low, piece.is_text):
                kept |= False if mask is None else mask.any(axis=1)
        skipped = np.flatnonzero(kept)[: self._n_to_skip]
        kept[skipped], self._n_to_skip = False, self._n_to_skip - len(skipped)
        if piece.is_text is not None and piece.is_low is not None and piece.is_text.any():
            self._sort_out_text(piece, piece.is_text, piece.is_low, kept)
        if piece.is_low is not None and piece.is_low[kept].any():
            self._lows.append((self._n_rows, piece.is_low[kept]))
        is_whole = kept.all()
        for at, arrays in self._texts.items():
            arrays.append(piece.block[at] if is_whole else piece.block[at].filter(kept))
        self._append(piece.values if is_whole else piece.values[kept])

    def _append(self, values: NDArray[np.float64]) -> None:
        start, self._n_rows = self._n_rows, self._n_rows + len(values)
        limits.require_shape(self._grid.name, self._n_rows, values.shape[1])
        if self._n_rows > len(self._values):
            self._values.resize((int(_GROWTH * self._n_rows), values.shape[1]), refcheck=False)
        self._values[start : self._n_rows] = values

    def _sort_out_text(self, piece: _Piece, is_text: Mask, is_low: Mask, kept: Mask) -> None:
        """Take out the rows that describe the columns, and refuse text among numbers."""
        has_value = ~np.isnan(piece.values) | is_low
        is_wordy = kept & ~has_value.any(axis=1) & (2 * is_text.sum(axis=1) > is_text.shape[1])
        for row in np.flatnonzero(is_wordy).tolist():
            name = piece.block[0][row].as_py().strip()
            cells = [str(piece.block[at][row].as_py() or "").strip() for at in self._numeric]
            words = {cell for cell, is_one in zip(cells, is_text[row], strict=True) if is_one}
            if (len(words) > 1 or name in ABOUT_SAMPLES) and not any(map(is_like_a_number, words)):
                self._text_rows.append((name or "untitled", cells))
                kept[row] = False
        is_stray = is_text & kept[:, None]
        self._has_value |= has_value[kept].any(axis=0)
        for column in np.flatnonzero(is_stray.any(axis=0)).tolist():
            row, at = int(is_stray[:, column].argmax()), self._numeric[column]
            cell = piece.block[at][row].as_py().strip()
            error = stray_text(
                self._grid.name, cell, piece.block[0][row].as_py(), self._grid.header[at]
            )
            if self._has_value[column] or not is_word(cell):
                raise error
            self._first_words.setdefault(column, error)

    def matrix(self, marks: Marks) -> Matrix:
        grid, values, n_rows = self._grid, self._values, self._n_rows
        values.resize((n_rows, values.shape[1]), refcheck=False)
        if not n_rows:
            raise InputError(f"{grid.name} holds no numbers.")
        is_low = np.zeros(values.shape, bool) if self._lows else None
        for start, mask in self._lows:
            assert is_low is not None
            is_low[start : start + len(mask)] = mask
        texts = {at: text_of(pa.chunked_array(arrays)) for at, arrays in self._texts.items()}
        notes = [f"Read the commas in {grid.name} as decimal marks."] * (marks.decimal == ",")
        names = self._names(texts.pop(0), notes)
        titled = [(at, grid.header[at]) for at in texts if grid.header[at] or texts[at].any()]
        titles = pd.Index([grid.header[at] for at in self._numeric])
        matrix = Matrix(
            numbers=pd.DataFrame(values, names, titles, copy=False),
            about_rows=text_table(
                [(title or "untitled", texts[at]) for at, title in titled], n_rows
            ),
            about_columns=text_table(self._text_rows, len(titles)),
            is_low=is_low,
            corner=grid.header[0],
            decimal=marks.decimal,
            text_places={title: int(np.searchsorted(self._numeric, at)) for at, title in titled},
            notes=tuple(notes),
        )
        return self._without_empty_columns(matrix)

    def _names(self, names: pd.Series, notes: list[str]) -> pd.Index:
        name = self._grid.name
        if (runaway := names[names.str.contains("\n", regex=False)]).size:
            start = runaway.iloc[0].splitlines()[0][:40]
            if self._grid.delimiter and self._grid.delimiter in runaway.iloc[0]:
                raise InputError(f"In {name}, a stray quote joins rows from '{start}' on.")
            names = names.str.replace(r"\s*\n\s*", " ", regex=True)
        if n_unnamed := int((names == "").sum()):
            notes.append(f"Named {counted(n_unnamed, 'row')} of {name} '{UNNAMED}'.")
            names = names.mask(names == "", UNNAMED)
        index: pd.Index = pd.Index(names)
        return index

    def _without_empty_columns(self, matrix: Matrix) -> Matrix:
        titles, kept = matrix.numbers.columns, np.ones(len(self._numeric), bool)
        for column in {*self._first_words, *np.flatnonzero(titles == "").tolist()}:
            if not np.isnan(self._values[:, column]).all():
                place = self._numeric[column] + 1
                unnamed = f"Column {place} of {self._grid.name} has values but no name."
                raise self._first_words.get(column) or InputError(unnamed)
            kept[column] = False
        if late := [titles[column] for column in self._first_words]:
            matrix = matrix.noting(f"Ignored {some_of(late)}, which hold text and no numbers.")
        return matrix.with_columns(kept)


def stray_text(file: str, cell: str, row: str, column: str) -> InputError:
    return InputError(
        f"{file} has text where a number belongs: {some_of([cell])} in row {some_of([row.strip()])}"
        f", column {some_of([column])}. Correct it, or leave the cell empty if the value is "
        "missing."
    )


def numeric_columns(grid: Grid) -> list[int]:
    """Return the columns after the first that the first rows show no sign of being text."""
    rows = [row for row in grid.first_rows if row[0] not in ABOUT_SAMPLES]
    n_rows, width = len(rows), len(grid.header)
    cells = pa.array([cell for row in rows for cell in row], pa.string())
    is_text = as_numbers(cells, Marks()).is_text.reshape(n_rows, width)
    suspects = np.flatnonzero(is_text[:, 1:].any(axis=0)) + 1
    if len(suspects) > width / 2:  # perhaps only a row of labels, or decimal commas
        sampled = slice(-_COLUMNS_SAMPLED, None)
        rows = [r for r in rows if any(is_like_a_number(cell.strip()) for cell in r[1:][sampled])]
        rows = rows or grid.first_rows
    wordy = {at for at in suspects.tolist() if _is_wordy(grid.header[at], [r[at] for r in rows])}
    # The first column may only number the rows, or hold their classes.
    for at in range(1, min(3, width - 1)):
        title, has_names = grid.header[at], grid.header[0] in NAME_TITLES
        is_id = title in SAMPLE_TITLES or title.casefold() == "id"
        if is_id or (at == 1 and not has_names and title in NAME_TITLES):
            wordy.add(at)
    return [at for at in range(1, width) if at not in wordy]


def _is_wordy(title: str, cells: list[str]) -> bool:
    if title in ABOUT_FEATURES or title in ABOUT_SAMPLES:
        return any(map(is_word, cells))
    words = set()
    n_values = 0
    for cell in cells:
        if is_word(cell):
            words.add(cell)
        elif (n_values := n_values + is_like_a_number(cell.strip())) * 10 >= len(cells):
            return False
    return len(words) > 10 * n_values
