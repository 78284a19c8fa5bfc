"""Gives every row and column of a matrix its role, and joins the samples to their labels."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kscreen.common.arrays import Mask
from kscreen.common.words import some_of
from kscreen.data.dataset import Dataset
from kscreen.data.labels import CLASS, MISSING_LABELS, is_technical
from kscreen.data.samples import loose_name, n_alike
from kscreen.errors import InputError, SettingsError
from kscreen.io import controls, long, odd, sample_table
from kscreen.io.cells import is_like_a_number
from kscreen.io.censoring import censored
from kscreen.io.class_column import chosen_class, class_options, likely_class
from kscreen.io.decoration import bare_names
from kscreen.io.families import BARE, families_of, with_one_measure
from kscreen.io.names import with_best_names, without_blank_names
from kscreen.io.orientation import find_samples
from kscreen.io.roles import (
    ANNOTATION,
    FEATURE,
    NAME,
    SAMPLE,
    SAMPLE_COLUMN,
    THE_CLASS,
    Roles,
)
from kscreen.io.tables import COLUMNS, LONG, ROWS, Labels, Matrix
from kscreen.io.titles import ABOUT_FEATURES, CLASS_TITLES, NAME_TITLES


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
    matrix, layout = _by_sample(matrix, labels, known, chosen, samples_in, measure)
    matrix = _with_only_features(matrix, chosen)
    matrix = _with_sample_names(matrix, known, chosen)
    matrix = _with_bare_names(_with_only_samples(matrix, known, chosen), known)
    matrix = matrix.on_rows(chosen.applied, SAMPLE, (ANNOTATION,))  # by its bare name
    matrix, listed, titles = _with_labels(matrix, labels, known, chosen)
    where, title = (labels or matrix).source.name, None
    matrix = _without_typed_controls(matrix, chosen)
    if not ignores_class:
        matrix, title = _with_class(matrix, listed, titles, chosen, where, asks_for_class)
    matrix = _without_named_controls(matrix, title)
    values, is_low, is_high, notes = censored(matrix, text_means, layout)
    samples = matrix.rows.take(listed[matrix.rows.at])
    text = samples.about.set_axis(samples.names)
    if title is None:
        text = text.rename(columns={CLASS: f"{CLASS} (unused)"})
    notes = [*matrix.notes, *notes, *(labels.notes if labels else ())]
    sources = [source for source in given if source.n_bytes]
    data = Dataset(
        pd.DataFrame(values, matrix.rows.names, matrix.columns.names, copy=False),
        sample_table.typed(text, title, (labels or matrix).delimiter, notes),
        class_column=title,
        below_limit=is_low,
        above_limit=is_high,
        features=matrix.columns.about,
        notes=notes,
        sources=sources,
        read_with=[pair for pair in read_with.items() if pair[1]] if sources == given else None,
        name=name,
        copy=False,
    )
    names = matrix.rows.title, matrix.columns.title
    return Joined(data, Reading(layout, title, text, matrix.measures, names, matrix.ignored))


def _by_sample(
    matrix: Matrix,
    labels: Labels | None,
    known: dict[str, pd.Series],
    roles: Roles,
    samples_in: str | None,
    measure: str | None,
) -> tuple[Matrix, str]:
    """Return the matrix with a row for each sample and one measure, and how the file has it."""
    if samples_in not in (None, ROWS, COLUMNS, LONG):
        raise SettingsError(f"samples_in must be 'rows', 'columns' or 'long', not {samples_in!r}.")
    keys = None if samples_in in (ROWS, COLUMNS) else long.keys_of(matrix, samples_in == LONG)
    if keys:
        matrix = long.pivoted(matrix, keys, measure, samples_in == LONG)
    elif samples_in == LONG:
        raise InputError(f"No two columns of {matrix.source.name} repeat samples and features.")
    elif not matrix.samples_in:
        matrix = with_best_names(matrix, known.values())
    roles.require_titles(matrix, labels)
    matrix = roles.with_names(matrix).on_rows(roles.with_names)
    if keys:
        return matrix, LONG
    matrix = without_blank_names(matrix)
    labelled = {name for names in known.values() for name in names.tolist()}
    families = {} if matrix.samples_in else families_of(matrix, labelled)
    across = [*roles.across_samples, *matrix.markers]
    side = samples_in or find_samples(matrix, list(known.values()), across, families)
    matrix = with_one_measure(matrix, families, measure, side == COLUMNS)
    if side == COLUMNS:
        _require_header(matrix, bool(known))
    elif BARE in matrix.columns.about:
        names = pd.Index(matrix.columns.about[BARE].array)
        matrix = replace(matrix, columns=replace(matrix.columns.without_text([BARE]), names=names))
    if not matrix.samples_in and side == ROWS:
        matrix = matrix.noting("The matrix has a row for each sample, and was read that way.")
    elif not matrix.samples_in and not known:
        matrix = matrix.noting("Took each column of the matrix for a sample.")
    return matrix if side == ROWS else matrix.transposed(), side


def _require_header(matrix: Matrix, has_labels: bool) -> None:
    titles = matrix.columns.names
    are_values = all("." in title and is_like_a_number(title) for title in titles)
    if are_values and not (has_labels or matrix.samples_in or matrix.rows.title in NAME_TITLES):
        raise InputError(
            f"{matrix.source.name} starts with numbers. Add a first row of sample names."
        )


def _with_only_features(matrix: Matrix, roles: Roles) -> Matrix:
    matrix = controls.without_control_features(matrix)
    marked = np.zeros(len(matrix.columns), bool)
    if not matrix.samples_in:
        matrix = controls.without_summaries(matrix, "feature")
        marked = matrix.unless_fixed(odd.describing_samples(matrix))
    marked = marked | (matrix.columns.names == roles.class_column)
    if marked.all():
        raise InputError(
            f"{matrix.source.name} holds no measurements, only {some_of(matrix.columns.names)}; it "
            "looks like the class labels."
        )
    if moved := some_of(matrix.columns.names[marked], 8):
        matrix = matrix.noting(f"Took {moved} to describe the samples, not as features.")
    return matrix.as_text(marked)


def _with_sample_names(matrix: Matrix, known: dict[str, pd.Series], roles: Roles) -> Matrix:
    """Take the names that the labels use."""
    samples = matrix.rows
    if not known or samples.title in roles.of(NAME) or BARE in samples.about:
        return matrix
    others = {str(title): cells for title, cells in samples.about.items() if title != samples.title}
    columns = {samples.title: samples.names.to_series()} | others
    if (best := sample_table.best_names(columns, list(known.values()))) == samples.title:
        return matrix
    matrix = replace(matrix, rows=samples.named_by(best))
    return matrix.noting(f"Took the sample names from '{best}' in the matrix.")


def _with_bare_names(matrix: Matrix, known: dict[str, pd.Series]) -> Matrix:
    """Strip the decoration off the samples' names, unless the labels keep it."""
    samples = matrix.rows
    bare = bare_names(list(samples.about.get(BARE, samples.names).tolist()))
    samples = samples.without_text({BARE}.intersection(samples.about))
    names = samples.names.tolist()
    if bare != names and all(set(names).isdisjoint(each.tolist()) for each in known.values()):
        samples = replace(samples, names=pd.Index(bare, dtype="str"))
    return replace(matrix, rows=samples)


def _with_only_samples(matrix: Matrix, known: dict[str, pd.Series], roles: Roles) -> Matrix:
    """A sample that has a label is one, whatever it looks like."""
    matrix, file = matrix.transposed(), matrix.source.name
    titles = matrix.columns.names

    @cache
    def labelled() -> set[str]:
        named = max(known.values(), key=lambda names: n_alike(titles, names), default=titles[:0])
        return set(map(loose_name, named.tolist()))

    texts = [
        t for t in matrix.rows.about.columns if t not in roles.by_title and t not in ABOUT_FEATURES
    ]
    matrix = matrix.as_numbers([title for title in texts if loose_name(title) in labelled()])
    if not matrix.samples_in and not matrix.measures:
        matrix = controls.without_summaries(matrix, "sample")
        marked = matrix.unless_fixed(odd.describing_features(matrix))
        marked[marked] = [
            loose_name(name) not in labelled() for name in matrix.columns.names[marked]
        ]
        if marked.any() and not marked.all():
            matrix = matrix.as_text(marked & ~_have_a_class(matrix))
    matrix = roles.applied(matrix, SAMPLE, (ANNOTATION,))  # by its title in the file
    if (is_unnamed := matrix.columns.names == "").any():
        place = matrix.columns.places[is_unnamed][0] + 1
        raise InputError(f"Column {place} of {file} has values but no name.")
    if (about := some_of(matrix.rows.about.columns, 8)) and not matrix.samples_in:
        matrix = matrix.noting(f"Took {about} to describe the features.")
    return matrix.transposed()


def _have_a_class(matrix: Matrix) -> Mask:
    """Mark the columns whose class is also that of another."""
    marked = np.zeros(len(matrix.columns), bool)
    for title, cells in matrix.columns.about.items():
        if title in CLASS_TITLES:
            marked |= (cells.duplicated(keep=False) & _is_label(cells)).to_numpy()
    return marked


def _is_label(cells: pd.Series) -> pd.Series:
    return ~cells.str.lower().isin(MISSING_LABELS)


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
    has_class = _is_label(table[class_title]).to_numpy() if class_title else np.False_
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
