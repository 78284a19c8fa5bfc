"""The rows above the numbers: one of them names the columns, and the others describe them."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from kscreen.common.arrays import Mask
from kscreen.data.labels import SMALLEST_CLASS, looks_like_classes
from kscreen.data.names import are_row_numbers
from kscreen.io.cells import is_gap, is_word
from kscreen.io.decoration import is_measure, is_quantity
from kscreen.io.grid import Grid, Row
from kscreen.io.names import best_of, can_name
from kscreen.io.tables import UNTITLED
from kscreen.io.text_lines import kinds_in, numeric_columns
from kscreen.io.titles import ABOUT_FEATURES, ABOUT_SAMPLES, NAME_TITLES

_MARKED_TITLE = re.compile(r"#!\{(.*?)\}(.*)", re.DOTALL)  # as Perseus writes its rows
_COLUMN_TYPES = "#!Type"  # It has an E for each column of measurements.
_WORDS_FOR_A_VALUE, _NAMES_TRIED = 4, 2000


class Head(NamedTuple):
    titles: Row
    n_rows: int  # of those under the grid's header
    numeric: list[int]
    about: list[tuple[str, Row]]  # each as wide as `titles`
    n_unused: int  # of the rows over the grid's header
    title: str = ""  # of the row of names, where it has one of its own


class _Row(NamedTuple):
    title: str
    cells: Row
    is_indented: bool  # Its title stands beside the numbers, and little else before them.


def head_of(grid: Grid) -> Head:
    n_rows, is_numeric = _extent(grid)
    width, body = len(grid.header), grid.first_rows[n_rows:]
    over = [_titled((row + [""] * width)[:width], is_numeric) for row in grid.above if row[2:]]
    over = [row for row in map(partial(_unmerged, is_numeric), over) if _spans(row, is_numeric)]
    header = _unmangled(grid.header) if n_rows and not grid.delimiter else grid.header
    rows = [_titled(row, is_numeric) for row in (header, *grid.first_rows[:n_rows])]
    if over or n_rows:
        rows = [*over, *map(partial(_unmerged, is_numeric), rows)]
    places = np.flatnonzero(is_numeric).tolist()
    # Indented rows begin where the measurements do.
    indented = [row for row in rows if row.is_indented]
    start = next((at for at in places if any(row.cells[at] for row in indented)), 1)
    titles, title, about = _titles(
        rows, rows[len(over)], [at for at in places if at >= start], start
    )
    numeric = [at for at in numeric_columns(titles, body) if at >= start]
    if is_quantity(titles[0]) and not any(is_word(row[0]) for row in body):
        numeric = [0, *numeric]
    if types := next((row.cells for row in about if row.title == _COLUMN_TYPES), None):
        numeric = [at for at, kind in enumerate(types) if kind == "E"]
    described = [(row.title or UNTITLED, row.cells) for row in about if row.title != _COLUMN_TYPES]
    return Head(titles, n_rows, numeric, described, len(grid.above) - len(over), title)


def _unmangled(header: Row) -> Row:
    """pandas makes 'case', 'case.1' and 'case.2' of a row of classes."""
    stems, own = [re.sub(r"\.\d+$", "", title) for title in header], set(header)
    return [stem if stem in own else title for stem, title in zip(stems, header, strict=True)]


def _extent(grid: Grid) -> tuple[int, Mask]:
    """Count the rows under the header that are no data yet, and mark the columns of numbers."""
    if not (rows := grid.first_rows):
        return 0, np.zeros(len(grid.header), bool)
    is_value, are_words = kinds_in([rows[0], *rows[len(rows) // 2 :][-8:]])
    has_values = is_value[1:].any(axis=1, keepdims=True)
    is_numeric = is_value[1:].sum(axis=0) > (are_words[1:] & has_values).sum(axis=0)
    is_numeric |= is_value[0] & ~has_values.any()
    previous = _titled(grid.header, is_numeric)
    for count, row in enumerate(grid.first_rows[:-1]):
        this = _titled(row, is_numeric)
        if not (row[0].startswith("#!") or _is_heading(this, previous, is_numeric, count)):
            return count, is_numeric
        previous = this
    return len(rows) - 1, is_numeric


def _is_heading(row: _Row, previous: _Row, is_numeric: Mask, count: int) -> bool:
    is_known = row.title in ABOUT_SAMPLES or row.title in ABOUT_FEATURES
    if row.is_indented and (previous.is_indented or is_known):
        return True
    is_value, are_words = (kind[0] for kind in kinds_in([row.cells]))
    n_values, n_words = is_value[is_numeric].sum(), are_words[is_numeric].sum()
    is_under_a_title = 2 * sum(map(bool, previous.cells)) < len(previous.cells)
    if not n_values and (previous.is_indented or (not n_words and (count or is_under_a_title))):
        return True
    if n_words > _WORDS_FOR_A_VALUE * n_values:
        words = {row.cells[at] for at in np.flatnonzero(are_words & is_numeric)}
        has_titles = any(
            cell in ABOUT_SAMPLES for cell in row.cells[1 : int(np.argmax(is_numeric))]
        )
        return len(words) > 1 or is_known or has_titles or not row.title
    # Under indented rows come the titles of the columns beside the numbers, and perhaps numbers.
    margin = row.cells[: int(np.argmax(is_value))]
    return previous.is_indented and any(cell in NAME_TITLES for cell in margin)


def _without_mark(row: Row) -> tuple[str, Row]:
    found = _MARKED_TITLE.fullmatch(row[0])
    if not found:
        return "", row
    return found[1].partition(":")[2] or f"#!{found[1]}", [found[2], *row[1:]]


def _titled(row: Row, is_numeric: Mask) -> _Row:
    """A row's title is its last cell before the numbers, in a column that holds none."""
    title, cells = _without_mark(row)
    cells = list(map(str.strip, cells))
    if title:
        return _Row(title, cells, False)
    start = next((at for at, cell in enumerate(cells) if cell and is_numeric[at]), len(cells))
    filled = [at for at in range(start) if cells[at]]
    width = filled[-1] + 1 if filled else 0
    is_indented = start < len(cells) and width > 2 and 2 * len(filled) <= width
    return _Row(cells[filled[-1]] if is_indented else cells[0], cells, is_indented)


def _unmerged(is_numeric: Mask, row: _Row) -> _Row:
    """A merged cell is saved in the first of its columns."""
    places = [at for at in np.flatnonzero(is_numeric).tolist() if row.cells[at]]
    is_merged = len(places) > 1 and min(np.diff([*places, len(row.cells)])) > 1
    if not is_merged or not all(is_word(row.cells[at]) for at in places):
        return row
    cells = list(row.cells)
    for at in range(places[0] + 1, len(cells)):
        cells[at] = cells[at] or (cells[at - 1] if is_numeric[at] else "")
    return row._replace(cells=cells)


def _spans(row: _Row, is_numeric: Mask) -> bool:
    """Whether a row says something of the columns, and is no mere line of the page's title."""
    n_filled = sum(bool(row.cells[at]) for at in np.flatnonzero(is_numeric).tolist())
    is_titled = row.is_indented or row.title in ABOUT_SAMPLES
    is_comment = row.cells[0].startswith(("#", "!"))
    return not is_comment and n_filled > (1 if is_titled else max(2, is_numeric.sum() / 3))


def _titles(
    rows: list[_Row], header: _Row, places: list[int], start: int
) -> tuple[Row, str, list[_Row]]:
    """Return a title for each column, what to call those names, and the other rows."""
    margin = max(rows, key=lambda row: sum(map(bool, row.cells[:start])))
    rows = [row for row in rows if row is header or any(row.cells[at] for at in places)]
    for row in rows if len(rows) > 1 else ():
        kinds = {row.cells[at] for at in places} - {""}
        if 1 < len(kinds) <= len(places) / 2 and any(map(is_measure, kinds)):
            *others, named = (each for each in rows if each is not row)
            pairs = zip(row.cells, named.cells, strict=True)
            titles = [f"{kind} {name}" if kind and name else kind or name for kind, name in pairs]
            return [margin.cells[0], *titles[1:]], "", others
    return _titles_by_one_row(rows, header, margin, places, start)


def _titles_by_one_row(
    rows: list[_Row], header: _Row, margin: _Row, places: list[int], start: int
) -> tuple[Row, str, list[_Row]]:
    named = _naming_row(rows, header, places)
    others = [row for row in rows if row is not named]
    titles = list(named.cells) if named else [""] * len(header.cells)
    if start > 1:
        titles[:start] = margin.cells[:start]
    elif not titles[0] and not titles[1]:
        titles[0] = margin.cells[0]
    numeric = set(places)
    for at in (at for at in range(start, len(titles)) if not titles[at]):
        if named is None and at in numeric:
            titles[at] = f"column {at + 1}"
        elif at not in numeric or len(others) > 1:
            titles[at] = next(
                (row.cells[at] for row in others[::-1] if not is_gap(row.cells[at])), ""
            )
    # The row of the margin's titles may go on to describe the columns, under its last title.
    if start > 1:
        others = [
            row._replace(title=row.cells[start - 1]) if row is margin else row for row in others
        ]
    return titles, named.title if named and named.is_indented else "", others


def _naming_row(rows: list[_Row], header: _Row, places: list[int]) -> _Row | None:
    """The header names the columns, unless it only counts them, or repeats itself as classes do."""
    places = places[:_NAMES_TRIED]
    if len(rows) == 1 and len({header.cells[at] for at in places}) == len(places):
        return header
    cells = [pd.Series([row.cells[at] for at in places], dtype="str") for row in rows]
    own = cells[next(at for at, row in enumerate(rows) if row is header)]
    is_counter = header.title not in NAME_TITLES and are_row_numbers(own)
    if can_name(own) and not is_counter:
        return header
    best = best_of([(row.title, each) for row, each in zip(rows, cells, strict=True)][::-1])
    if best is not None:
        return rows[::-1][best]
    are_classes = looks_like_classes(own) and not any(cell in ABOUT_FEATURES for cell in own)
    return None if are_classes and len(own) >= 2 * SMALLEST_CLASS else header
