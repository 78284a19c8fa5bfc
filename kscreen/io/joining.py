"""Joins a matrix to its labels, wherever each of them keeps its sample names."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from kscreen.data.dataset import Dataset
from kscreen.data.labels import CLASS, looks_like_classes
from kscreen.data.samples import are_row_numbers, is_numbering, loose_name, n_alike
from kscreen.errors import InputError
from kscreen.io import sample_table
from kscreen.io.cells import Marks, as_numbers, is_like_a_number
from kscreen.io.numbers import UNNAMED, stray_text
from kscreen.io.orientation import find_samples, without_annotations, without_clinical
from kscreen.io.tables import ROWS, Labels, Matrix
from kscreen.io.titles import (
    ABOUT_FEATURES,
    CLASS_TITLES,
    COUNTER_TITLES,
    NAME_TITLES,
    SAMPLE_TITLES,
)


class Joined(NamedTuple):
    """The data, and the choices that were made for them."""

    data: Dataset
    samples_in: str
    class_column: str | None
    class_columns: tuple[str, ...]  # to choose from


def join(
    matrix: Matrix,
    labels: Labels | None = None,
    *,
    class_column: str | None = None,
    samples_in: str | None = None,
    name: str | None = None,
    insists_on_class: bool = False,
    ignores_class: bool = False,
    markers: Collection[str] = (),
) -> Joined:
    """`markers` are known to be features, whatever they look like."""
    given = [table.source for table in (matrix, labels) if table]
    sources = [source for source in given if source.n_bytes]
    labels = labels or matrix.labels
    matrix = _with_row_names(_with_first_feature(matrix))
    known = sample_table.name_columns(labels, class_column)
    side = find_samples(matrix, list(known.values()), class_column, samples_in)
    matrix = _samples_in_rows(matrix, known) if side == ROWS else _turned(matrix, known)
    matrix = without_clinical(matrix, class_column, markers)
    notes = [*matrix.notes, *(labels.notes if labels else ())]
    text, titles = sample_table.gather(matrix, labels, known, notes)
    where = (labels or matrix).source.name
    title = None
    if ignores_class:
        text = text.drop(columns=CLASS, errors="ignore")
    else:
        title = sample_table.class_title(text, titles, class_column, where, notes, insists_on_class)
    read_with = {
        "class_column": class_column,
        "samples_in": samples_in,
        "sheet": matrix.sheet,
        "labels_sheet": labels and labels.sheet,
        "decimal": matrix.decimal.strip("."),
    }
    keywords = [(key, value) for key, value in read_with.items() if value]
    data = Dataset(
        matrix.numbers,
        sample_table.typed(text, title, (labels or matrix).decimal),
        class_column=title,
        below_limit=matrix.is_low,
        features=matrix.about_columns,
        notes=notes,
        sources=sources,
        read_with=keywords if sources == given else None,
        name=name,
        copy=False,
    )
    options = [each for each in text if each == title or looks_like_classes(text[each])]
    return Joined(data, side, title, tuple(map(str, options)))


def _with_first_feature(matrix: Matrix) -> Matrix:
    """Where the sample names stand further right, the first column may be a feature after all."""
    names, about = matrix.numbers.index, matrix.about_rows
    title = next((str(title) for title in about if title in SAMPLE_TITLES), None)
    if (
        title is None
        or matrix.samples_in
        or matrix.corner in NAME_TITLES
        or matrix.corner in COUNTER_TITLES
    ):
        return matrix
    cells = as_numbers(pa.array(names.where(names != UNNAMED, "").tolist()), Marks(matrix.decimal))
    if cells.is_text.any() or not about[title].is_unique:
        return matrix
    values = np.column_stack([cells.values, matrix.numbers])
    is_low = np.zeros(matrix.numbers.shape, bool) if matrix.is_low is None else matrix.is_low
    return replace(
        matrix,
        numbers=pd.DataFrame(
            values, pd.Index(about[title]), [matrix.corner, *matrix.numbers], copy=False
        ),
        is_low=np.column_stack([cells.is_low, is_low]),
        about_rows=about.drop(columns=title),
        about_columns=matrix.about_columns.reindex(
            range(-1, len(is_low.T)), fill_value=""
        ).reset_index(drop=True),
        corner=title,
    ).noting(f"Took the names of the rows from column '{title}'.")


def _with_row_names(matrix: Matrix) -> Matrix:
    """Take the names from another column, if the first only numbers the rows or labels them."""
    names, about = matrix.numbers.index, matrix.about_rows
    is_labels = matrix.corner in CLASS_TITLES and looks_like_classes(names.to_series())
    distinct = [
        str(title)
        for title, cells in about.items()
        if 2 * cells.nunique() > len(cells) and cells.all()
    ]
    titled = [title for title in distinct if title in NAME_TITLES]
    # Rows keep their numbers when R sorts or filters a table.
    counts_rows = matrix.corner in COUNTER_TITLES and (
        is_numbering(names) or (titled and are_row_numbers(names))
    )
    if matrix.samples_in or not (is_labels or counts_rows):
        return matrix
    title = next(iter(titled or distinct), "")
    if is_labels:
        about = about.assign(**{matrix.corner: names.to_numpy()})
        names = pd.Index([f"row {number + 1}" for number in range(len(names))])
    if title:
        names, about = pd.Index(about[title]), about.drop(columns=title)
        matrix = matrix.noting(f"Took the names of the rows from column '{title}'.")
    return replace(matrix, numbers=matrix.numbers.set_axis(names), about_rows=about, corner=title)


def _samples_in_rows(matrix: Matrix, known: dict[str, pd.Series]) -> Matrix:
    names, about = matrix.numbers.index, matrix.about_rows
    if not matrix.samples_in:
        matrix = matrix.noting("The matrix has a row for each sample, and was read that way.")
    is_measured = all(map(is_like_a_number, names)) and not all(map(str.isdigit, names))
    if is_measured and not (known or matrix.samples_in or matrix.corner in NAME_TITLES):
        raise InputError(
            f"The first column of {matrix.source.name}, '{matrix.corner}', seems to hold "
            "measurements. Put a column of sample names before it."
        )

    columns = {
        matrix.corner: names.to_series(),
        **{str(t): cells for t, cells in about.items() if t != matrix.corner},
    }
    best = sample_table.best_names(columns, list(known.values()))
    if best == matrix.corner:
        return matrix
    matrix = replace(
        matrix,
        numbers=matrix.numbers.set_axis(pd.Index(about[best])),
        about_rows=about.drop(columns=best),
    )
    return matrix.noting(f"Took the sample names from column '{best}' of the matrix.")


def _turned(matrix: Matrix, known: dict[str, pd.Series]) -> Matrix:
    """Check that no sample was taken for something else, and put the samples in rows."""
    file, titles = matrix.source.name, matrix.numbers.columns
    labelled = max(known.values(), key=partial(n_alike, titles), default=None)
    loose = set() if labelled is None else set(map(loose_name, labelled.tolist()))
    if len(titles) == 1 and not matrix.about_rows.empty and matrix.numbers.index.has_duplicates:
        raise InputError(
            f"{file} seems to have a row for each value. kscreen needs a wide table, with a row "
            "for each feature and a column for each sample, or the other way round."
        )
    if not loose and not matrix.samples_in:
        if matrix.corner not in NAME_TITLES and all(
            "." in title and is_like_a_number(title) for title in titles
        ):
            raise InputError(f"{file} starts with numbers. Add a first row of sample names.")
        matrix = matrix.noting("Took each column of the matrix for a sample.")
    if matrix.corner and loose_name(matrix.corner) in loose:
        raise InputError(
            f"The first column of {file} is sample '{matrix.corner}'. "
            "Put the feature names in the first column."
        )
    for title, cells in matrix.about_rows.items():
        if loose_name(str(title)) in loose and title not in ABOUT_FEATURES:
            at = int((~cells.map(is_like_a_number) & (cells != "")).to_numpy().argmax())
            raise stray_text(file, cells.iloc[at], matrix.numbers.index[at], str(title))
    return (matrix if matrix.samples_in else without_annotations(matrix, loose)).transposed()
