"""The samples that an analysis compares, with all that is known of each."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.common.words import counted, some_of
from kscreen.data.dataset import Dataset
from kscreen.data.labels import (
    CLASS,
    OTHERS,
    SMALLEST_CLASS,
    against_others,
    of_the_study,
    with_others,
)
from kscreen.data.names import sorting_name
from kscreen.errors import SettingsError
from kscreen.outcomes.outcome import Classes

MOST_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Samples:
    """Sorted by name, so that a file's order never matters. A fitted step gets only its own."""

    matrix: Floats  # of the whole data set, so that taking some samples copies no values
    rows: Places  # where these samples are in it
    names: pd.Index
    outcome: Classes
    columns: Floats  # the sample columns that every panel holds
    subjects: Places | None = None  # samples of one subject share a number
    batches: Places | None = None

    @classmethod
    def of_two_classes(cls, data: Dataset, positive: object, negative: object = None) -> "Samples":
        """`negative` may be "others", or left out if there is one other."""
        positive, negative = _two_classes(data, positive, negative)
        labels = against_others(data.samples[CLASS], positive, negative)
        return cls._of(data, (negative, positive), labels)

    @classmethod
    def of_all_classes(cls, data: Dataset) -> "Samples":
        """Select every class that is large enough to compare."""
        sizes = _class_sizes(data)
        names = [name for name in of_the_study(sizes) if sizes[name] >= SMALLEST_CLASS]
        if not 2 <= len(names) <= MOST_CLASSES:
            raise SettingsError(
                f"It takes 2 to {MOST_CLASSES} classes of at least {SMALLEST_CLASS} samples, "
                f"but there are {len(names):,}."
            )
        return cls._of(data, tuple(names), data.samples[CLASS])

    @classmethod
    def _of(cls, data: Dataset, classes: tuple[str, ...], labels: pd.Series) -> "Samples":
        names = sorted(labels.index[labels.isin(classes)].tolist(), key=sorting_name)
        rows = labels.index.get_indexer(pd.Index(names))
        codes = np.array([classes.index(name) for name in labels.to_numpy()[rows]], np.uint8)
        outcome = Classes(classes, codes)
        return cls(data.matrix, rows, labels.index[rows], outcome, np.empty((len(rows), 0)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: Places | Mask) -> "Samples":
        return replace(
            self,
            rows=self.rows[places],
            names=self.names[places],
            outcome=self.outcome.take(places),
            columns=self.columns[places],
            subjects=None if self.subjects is None else self.subjects[places],
            batches=None if self.batches is None else self.batches[places],
        )

    @property
    def units(self) -> Places:
        """Each sample's independent unit, numbered from 0."""
        if self.subjects is None:
            return np.arange(len(self))
        return np.asarray(pd.factorize(self.subjects)[0])

    @property
    def fewest_units(self) -> int:
        """How many independent units the smallest stratum has."""
        units, strata = self.units, self.outcome.strata
        return min(len(np.unique(units[strata == at])) for at in range(len(self.outcome.names)))


def _class_sizes(data: Dataset) -> dict[str, int]:
    if not (classes := data.classes):
        columns = some_of(data.samples.columns, 12)
        choice = f", or name one of {columns} as the class column" if columns else ""
        raise SettingsError(f"{data.name} has no class labels. Load a file of labels{choice}.")
    if len(classes) < 2:
        raise SettingsError(f"Two classes are needed, but every sample is {some_of(classes)}.")
    return classes


def _two_classes(data: Dataset, positive: object, negative: object) -> tuple[str, str]:
    classes = _class_sizes(data)
    if str(negative) == OTHERS:
        classes = with_others(classes, str(positive))
    rest = f", or '{OTHERS}' as the negative, for all but the positive" if len(classes) > 2 else ""
    for name in (positive,) if negative is None else (positive, negative):
        if str(name) not in classes:
            raise SettingsError(
                f"There is no class {some_of([name])}. Choose from {some_of(classes)}{rest}."
            )
    others = [name for name in of_the_study(classes) if name != str(positive)]
    if negative is None and len(others) > 1:
        raise SettingsError(
            f"There are {len(classes)} classes, so name the negative class too: "
            f"one of {some_of(others)}, or '{OTHERS}' for all of them."
        )
    pair = str(positive), others[0] if negative is None else str(negative)
    if pair[0] == pair[1]:
        raise SettingsError(f"The positive and the negative class are both '{positive}'.")
    for name in pair:
        if classes[name] < SMALLEST_CLASS:
            raise SettingsError(
                f"Class '{name}' is too small to cross-validate: it has "
                f"{counted(classes[name], 'sample')}, and needs at least {SMALLEST_CLASS}."
            )
    return pair
