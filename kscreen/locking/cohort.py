"""New samples, in whatever form they come, as a Dataset."""

from typing import Any

import pandas as pd

from kscreen import io
from kscreen.data.dataset import Dataset
from kscreen.data.names import names_as_text
from kscreen.io.tables import Labels, Matrix


def as_cohort(cohort: Any, members: list[str], has_classes: bool) -> Dataset:
    if isinstance(cohort, Dataset):
        return cohort
    if isinstance(cohort, pd.Series):
        cohort = cohort.to_frame("sample" if cohort.name is None else cohort.name).T.infer_objects()
    if isinstance(cohort, pd.DataFrame) and set(members) & set(names_as_text(cohort.columns[:1])):
        # Its first column is no name.
        cohort = cohort.set_axis(pd.Index(names_as_text(cohort.index)))
    return join_cohort(io.read_matrix(cohort), None, members, has_classes)


def join_cohort(
    matrix: Matrix, labels: Labels | None, members: list[str], has_classes: bool, **choices: Any
) -> Dataset:
    """The panel's own names tell which way round the table is. `choices` are those of `load`.

    Without `has_classes`, labels are ignored, so that a blank one costs no sample its call.
    """
    return io.join(
        matrix,
        labels,
        asks_for_class=has_classes and bool(labels),
        ignores_class=not has_classes,
        markers=members,
        **choices,
    ).data
