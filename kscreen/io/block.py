"""The steps that leave a block of samples x features, and set all else beside it."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from kscreen.common.arrays import Mask
from kscreen.common.words import some_of
from kscreen.data.labels import MISSING_LABELS
from kscreen.data.names import loose_name, n_alike
from kscreen.errors import InputError, SettingsError
from kscreen.io import controls, long, odd, sample_table
from kscreen.io.cells import is_like_a_number
from kscreen.io.decoration import bare_names
from kscreen.io.families import BARE, families_of, with_one_measure
from kscreen.io.names import with_best_names, with_best_titles, without_blank_names
from kscreen.io.orientation import find_samples
from kscreen.io.roles import (
    ANNOTATION,
    NAME,
    SAMPLE,
    Roles,
)
from kscreen.io.tables import COLUMNS, LONG, ROWS, Labels, Matrix
from kscreen.io.titles import ABOUT_FEATURES, CLASS_TITLES, NAME_TITLES


def by_sample(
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
        matrix = with_best_titles(with_best_names(matrix, known.values()))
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


def with_only_features(matrix: Matrix, roles: Roles) -> Matrix:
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


def with_sample_names(matrix: Matrix, known: dict[str, pd.Series], roles: Roles) -> Matrix:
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


def with_bare_names(matrix: Matrix, known: dict[str, pd.Series]) -> Matrix:
    """Strip the decoration off the samples' names, unless the labels keep it."""
    samples = matrix.rows
    bare = bare_names(list(samples.about.get(BARE, samples.names).tolist()))
    samples = samples.without_text({BARE}.intersection(samples.about))
    names = samples.names.tolist()
    if bare != names and all(set(names).isdisjoint(each.tolist()) for each in known.values()):
        samples = replace(samples, names=pd.Index(bare, dtype="str"))
    return replace(matrix, rows=samples)


def with_only_samples(matrix: Matrix, known: dict[str, pd.Series], roles: Roles) -> Matrix:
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
    if (
        about := some_of(matrix.rows.about.columns.difference(roles.of(ANNOTATION), False), 8)
    ) and not matrix.samples_in:
        matrix = matrix.noting(f"Took {about} to describe the features.")
    return matrix.transposed()


def _have_a_class(matrix: Matrix) -> Mask:
    """Mark the columns whose class is also that of another."""
    marked = np.zeros(len(matrix.columns), bool)
    for title, cells in matrix.columns.about.items():
        if title in CLASS_TITLES:
            marked |= (cells.duplicated(keep=False) & is_label(cells)).to_numpy()
    return marked


def is_label(cells: pd.Series) -> pd.Series:
    return ~cells.str.lower().isin(MISSING_LABELS)


def names_a_sample(matrix: Matrix, titles: Collection[str]) -> bool:
    names = matrix.rows.names.tolist() if titles else []
    bare = bare_names(list(matrix.rows.about.get(BARE, names))) if titles else []
    return not {*names, *bare}.isdisjoint(titles)
