"""From a matrix and its labels, as they were read, to a Dataset."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kscreen.common.arrays import Mask
from kscreen.data.dataset import Dataset
from kscreen.data.labels import CLASS, is_technical
from kscreen.io import block, controls, sample_table
from kscreen.io.censoring import censored
from kscreen.io.class_column import chosen_class, class_options, likely_class
from kscreen.io.roles import (
    ANNOTATION,
    FEATURE,
    NAME,
    SAMPLE,
    SAMPLE_COLUMN,
    THE_CLASS,
    Roles,
)
from kscreen.io.tables import Labels, Matrix
from kscreen.io.titles import CLASS_TITLES


class Reading(NamedTuple):
    """How a matrix was understood, and what else could be chosen."""

    samples_in: str
    class_column: str | None
    sample_text: pd.DataFrame  # the sample columns, as the files have them
    measures: tuple[str, ...]  # the one in use first
    name_titles: tuple[str, ...]  # of the names of the samples, and of the features
    ignored: tuple[tuple[str, list[str]], ...]  # each reason, and the titles that it took

    @property
    def class_columns(self) -> tuple[str, ...]:
        options = [*class_options(self.sample_text), *filter(None, [self.class_column])]
        return tuple(dict.fromkeys(options))


class Joined(NamedTuple):
    data: Dataset
    reading: Reading


def join(
    matrix: Matrix,
    labels: Labels | None = None,
    *,
    class_column: str | None = None,
    samples_in: str | None = None,
    measure: str | None = None,
    roles: Mapping[str, str] | None = None,
    text_means: str | None = None,
    name: str | None = None,
    asks_for_class: bool = False,
    ignores_class: bool = False,
    markers: Collection[str] = (),
) -> Joined:
    """The first five keywords are those of `load`. `markers` are features, whatever their look."""
    given = [table.source for table in (matrix, labels) if table]
    labels, chosen = labels or matrix.labels, Roles(roles, class_column)
    read_with: dict[str, Any] = {
        "class_column": class_column,
        "samples_in": samples_in,
        "measure": measure,
        "roles": chosen.by_title,
        "text_means": text_means,
        "sheet": matrix.sheet,
        "labels_sheet": labels and labels.sheet,
        "decimal": matrix.marks.decimal.strip("."),
    }
    known = sample_table.name_columns(labels, chosen.class_column)
    known = {title: known[title] for title in chosen.of(NAME) if title in known} or known
    matrix = replace(
        matrix, fixed=frozenset([*chosen.by_title, *markers]), markers=frozenset(markers)
    )
    matrix, layout = block.by_sample(matrix, labels, known, chosen, samples_in, measure)
    matrix = block.with_only_features(matrix, chosen)
    matrix = block.with_sample_names(matrix, known, chosen)
    # A script that is shared must not name a sample.
    is_repeatable = all(each.n_bytes for each in given) and not block.names_a_sample(
        matrix, chosen.by_title
    )
    matrix = block.with_bare_names(block.with_only_samples(matrix, known, chosen), known)
    matrix = matrix.on_rows(chosen.applied, SAMPLE, (ANNOTATION,))  # by its bare name
    matrix, listed, titles = _with_labels(matrix, labels, known, chosen)
    where, title = (labels or matrix).source.name, None
    matrix = _without_typed_controls(matrix, chosen)
    if not ignores_class and (chosen.class_column or not (labels and labels.are_quantities)):
        matrix, title = _with_class(matrix, listed, titles, chosen, where, asks_for_class)
    matrix = _without_named_controls(matrix, title)
    values, is_low, is_high, notes = censored(matrix, text_means, layout)
    samples = matrix.rows.take(listed[matrix.rows.at])
    text = samples.about.set_axis(samples.names)
    if title is None:
        text = text.rename(columns={CLASS: f"{CLASS} (unused)"})
    notes = [*matrix.notes, *notes, *(labels.notes if labels else ())]
    data = Dataset(
        pd.DataFrame(values, matrix.rows.names, matrix.columns.names, copy=False),
        sample_table.typed(text, title, (labels or matrix).delimiter, notes),
        class_column=title,
        below_limit=is_low,
        above_limit=is_high,
        features=matrix.columns.about,
        notes=notes,
        sources=[source for source in given if source.n_bytes],
        read_with=[pair for pair in read_with.items() if pair[1]] if is_repeatable else None,
        name=name,
        copy=False,
    )
    names = matrix.rows.title, matrix.columns.title
    return Joined(data, Reading(layout, title, text, matrix.measures, names, matrix.ignored))


def _with_labels(
    matrix: Matrix, labels: Labels | None, known: dict[str, pd.Series], roles: Roles
) -> tuple[Matrix, Mask, list[str]]:
    """Also return which rows of `values` the labels list, and the titles of their columns."""
    listed, titles = np.ones(len(matrix.values), bool), []
    if labels:
        table, rows = sample_table.labels_for(matrix.rows, labels, known, notes := list[str]())
        listed[matrix.rows.at], titles = rows >= 0, list(table.columns)
        matrix = replace(matrix, rows=sample_table.with_labels(matrix.rows, table)).noting(*notes)
    return roles.applied(matrix, FEATURE, (SAMPLE_COLUMN, THE_CLASS)), listed, titles


def _without_typed_controls(matrix: Matrix, roles: Roles) -> Matrix:
    """Those that have a class of their own, such as Blank, stay in view as that class."""
    table = matrix.rows.about
    marked = controls.by_type(table.drop(columns=[roles.class_column], errors="ignore"))
    if marked is None:
        return matrix
    for title, cells in table.items():
        if title in CLASS_TITLES:
            marked = marked & ~cells.map(is_technical).to_numpy(bool)
    return _without_controls(matrix, marked)


def _without_named_controls(matrix: Matrix, class_title: str | None) -> Matrix:
    """Where no column of types decides, a sample with no class goes by its name."""
    table = matrix.rows.about
    has_class = block.is_label(table[class_title]).to_numpy() if class_title else np.False_
    if has_class.all() or controls.by_type(table) is not None:
        return matrix
    return _without_controls(matrix, controls.by_name(matrix.rows.names) & ~has_class)


def _without_controls(matrix: Matrix, marked: Mask) -> Matrix:
    if matrix.markers:  # Every sample gets a call, unless it has no name of its own.
        marked = marked & matrix.rows.names.duplicated(keep=False)
    turned = matrix.transposed()
    return turned.ignoring(turned.unless_fixed(marked), "sample", "as controls").transposed()


def _with_class(
    matrix: Matrix, listed: Mask, titles: list[str], roles: Roles, where: str, may_ask: bool
) -> tuple[Matrix, str | None]:
    """The labels' own columns come before those of the matrix."""
    table = matrix.rows.take(listed[matrix.rows.at]).about
    if roles.class_column is not None:
        return matrix, chosen_class(table, roles.class_column, where)
    table = table.drop(columns=roles.of(SAMPLE_COLUMN), errors="ignore")
    is_of_labels = table.columns.isin(titles)
    title = likely_class(table.loc[:, is_of_labels], where, True, may_ask) or likely_class(
        table.loc[:, ~is_of_labels], matrix.source.name, False, False
    )
    if title is None or title.casefold() == CLASS.casefold():
        return matrix, title
    return matrix.noting(f"Took the classes from '{title}'."), title
