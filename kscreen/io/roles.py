"""The user's last word on what a row or column is."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kscreen.common.words import some_of
from kscreen.errors import InputError, SettingsError
from kscreen.io.tables import Labels, Matrix

FEATURE, SAMPLE_COLUMN, THE_CLASS = "feature", "sample column", "class"
SAMPLE, ANNOTATION = "sample", "annotation"
NAME, IGNORED = "name", "ignored"
ROLES = (FEATURE, SAMPLE_COLUMN, THE_CLASS, SAMPLE, ANNOTATION, NAME, IGNORED)
_BY_CHOICE = "by your choice"


class Roles:
    """The role of each row or column that the user has named by its title."""

    def __init__(self, given: Mapping[str, str] | None, class_column: str | None) -> None:
        if not isinstance(given, Mapping | None):
            raise SettingsError("roles must map titles to roles, as in {'Idx': 'ignored'}.")
        self.by_title = {str(title): role for title, role in (given or {}).items()}
        if unknown := [role for role in self.by_title.values() if role not in ROLES]:
            raise SettingsError(f"{some_of(unknown)} is no role. Choose from {some_of(ROLES, 9)}.")
        classes = {*self.of(THE_CLASS), *([] if class_column is None else [str(class_column)])}
        if len(classes) > 1:
            raise SettingsError(f"Only one of {some_of(sorted(classes))} can be the class.")
        self.class_column = next(iter(classes), None)

    def of(self, *roles: str) -> list[str]:
        return [title for title, role in self.by_title.items() if role in roles]

    @property
    def across_samples(self) -> list[str]:
        """The titles that have a cell for each sample."""
        return [*self.of(FEATURE, SAMPLE_COLUMN), *filter(None, [self.class_column])]

    def require_titles(self, matrix: Matrix, labels: Labels | None) -> None:
        if not self.by_title:
            return
        known = {*(labels.frame if labels else ()), *(t for _, ts in matrix.ignored for t in ts)}
        for axis in (matrix.rows, matrix.columns):
            known |= {axis.title, *axis.about, *axis.names[axis.names.isin(self.by_title)]}
        if absent := [title for title in self.by_title if title not in known]:
            raise InputError(f"{matrix.source.name} has no row or column {some_of(absent)}.")

    def with_names(self, matrix: Matrix) -> Matrix:
        """Name the rows by the chosen column, and free a column of names for another role."""
        for title in self.of(NAME):
            matrix = matrix.as_text(np.asarray(matrix.columns.names == title))
            if title in matrix.rows.about:
                matrix = replace(matrix, rows=matrix.rows.named_by(title))
        if self.by_title.get(matrix.rows.title, NAME) != NAME:
            matrix = replace(matrix, rows=matrix.rows.numbered())
        if not len(matrix.columns):
            raise InputError(f"No measurements are left in {matrix.source.name}.")
        return matrix

    def applied(self, matrix: Matrix, measured: str, describing: tuple[str, ...]) -> Matrix:
        """Give the columns their roles, where a column of measurements is a `measured`."""
        if not self.by_title:
            return matrix
        names = matrix.columns.names
        others = set(ROLES) - {measured, *describing, NAME, IGNORED}
        for title in self.of(*others):
            is_here = title in names or title in matrix.rows.about
            if is_here and title not in matrix.rows.names and title not in matrix.columns.about:
                raise InputError(
                    f"'{title}' lies where the {measured}s do, so it cannot have the role "
                    f"'{self.by_title[title]}'. Is the table the other way round?"
                )
        matrix = matrix.as_numbers([t for t in self.of(measured) if t in matrix.rows.about])
        matrix = matrix.as_text(np.asarray(matrix.columns.names.isin(self.of(*describing))))
        ignored = self.of(IGNORED)
        if both := [title for title in ignored if title in names and title in matrix.rows.names]:
            raise InputError(
                f"{some_of(both[:1])} is both a sample and a feature. To set aside the sample, "
                f"make it an '{ANNOTATION}'; the feature, a '{SAMPLE_COLUMN}'."
            )
        if texts := [title for title in ignored if title in matrix.rows.about]:
            rows = matrix.rows.without_text(texts)
            matrix = replace(matrix, rows=rows, ignored=(*matrix.ignored, (_BY_CHOICE, texts)))
        is_ignored = np.asarray(matrix.columns.names.isin(ignored))
        if is_ignored.all():
            raise InputError(f"No measurements are left in {matrix.source.name}.")
        return matrix.ignoring(is_ignored, measured, _BY_CHOICE)
