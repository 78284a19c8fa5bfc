"""Which column names the rows."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from kscreen.common.words import counted
from kscreen.data.gene_tables import known_symbols
from kscreen.data.labels import is_unknown
from kscreen.data.names import are_row_numbers, is_numbering, n_alike
from kscreen.io.cells import as_array, as_numbers, is_gap, is_word
from kscreen.io.tables import Axis, Matrix
from kscreen.io.titles import (
    ABOUT_FEATURES,
    ABOUT_SAMPLES,
    ASSAY_TITLES,
    COUNTER_TITLES,
    FEATURE_TITLES,
    NAME_TITLES,
    SPECIMEN_TITLES,
    is_like_a_molecule,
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
            title in ASSAY_TITLES,
            shares[at] >= _NEARLY_ALL,
            title in SPECIMEN_TITLES,
            is_titled,
            "accession" not in title.lower(),
            any(map(is_word, _some(cells))),
            shares[at] == 1,
        )

    shares = [_share_named(cells) for _, cells in columns]
    return max((at for at, share in enumerate(shares) if share > least), key=merit, default=None)


def with_best_names(matrix: Matrix, listed: Iterable[pd.Series] = ()) -> Matrix:
    """The first column names the rows, unless it only counts, describes or measures them.

    Each of `listed` may hold names of samples.
    """
    rows = matrix.rows
    first, title = rows.names.to_series(), rows.title
    if title in NAME_TITLES and rows.about.empty:
        return matrix
    are_numbers = not any(map(is_word, _some(first)))
    other = _better_names(rows, are_numbers)
    is_no_name = not can_name(first) or (
        are_numbers and title not in COUNTER_TITLES and not is_numbering(first)
    )
    if are_numbers and _holds_measurements(matrix, other, listed):
        named = rows.named_by(other) if other else rows.numbered()
        matrix = replace(matrix, rows=named).as_numbers([title])
    elif other:
        rows = replace(rows, title="") if title in COUNTER_TITLES else rows
        matrix = replace(matrix, rows=rows.named_by(other))
    elif title in ABOUT_SAMPLES and title not in NAME_TITLES and is_no_name:
        matrix = replace(matrix, rows=rows.numbered())
    else:
        return matrix
    if other:
        return matrix.noting(f"Took the names of the rows from column '{other}'.")
    return matrix.noting("No column names the rows, so they are numbered.")


def _better_names(rows: Axis, are_numbers: bool) -> str | None:
    """Return the title of a column that names the rows better than the first."""
    first, title = rows.names.to_series(), rows.title
    others = [(str(each), cells) for each, cells in rows.about.items()]
    if not others:
        return None
    if not can_name(first):
        best = best_of(others)
        is_better = best is not None and (
            others[best][0] in NAME_TITLES or title not in NAME_TITLES
        )
        return others[best][0] if best is not None and is_better else None
    filled = first[[not is_gap(name) for name in first]] if title in COUNTER_TITLES else first
    if title in COUNTER_TITLES and are_numbers and is_numbering(filled):
        wanted = [(t, cells) for at, (t, cells) in enumerate(others) if t in NAME_TITLES or not at]
    elif title in COUNTER_TITLES:  # Rows keep their numbers when R sorts or filters a table.
        wanted = [each for each in others if each[0] in NAME_TITLES and are_row_numbers(filled)]
    elif title in NAME_TITLES and not (title in FEATURE_TITLES and is_numbering(first)):
        wanted = [each for each in others if each[0] in ASSAY_TITLES and not first.is_unique]
    else:
        is_lacking = are_numbers or any(map(is_unknown, first.iloc[:_CELLS_SAMPLED]))
        wanted = [each for each in others if each[0] in NAME_TITLES and is_lacking]
    wanted = [(t, cells) for t, cells in wanted if t in NAME_TITLES or is_word(cells.iloc[0])]
    best = best_of(wanted, _NEARLY_ALL - 0.01)
    return None if best is None else wanted[best][0]


def _holds_measurements(matrix: Matrix, other: str | None, listed: Iterable[pd.Series]) -> bool:
    """Whether a first column of numbers is one of the block, and no list of masses or tubes."""
    title, names, titles = matrix.rows.title, matrix.rows.names, matrix.columns.names
    if title in matrix.markers or names.isin(matrix.markers).any():
        return title in matrix.markers
    if any(
        title in known for known in (NAME_TITLES, COUNTER_TITLES, ABOUT_FEATURES, ABOUT_SAMPLES)
    ):
        return False
    for each in listed:  # It names the samples, or the other titles do and its own is none.
        are_titled = 2 * n_alike(titles, each) > len(titles) and not n_alike([title], each)
        if are_titled or 2 * n_alike(names, each) > len(names):
            return False
    shapes = list(map(shape_of, titles[:3]))
    if shape_of(title) in shapes:
        return not is_numbering(names)
    if other in NAME_TITLES or is_like_a_molecule(title) or title in known_symbols():
        return True
    values = as_numbers(as_array(names), matrix.marks).values
    is_ordered = abs(np.sign(np.diff(values)).sum()) == len(values) - 1 > 2
    has_pattern = len(shapes) > 2 and len(set(shapes)) == 1 and not np.isnan(values).any()
    return bool(np.any(np.modf(values)[0] > 0) and not is_ordered and not has_pattern)


def with_best_titles(matrix: Matrix) -> Matrix:
    """A header that cannot name the columns gives way to a row further down that is titled so."""
    columns = matrix.columns
    titled = [(str(t), cells) for t, cells in columns.about.items() if t in NAME_TITLES]
    if not titled or matrix.rows.title in NAME_TITLES:
        return matrix
    names = columns.names.to_series()
    is_made_up = (
        names.iloc[0].startswith("column ") or are_row_numbers(names) or not can_name(names)
    )
    if not is_made_up or (best := best_of(titled, _NEARLY_ALL)) is None:
        return matrix
    return replace(matrix, columns=columns.named_by(titled[best][0]))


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
