"""Whether a matrix has its samples in rows or in columns, and what in it is no measurement."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.common.words import counted, some_of
from kscreen.data.labels import SMALLEST_CLASS, label_text, looks_like_classes
from kscreen.data.samples import loose_name, n_alike
from kscreen.errors import ChoiceError, InputError, SettingsError
from kscreen.io.tables import COLUMNS, ROWS, Matrix, text_table
from kscreen.io.titles import (
    ABOUT_FEATURES,
    ABOUT_SAMPLES,
    CLASS_TITLES,
    FEATURE_TITLES,
    NAME_TITLES,
    SAMPLE_TITLES,
)

_FEATURES_SAMPLED = 400
_LARGEST_CODE = 9


def find_samples(
    matrix: Matrix, known: list[pd.Series], class_column: str | None, samples_in: str | None
) -> str:
    """Return ROWS or COLUMNS. Each of `known` may hold the names of the labelled samples."""
    if samples_in not in (None, ROWS, COLUMNS):
        raise SettingsError(f"samples_in must be 'rows' or 'columns', not {samples_in!r}.")
    if found := samples_in or matrix.samples_in or _by_names(matrix, known):
        return found
    rows, columns = matrix.numbers.axes
    along = {ROWS: (matrix.about_rows, columns), COLUMNS: (matrix.about_columns, rows)}
    for side, (about, features) in along.items():
        if class_column is not None and (class_column in about or class_column in features):
            return side
    has_class_column = any(
        title in CLASS_TITLES
        for title in [*matrix.about_rows.columns, *columns[:20], *columns[-20:]]
    )
    text_rows = matrix.about_columns.columns.drop(["untitled"] * has_class_column, errors="ignore")
    if known or len(text_rows) or CLASS_TITLES.among(rows).any() or matrix.corner in FEATURE_TITLES:
        return COLUMNS
    has_codes = _codes_at_either_end(matrix.numbers.to_numpy(), np.zeros(len(columns), bool)).any()
    if has_class_column or (has_codes and matrix.corner in NAME_TITLES):
        return ROWS
    if matrix.corner in SAMPLE_TITLES and (len(columns) > len(rows) or matrix.about_rows.size):
        return ROWS
    for title, cells in matrix.about_rows.items():
        if title not in ABOUT_FEATURES and looks_like_classes(cells):
            raise ChoiceError(
                f"Column '{title}' of {matrix.source.name} may hold the classes of samples, or "
                "describe features. Say where the samples are",
                "samples_in",
                (ROWS, COLUMNS),
            )
    return COLUMNS


def _by_names(matrix: Matrix, known: list[pd.Series]) -> str | None:
    """Numbered features can match numbered samples, so the rows must also match more fully."""
    rows, columns = matrix.numbers.axes
    if not known:
        return None
    in_columns = n_matching([columns], known)
    if in_columns / len(columns) >= len(known[0]) / len(rows):  # The rows could not do better.
        return COLUMNS
    in_rows = n_matching([rows, *(cells for _, cells in matrix.about_rows.items())], known)
    if in_rows >= in_columns and in_rows / len(rows) > in_columns / len(columns):
        return ROWS
    return COLUMNS if in_columns else None


def n_matching(measured: list[pd.Index | pd.Series], known: list[pd.Series]) -> int:
    distinct = [measured[0], *(names for names in measured[1:] if 2 * names.nunique() > len(names))]
    return max(n_alike(names, labelled) for names in distinct for labelled in known)


def without_annotations(matrix: Matrix, labelled: set[str]) -> Matrix:
    """Move the numeric columns that describe features, in a matrix that has features in rows."""
    titles = matrix.numbers.columns
    is_about = ABOUT_FEATURES.among(titles)
    n_before_text = max((n for n in matrix.text_places.values() if 2 * n < len(titles)), default=0)
    is_about[:n_before_text] = True
    if labelled and is_about.any():  # by their loose names
        is_about &= ~titles.map(loose_name).isin(labelled)
    if is_about.all():
        return matrix
    matrix = _moved_to_text(matrix, is_about)
    if about := list(matrix.about_rows.columns):
        count = counted(len(about), "column")
        return matrix.noting(f"Took {count} to describe the features: {some_of(about, 8)}.")
    return matrix


def without_clinical(matrix: Matrix, class_column: str | None, markers: Collection[str]) -> Matrix:
    """Move the numbers that describe samples, in a matrix that has samples in rows."""
    titles = matrix.numbers.columns
    is_about = np.zeros(len(titles), bool) if matrix.samples_in else ABOUT_SAMPLES.among(titles)
    if class_column is not None:
        is_about |= titles == class_column
    if not matrix.samples_in and matrix.corner not in FEATURE_TITLES:
        is_about |= _codes_at_either_end(matrix.numbers.to_numpy(), is_about)
    is_about &= ~titles.isin(markers) if markers else True
    if is_about.all():
        raise InputError(
            f"{matrix.source.name} holds no measurements, only {some_of(titles)}; it looks like "
            "the class labels."
        )
    matrix = _moved_to_text(matrix, is_about)
    moved = some_of(titles[is_about], 8)
    return (
        matrix.noting(f"Took {moved} to describe the samples, not as features.")
        if moved
        else matrix
    )


def _codes_at_either_end(
    values: NDArray[np.float64], skipped: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Mark columns of a few small whole numbers beside measurements of another kind."""

    def holds_codes(columns: NDArray[np.float64]) -> NDArray[np.bool_]:
        is_code = (np.abs(columns) <= _LARGEST_CODE) & (columns == np.rint(columns))
        varies = np.fmax.reduce(columns) > np.fmin.reduce(columns)
        return np.asarray((is_code | np.isnan(columns)).all(axis=0) & varies)

    n_features = values.shape[1]
    marked = np.zeros(n_features, bool)
    if len(values) < 2 * SMALLEST_CLASS:
        return marked
    for places in (range(n_features // 2), range(n_features - 1, n_features // 2, -1)):
        for at in places[:_FEATURES_SAMPLED]:
            if not skipped[at] and not holds_codes(values[:, at : at + 1])[0]:
                break
            marked[at] = True
    if not marked.any():
        return marked
    others = np.flatnonzero(~marked)[:: max(1, n_features // _FEATURES_SAMPLED)]
    rest = values[:, others]
    has_fractions = (np.modf(rest)[0] > 0).any(axis=0)
    return marked & bool(has_fractions.mean() > 0.5 and not holds_codes(rest).any())


def _moved_to_text(matrix: Matrix, is_about: NDArray[np.bool_]) -> Matrix:
    if not is_about.any():
        return matrix
    moved = matrix.numbers.iloc[:, np.flatnonzero(is_about)]
    columns = [
        *((str(title), cells) for title, cells in matrix.about_rows.items()),
        *((str(title), list(map(label_text, cells.tolist()))) for title, cells in moved.items()),
    ]
    about = text_table(columns, len(moved))
    return replace(matrix, about_rows=about).with_columns(~is_about)
