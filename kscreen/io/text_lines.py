"""Which columns and rows are text: guessed from the first rows, then judged by all their cells."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from kscreen.common.arrays import Mask
from kscreen.io.cells import UNCLEAR_CELLS, Marks, as_array, as_numbers, is_word, kinds_of
from kscreen.io.grid import Row
from kscreen.io.tables import Matrix
from kscreen.io.titles import (
    ABOUT_FEATURES,
    ABOUT_SAMPLES,
    ANY_NAME_TITLES,
    FEATURE_TITLES,
    SAMPLE_TITLES,
)

_NEAR_AN_END, _CELLS_GLIMPSED = 60, 30
_WORDS_FOR_A_VALUE, _MANY_WORDS = 10, 5


def kinds_in(rows: list[Row]) -> tuple[Mask, Mask]:
    """Mark the values and the words in some rows of one width. The first column has neither."""
    cells = pa.array([cell for row in rows for cell in ("", *row[1:])], pa.string())
    is_value, are_words = kinds_of(cells)
    return is_value.reshape(len(rows), -1), are_words.reshape(len(rows), -1)


def numeric_columns(header: Row, rows: list[Row]) -> list[int]:
    """Return the columns after the first that some rows show no sign of being text."""
    if not rows:
        return []
    is_value, are_words = kinds_in(rows)
    has_values = is_value.any(axis=1, keepdims=True)
    if has_values.any():  # The other rows may describe the columns.
        are_words &= has_values
    is_text = np.zeros(len(header), bool)
    for at in np.flatnonzero(are_words.any(axis=0)).tolist():
        words = {rows[row][at] for row in np.flatnonzero(are_words[:, at]).tolist()}
        is_text[at] = _is_text(header[at], int(is_value[:, at].sum()), len(words))
    for at in {*range(min(_NEAR_AN_END, len(header))), len(header) - 1}:
        title = header[at]
        is_id = title in FEATURE_TITLES and title.lower().endswith("id")
        if is_id or title in SAMPLE_TITLES or title in ANY_NAME_TITLES:
            # As numbers, such names would lose their leading zeros.
            cells = (row[at].strip() for row in rows)
            is_text[at] |= all(cell.isdecimal() or not cell or is_word(cell) for cell in cells)
    return (np.flatnonzero(~is_text[1:]) + 1).tolist()


def _is_text(title: str, n_values: int, n_different_words: int) -> bool:
    """A few words among values are faults, to be reported."""
    is_known = title in ABOUT_FEATURES or title in ABOUT_SAMPLES
    are_many = n_different_words >= max(_MANY_WORDS, n_values / _MANY_WORDS)
    return is_known or are_many or n_different_words > _WORDS_FOR_A_VALUE * n_values


def judged_whole(matrix: Matrix) -> Matrix:
    """Put right what the first rows did not show."""
    began_as_text = matrix.rows.about.columns
    matrix = _without_empty_columns(_with_text_columns(matrix))
    matrix = matrix.on_rows(_with_text_columns)
    strays = {*matrix.words_in_use().distinct, *UNCLEAR_CELLS}
    about = matrix.rows.about
    return matrix.as_numbers(
        [t for t in began_as_text if t in about and _holds_values(t, about[t], strays)]
    )


def _with_text_columns(matrix: Matrix) -> Matrix:
    if not any(kinds := list(map(is_word, matrix.words.texts))):
        return matrix
    words = matrix.words_in_use()
    are_words = np.array(kinds)[words.codes]
    n_censored = np.bincount(words.columns[~are_words], minlength=len(matrix.columns))
    pairs = np.unique(words.columns[are_words] * len(words.texts) + words.codes[are_words])
    places, n_different = np.unique(pairs // len(words.texts), return_counts=True)
    n_values = np.count_nonzero(~np.isnan(matrix.numbers(places)), axis=0) + n_censored[places]
    # One word throughout may stand for a value, if it does so elsewhere.
    strays = words.codes[np.isin(words.columns, places[n_values > 0])]
    unclear = [code for code, text in enumerate(words.texts) if text in UNCLEAR_CELLS]
    is_like_strays = np.isin(places, words.columns[np.isin(words.codes, [*strays, *unclear])])
    marked = np.zeros(len(matrix.columns), bool)
    for at, values, count, is_alike in zip(
        places, n_values, n_different, is_like_strays, strict=True
    ):
        n_telling = 0 if count == 1 and is_alike else count
        marked[at] = _is_text(matrix.columns.names[at], values, n_telling)
    return matrix if marked.all() else matrix.as_text(marked)


def _without_empty_columns(matrix: Matrix) -> Matrix:
    is_empty = np.array(matrix.columns.names == "")
    if is_empty.any():
        is_empty[matrix.words_in_use().columns] = False
        is_empty[is_empty] = np.isnan(matrix.numbers(is_empty)).all(axis=0)
    blank = [str(title) for title, cells in matrix.rows.about.items() if not cells.any()]
    rows = matrix.rows.without_text(blank)
    return replace(matrix, rows=rows, columns=matrix.columns.take(~is_empty))


def _holds_values(title: str, cells: pd.Series, strays: set[str]) -> bool:
    """Whether a column that began with words is like those of numbers after all."""
    if _is_text(title, 1, 1) or title in ANY_NAME_TITLES:
        return False
    array = as_array(cells)
    some = array[:: len(array) // _CELLS_GLIMPSED + 1].to_pylist()
    if len(set(filter(is_word, some))) >= max(_MANY_WORDS, len(some) / 2):  # as most such columns
        return False
    values, is_other = as_numbers(array, Marks())
    words, n_values = array.filter(is_other).unique(), int(np.isfinite(values).sum())
    if n_values:
        return bool(len(words)) and not _is_text(title, n_values, len(words))
    return 0 < len(words) <= len(strays) and strays >= set(words.to_pylist())
