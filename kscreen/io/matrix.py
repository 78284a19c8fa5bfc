"""The data matrix: finding it in a file, and reading it in whichever format it has."""

import re
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from kscreen.data.names import n_alike
from kscreen.errors import ChoiceError, InputError
from kscreen.io.formats import FORMATS, h5ad
from kscreen.io.grid import Grid
from kscreen.io.head import head_of
from kscreen.io.labels import holds_labels, read_labels
from kscreen.io.names import with_best_names
from kscreen.io.numbers import read_numbers
from kscreen.io.orientation import by_looks
from kscreen.io.parts import Parts, grid_of
from kscreen.io.sample_table import keyed_columns
from kscreen.io.tables import COLUMNS, ROWS, Axis, Matrix
from kscreen.io.text_lines import judged_whole, numeric_columns
from kscreen.io.titles import ABOUT_FEATURES, FEATURE_TITLES

_FACTORS = re.compile(r"[^:|\d][^:|]*:[^|]*(?:\|[^:|]+:[^|]*)*")  # 'Diet:high | Sex:F'
_NAME_COLUMNS = 4


def read_matrix(
    given: object, name: str | None = None, *, sheet: str | None = None, decimal: str | None = None
) -> Matrix:
    parts = Parts.of(given, name, "matrix")
    names = tuple(parts.by_name)
    label_sheets = [each for each in names if len(names) > 1 and holds_labels(parts, each)]
    if sheet is None:
        sheet = _sheet_of_numbers(parts, label_sheets)
    try:
        matrix = _read_part(parts.named(sheet, "sheet"), parts.source.name, decimal)
    except MemoryError:
        raise InputError(f"{parts.source.name} does not fit in this computer's memory.") from None
    matrix = replace(matrix, source=parts.source)
    if len(names) == 1:
        return matrix
    note = f"Read the values from '{sheet}', one of {len(names)} in {parts.source.name}."
    matrix = replace(matrix, sheets=names, sheet=sheet).noting(note)
    return _with_other_sheets(matrix, parts, label_sheets)


def _with_other_sheets(matrix: Matrix, parts: Parts, label_sheets: list[str]) -> Matrix:
    """A sheet of text describes whatever it lists: the samples, or the features."""
    named = matrix if matrix.samples_in else with_best_names(matrix)
    side, about_samples = named.samples_in or by_looks(named), []
    for sheet in (each for each in parts.by_name if each != matrix.sheet):
        with suppress(InputError):
            grid = grid_of(parts.by_name[sheet], sheet)
            if len(numeric_columns(grid.header, grid.first_rows)) == len(grid.header) - 1:
                continue
            for listed, axis in ((COLUMNS, matrix.columns), (ROWS, named.rows)):
                if (key := _listing(grid, axis)) is None:
                    continue
                is_shorter = len(axis) == min(len(named.rows), len(named.columns))
                are_samples = sheet in label_sheets or (is_shorter and listed == COLUMNS)
                if side == listed or (not side and are_samples and not _of_features(grid, key)):
                    about_samples.append(sheet)
                else:
                    matrix = _described(matrix, listed, axis.names, grid, key)
                    label_sheets = [each for each in label_sheets if each != sheet]
                break
    others = [each for each in label_sheets if each != matrix.sheet] or about_samples
    return replace(matrix, labels=read_labels(parts, sheet=others[0]) if len(others) == 1 else None)


def _of_features(grid: Grid, key: int) -> bool:
    n_known = sum(title in ABOUT_FEATURES for at, title in enumerate(grid.header) if at != key)
    return grid.header[key] in FEATURE_TITLES or n_known > 1


def _listing(grid: Grid, axis: Axis) -> int | None:
    """Return the column that lists the axis's names. Of two, one may merely number the rows."""
    places = range(min(_NAME_COLUMNS, len(grid.header)))
    counts = [n_alike(axis.names, [row[at] for row in grid.first_rows]) for at in places]
    best = max(places[::-1], key=counts.__getitem__)
    return best if 2 * counts[best] > len(grid.first_rows) else None


def _described(matrix: Matrix, listed: str, names: pd.Index, grid: Grid, key: int) -> Matrix:
    table = grid.as_text().drop_duplicates(key).set_index(key).reindex(names, fill_value="")
    columns = [
        (title, table[at].array) for at, title in enumerate(grid.header) if title and at != key
    ]
    matrix = matrix.noting(f"Took {grid.name} to describe the features.")
    if listed == ROWS:
        return replace(matrix, rows=matrix.rows.with_text(columns), likely_in=COLUMNS)
    return replace(matrix, columns=matrix.columns.with_text(columns), likely_in=ROWS)


def _sheet_of_numbers(parts: Parts, label_sheets: list[str]) -> str:
    if len(parts.by_name) == 1:
        return next(iter(parts.by_name))
    numeric = []
    for name, part in parts.by_name.items():
        with suppress(InputError):
            if len(head_of(grid_of(part, name)).numeric) > 1:
                numeric.append(name)
    others = [name for name in numeric if name not in label_sheets]
    if len(numeric) == 1 or (len(others) == 1 and len(numeric) == 2):
        return (others or numeric)[0]
    question = f"{parts.source.name} holds several tables. Choose the one with the values"
    raise ChoiceError(question, "sheet", numeric or parts.by_name)


def _read_part(part: object, name: str, decimal: str | None) -> Matrix:
    if annotated := h5ad.read(part, name):
        if decimal is not None:
            raise InputError(f"{name} holds numbers and not text, so it takes no decimal mark.")
        return annotated
    grid = grid_of(part, name)
    for read in FORMATS:
        if matrix := read(grid, decimal):
            return matrix
    return _read_table(grid, decimal)


def _read_table(grid: Grid, decimal: str | None) -> Matrix:
    if not any(grid.header[1:]):
        raise InputError(f"The header of {grid.name} names no column after the first.")
    head = head_of(grid)
    if not head.numeric and any(title.casefold() == "class" for title in grid.header):
        raise InputError(f"{grid.name} holds no numbers; it looks like the class labels.")
    titled = replace(
        grid, header=head.titles, above=grid.above[: head.n_unused], n_ragged=head.n_rows
    )
    matrix = read_numbers(titled, head.numeric, decimal, head.n_rows)
    about = [
        column
        for title, cells in head.about
        for column in _factors(title, [cells[at] for at in head.numeric])
    ]
    columns = replace(matrix.columns.with_text(about), title=head.title)
    matrix = judged_whole(replace(matrix, columns=columns))
    if not len(matrix.columns):
        raise InputError(f"{grid.name} holds no numbers.")
    return matrix.noting(*titled.notes)


def _factors(title: str, cells: list[str]) -> list[tuple[str, list[str]]]:
    if title.casefold() == "factors" and all(map(_FACTORS.fullmatch, filter(None, cells))):
        return list(keyed_columns(cells, "|").items())
    return [(title, cells)]
