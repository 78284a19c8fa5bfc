"""What all methods of a comparison share: the samples, the features and the outer folds."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import Event
from typing import Any

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from kscreen.common.checks import LARGEST_SIZE, as_names, whole_within
from kscreen.common.progress import heeding
from kscreen.comparing.catalogue import MOST_FOLDS
from kscreen.data.dataset import Dataset
from kscreen.data.grouping import require_columns
from kscreen.errors import Cancelled, SettingsError
from kscreen.sampling.confounding import about_confounders
from kscreen.screening.design import Design
from kscreen.screening.origin import about_fewer_folds
from kscreen.screening.procedure import prepare
from kscreen.settings import AUTO, Settings
from kscreen.validation.nuisances import nuisances_of
from kscreen.validation.outer import Split, outer_splits
from kscreen.validation.verdict import obstacle, suspect_columns

STOPS = (Cancelled, KeyboardInterrupt)


def design_of(
    data: Dataset, positive: object, negative: object, repeats: int, settings: Settings
) -> Design:
    repeats = whole_within("repeats", repeats, 1, 100)
    return Design.of(data, positive, negative, replace(settings, outer_repeats=repeats))


def with_clinical(data: Dataset, design: Design, clinical: Any) -> Design:
    """Return the design with sample columns that join the features of every method."""
    if not (wanted := as_names("clinical", clinical)):
        return design
    require_columns(data.samples, wanted)
    outcome, included = design.samples.outcome, design.settings.include + wanted
    settings = replace(design.settings, include=included, size=LARGEST_SIZE)
    return Design.of(data, outcome.positive, outcome.negative, settings)


def with_splits(design: Design, folds: int) -> tuple[Design, list[Split]]:
    """Return the outer folds, and the design with a note on any compromise that they took."""
    folds, notes = whole_within("folds", folds, 2, MOST_FOLDS), list(design.notes)
    apart = replace(design, samples=replace(design.samples, subjects=None))
    if blocked := obstacle(apart if design.settings.groups == AUTO else design):
        raise SettingsError(blocked.sentence)
    if design.samples.fewest_units < 2:
        design = apart
        notes.append(
            "A class has only one subject, so its samples had to be parted. The scores do not "
            "hold for new subjects."
        )
    splits = outer_splits(design, folds)
    if (n_folds := len(splits) // design.settings.outer_repeats) < folds:
        notes.append(about_fewer_folds(n_folds, design))
    return replace(design, notes=tuple(notes)), splits


def warnings_on(data: Dataset, design: Design) -> list[str]:
    prepared = prepare(design, design.samples)
    return about_confounders(nuisances_of(design, prepared, *suspect_columns(data, design)).names)


@contextmanager
def running(cancel: Event) -> Iterator[None]:
    """Let estimators hear of a cancel, and keep BLAS from crowding the threads of the folds."""
    with heeding(cancel.is_set), warnings.catch_warnings(), threadpool_limits(1, "blas"):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", module="sklearn")
        yield
