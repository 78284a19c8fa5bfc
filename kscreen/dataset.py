"""A matrix joined with its labels, and the two classes that an analysis compares."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen import samples as labelling
from kscreen.errors import InputError, SettingsError
from kscreen.samples import CLASS
from kscreen.words import counted, some_of

# Each training set must hold two samples of a class to estimate its spread.
SMALLEST_CLASS = 3
LARGEST_VALUE = 1e100


class Source(NamedTuple):
    """A file that data came from."""

    name: str
    n_bytes: int


@dataclass(frozen=True, eq=False)
class Contrast:
    """The samples of two classes, sorted by name so that the order of a file never matters."""

    positive: str
    negative: str
    samples: pd.Index
    features: pd.Index
    values: NDArray[np.float64]
    is_positive: NDArray[np.bool_]


class Dataset:
    """Measurements and labels of the same samples. It cannot be changed.

    Args:
        values: Samples x features. NaN is a missing value.
        samples: One row a sample, with a `Class` column; or a Series of labels. It is matched to
            `values` by index. Samples without a label are left out, and listed in `unlabelled`.
    """

    def __init__(
        self,
        values: pd.DataFrame,
        samples: pd.DataFrame | pd.Series,
        *,
        notes: Iterable[str] = (),
        sources: Sequence[Source] = (),
        name: str | None = None,
    ) -> None:
        if not isinstance(values, pd.DataFrame) or not isinstance(
            samples, pd.DataFrame | pd.Series
        ):
            raise InputError(
                "Dataset takes a DataFrame of samples x features and a DataFrame or Series of "
                "labels, both indexed by sample name. To read files, use kscreen.load."
            )
        found = list(notes)
        values = _numeric(_with_text_names(values, found), found)
        values = _without_empty_samples(values, found)
        table = _labels_for(list(values.index), samples, found)
        self.unlabelled = tuple(values.index.difference(table.index, sort=False))
        if self.unlabelled:
            found.append(
                f"Left out {counted(len(self.unlabelled), 'sample')} with no label: "
                f"{some_of(self.unlabelled)}."
            )
            values = values.loc[table.index]
        self._values, self._samples = values, table
        self.notes, self.sources = tuple(found), tuple(sources)
        self.name = name or (sources[0].name if sources else "your data")

    @property
    def values(self) -> pd.DataFrame:
        return self._values.copy(deep=False)

    @property
    def samples(self) -> pd.DataFrame:
        return self._samples.copy(deep=False)

    @property
    def classes(self) -> dict[str, int]:
        """The number of samples in each class, largest first."""
        counts = Counter(self._samples[CLASS])
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

    @property
    def column_names(self) -> set[str]:
        """The names of the features and of the sample columns."""
        return {*self._values.columns.tolist(), *self._samples.columns}

    @property
    def n_missing(self) -> int:
        return int(np.isnan(self._values.to_numpy()).sum())

    def find_features(self, keyword: str = "") -> list[str]:
        """Return the features with the keyword anywhere in their name, an exact match first."""
        keyword = keyword.strip().casefold()
        found = [name for name in self._values.columns.tolist() if keyword in name.casefold()]
        return sorted(found, key=lambda name: name.casefold() != keyword)

    def summarize(self, feature: str) -> pd.DataFrame:
        """Return a feature's statistics in each class, and over all samples in the last row."""
        if feature not in self._values.columns:
            raise SettingsError(f"There is no feature named '{feature}'.")
        values, labels = self._values[feature], self._samples[CLASS]
        groups = [values[labels == name] for name in self.classes] + [values]
        rows = [
            (g.count(), g.isna().sum(), g.mean(), g.std(), g.min(), g.dropna().median(), g.max())
            for g in groups
        ]
        columns = ["Measured", "Missing", "Mean", "SD", "Min", "Median", "Max"]
        return pd.DataFrame(rows, index=[*self.classes, "All samples"], columns=columns)

    def contrast(self, positive: object, negative: object = None) -> Contrast:
        """Select two classes. `negative` may be left out when there is only one other."""
        positive, negative = self._two_classes(positive, negative)
        labels = self._samples[CLASS]
        names = sorted(labels.index[labels.isin([positive, negative])], key=_sorting_name)
        rows = labels.index.get_indexer(pd.Index(names))
        values = self._values.to_numpy()[rows]
        is_positive = labels.to_numpy()[rows] == positive
        features = self._values.columns
        return Contrast(positive, negative, labels.index[rows], features, values, is_positive)

    def _two_classes(self, positive: object, negative: object) -> tuple[str, str]:
        classes = self.classes
        if len(classes) < 2:
            raise SettingsError(f"Two classes are needed, but every sample is {some_of(classes)}.")
        for name in (positive,) if negative is None else (positive, negative):
            if str(name) not in classes:
                raise SettingsError(f"There is no class '{name}'. Choose from {some_of(classes)}.")
        others = [name for name in classes if name != str(positive)]
        if negative is None and len(others) > 1:
            raise SettingsError(
                f"There are {len(classes)} classes, so name the negative class too: "
                f"one of {some_of(others)}."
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

    def __repr__(self) -> str:
        n_samples, n_features = self._values.shape
        classes = ", ".join(f"{name} ({count})" for name, count in self.classes.items())
        headline = f"{counted(n_features, 'feature')} x {counted(n_samples, 'sample')}"
        return "\n".join([f"{self.name}: {headline}. Classes: {classes}.", *self.notes])

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(line)}</p>" for line in repr(self).splitlines())


def require_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise InputError("The data must be a Dataset, from kscreen.load or kscreen.Dataset.")


def _sorting_name(name: str) -> tuple[str, str]:
    # The loose name keeps the folds the same after R or Excel has respelled the samples.
    return labelling.loose_name(name), name


def _with_text_names(values: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    if values.empty:
        raise InputError("The matrix is empty: it needs at least one sample and one feature.")
    samples = labelling.as_names(values.index.tolist())
    labelling.require_unique(samples, "the matrix")
    features = _distinguished(labelling.as_names(values.columns.tolist()), notes)
    return values.set_axis(pd.Index(samples, name="Sample")).set_axis(
        pd.Index(features, name="Feature"), axis=1
    )


def _distinguished(features: list[str], notes: list[str]) -> list[str]:
    taken = set(features)
    if len(taken) == len(features):
        return features
    seen: Counter[str] = Counter()
    unique = []
    for name in features:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    renamed = [new for old, new in zip(features, unique, strict=True) if old != new]
    notes.append(f"Numbered repeated feature names to tell them apart: {some_of(renamed)}.")
    return unique


def _numeric(values: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    try:
        matrix = values.astype(np.float64).to_numpy()
    except (TypeError, ValueError):
        text = values.columns[~values.dtypes.map(pd.api.types.is_numeric_dtype).to_numpy(bool)]
        raise InputError(f"Features must be numbers, but {some_of(text)} hold text.") from None
    if (n_infinite := int(np.isinf(matrix).sum())) > 0:
        notes.append(f"Read {counted(n_infinite, 'infinite value')} as missing.")
        matrix = np.where(np.isinf(matrix), np.nan, matrix)
    huge = ((matrix > LARGEST_VALUE) | (matrix < -LARGEST_VALUE)).any(axis=0)
    if huge.any():
        raise InputError(
            f"Values of {some_of(values.columns[np.flatnonzero(huge)])} exceed {LARGEST_VALUE:g}."
        )
    return pd.DataFrame(matrix, values.index, values.columns, copy=True)


def _without_empty_samples(values: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    is_empty = np.isnan(values.to_numpy()).all(axis=1)
    if is_empty.all():
        raise InputError("The matrix holds no numbers.")
    if not is_empty.any():
        return values
    empty = values.index[np.flatnonzero(is_empty)]
    notes.append(f"Left out {counted(len(empty), 'sample')} with no values: {some_of(empty)}.")
    return values.drop(index=empty)


def _labels_for(
    measured: list[str], samples: pd.DataFrame | pd.Series, notes: list[str]
) -> pd.DataFrame:
    """Return the rows of the labelled samples, in the matrix's order and under its names."""
    table = samples.to_frame(CLASS) if isinstance(samples, pd.Series) else samples
    table = labelling.with_class_column(table, "the labels")
    labelled = labelling.as_names(table.index.tolist())
    labelling.require_unique(labelled, "the label table")
    matches = labelling.match_names(measured, labelled, notes)
    used = set(matches.values())
    if absent := [name for name in labelled if name not in used]:
        notes.append(
            f"The matrix lacks {counted(len(absent), 'labelled sample')}: {some_of(absent)}."
        )
    shared = [name for name in measured if name in matches]
    table = table.set_axis(labelled).loc[[matches[name] for name in shared]]
    table = table.set_axis(pd.Index(shared, name="Sample"))
    table[CLASS] = labelling.clean_labels(table[CLASS], notes)
    if table[CLASS].isna().all():
        raise InputError("The Class column is blank for every sample of the matrix.")
    return table[table[CLASS].notna()]
