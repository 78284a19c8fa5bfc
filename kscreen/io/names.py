"""Which column names the rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from kscreen.common.words import counted
from kscreen.data.labels import is_unknown
from kscreen.data.samples import are_row_numbers, is_numbering
from kscreen.io.cells import as_array, as_numbers, is_gap, is_word
from kscreen.io.tables import Matrix
from kscreen.io.titles import (
    ABOUT_FEATURES,
    ABOUT_SAMPLES,
    ASSAY_TITLES,
    COUNTER_TITLES,
    NAME_TITLES,
    SPECIMEN_TITLES,
)

UNNAMED = "unnamed"
_CELLS_SAMPLED = 2000
_NEARLY_ALL = 0.9


def shape_of(name: str) -> str:
    """Names that differ only in their numbers have one shape."""
    return re.sub(r"\d+", "0", name)


def _some(cells: pd.Series) -> list[str]:
    return list(cells.iloc[:: len(cells) // _CELLS_SAMPLED + 1].tolist())


def _share_named(cells: pd.Series) -> float:
    """Return the share of the rows that the cells would tell apart."""
    distinct = cells.drop_duplicates()
    n_void = sum(is_gap(cell) or is_unknown(cell) for cell in _some(distinct))
    return (len(distinct) - n_void) / max(len(cells), 1)


def can_name(cells: pd.Series) -> bool:
    return len(cells) < 3 or _share_named(cells) > 0.5


def best_of(columns: list[tuple[str, pd.Series]], least: float = 0.5) -> int | None:
    """Return the place of the column that names the rows best, if any tells enough apart."""

    def merit(at: int) -> tuple[bool, ...]:
        title, cells = columns[at]
        is_titled = title in NAME_TITLES
        return (
            shares[at] >= _NEARLY_ALL,
            title in ASSAY_TITLES or title in SPECIMEN_TITLES,
            is_titled,
            any(map(is_word, _some(cells))),
            shares[at] == 1,
        )

    shares = [_share_named(cells) for _, cells in columns]
    return max((at for at, share in enumerate(shares) if share > least), key=merit, default=None)


def with_best_names(matrix: Matrix) -> Matrix:
    """The first column names the rows, unless it only counts, describes or measures them."""
    rows = matrix.rows
    first, title = rows.names.to_series(), rows.title
    if title in NAME_TITLES and (rows.about.empty or can_name(first)):
        return matrix
    are_numbers = not any(map(is_word, _some(first)))
    is_whole = first.all() and not first.iloc[:_CELLS_SAMPLED].map(is_unknown).any()
    if not are_numbers and can_name(first) and (is_whole or rows.about.empty):
        return matrix
    others = [(str(each), cells) for each, cells in rows.about.items()]
    best = best_of(others, 0.5 if not can_name(first) else _NEARLY_ALL - 0.01)
    other = None if best is None else others[best][0]
    if are_numbers and _holds_measurements(matrix, other):
        named = rows.named_by(other) if other else rows.renamed(_numbered(len(rows)), "")
        places = {title: 0} | named.text_places
        matrix = replace(matrix, rows=replace(named, text_places=places)).as_numbers(title)
    elif (
        other
        and (other in NAME_TITLES or not best or not can_name(first))
        and _gives_way(title, first, other, are_numbers)
    ):
        rows = replace(rows, title="") if title in COUNTER_TITLES else rows
        matrix = replace(matrix, rows=rows.named_by(other))
    elif not can_name(first) and title in ABOUT_SAMPLES and title not in NAME_TITLES:
        return replace(matrix, rows=rows.renamed(_numbered(len(rows)), ""))
    else:
        return matrix
    if other:
        return matrix.noting(f"Took the names of the rows from column '{other}'.")
    return matrix.noting("No column names the rows, so they are numbered.")


def _numbered(count: int) -> list[str]:
    return [f"row {number + 1}" for number in range(count)]


def _gives_way(title: str, first: pd.Series, other: str, are_numbers: bool) -> bool:
    is_titled = other in NAME_TITLES
    if not can_name(first):
        return is_titled or title not in NAME_TITLES
    if title in COUNTER_TITLES:  # Rows keep their numbers when R sorts or filters a table.
        return are_numbers and (is_numbering(first) or (is_titled and are_row_numbers(first)))
    return is_titled


def _holds_measurements(matrix: Matrix, other: str | None) -> bool:
    title, names = matrix.rows.title, matrix.rows.names
    if any(
        title in known for known in (NAME_TITLES, COUNTER_TITLES, ABOUT_FEATURES, ABOUT_SAMPLES)
    ):
        return False
    if shape_of(title) in map(shape_of, matrix.columns.names[:3]) and not is_numbering(names):
        return True
    values = as_numbers(as_array(names), matrix.marks).values
    is_ordered = abs(np.sign(np.diff(values)).sum()) == len(values) - 1  # as masses or shifts are
    has_fractions = np.any(np.modf(values)[0] > 0)
    return other in NAME_TITLES or bool(has_fractions and (other or not is_ordered))


def without_blank_names(matrix: Matrix) -> Matrix:
    """A row with no name is dropped if it has no values either."""
    if not (is_unnamed := np.array(matrix.rows.names == "")).any():
        return matrix
    is_empty = is_unnamed.copy()
    is_empty[is_unnamed] = np.isnan(matrix.transposed().numbers(is_unnamed)).all(axis=0)
    is_empty[matrix.words_in_use().rows] = False
    rows = replace(matrix.rows, names=matrix.rows.names.where(~is_unnamed, UNNAMED))
    matrix = replace(matrix, rows=rows.take(~is_empty))
    if n_named := int((is_unnamed & ~is_empty).sum()):
        return matrix.noting(f"Named {counted(n_named, 'row')} '{UNNAMED}'.")
    return matrix
