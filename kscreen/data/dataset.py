"""A matrix joined with its labels."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy as shallow_copy
from functools import cached_property
from hashlib import sha256
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from kscreen.common.words import counted, some_of
from kscreen.data import names as naming
from kscreen.data.labels import (
    CLASS,
    label_text,
)
from kscreen.data.measurements import checked_matrix, names_of
from kscreen.data.symbols import MORE, brief, symbols_of, with_symbols
from kscreen.errors import InputError, SettingsError


class Source(NamedTuple):
    """A file that data came from."""

    name: str
    n_bytes: int


class Dataset:
    """Measurements and labels of the same samples. It cannot be changed.

    Args:
        values: Samples x features. NaN is a missing value, and -inf one too low to detect.
        samples: One row a sample, with a `Class` column; or a Series of labels. It is matched to
            `values` by index. Samples without a label are left out, and listed in `unlabelled`.
        class_column: The column of labels, if it has another title; None if there is none.
        below_limit: Of the shape of `values`: True where a value was too low to measure.
        above_limit: Likewise, too high, as an undetermined Ct is.
        features: A row for each feature, in order, with whatever describes it.
        read_with: The keywords of `kscreen.load` that give these data from their sources; None
            if some part was in no file, or if they would name a sample.
        copy: False if nothing will write to `values` again, which saves memory.

    Example:
        >>> values = pd.DataFrame({"IL6": [1.5, 9.0], "CRP": [2.0, 40.0]}, ["a", "b"])
        >>> ks.Dataset(values, pd.Series({"a": "well", "b": "ill"})).classes
        {'ill': 1, 'well': 1}
    """

    def __init__(
        self,
        values: pd.DataFrame,
        samples: pd.DataFrame | pd.Series | None = None,
        *,
        class_column: str | None = CLASS,
        below_limit: ArrayLike | None = None,
        above_limit: ArrayLike | None = None,
        features: pd.DataFrame | None = None,
        notes: Iterable[str] = (),
        sources: Sequence[Source] = (),
        read_with: Iterable[tuple[str, object]] | None = None,
        name: str | None = None,
        copy: bool = True,
    ) -> None:
        if not isinstance(values, pd.DataFrame) or not isinstance(
            samples, pd.DataFrame | pd.Series | None
        ):
            raise InputError(
                "Dataset takes a DataFrame of samples x features and a DataFrame or Series of "
                "labels, both indexed by sample name. To read files, use kscreen.load."
            )
        found = list(notes)
        measured, self._feature_names = names_of(values, found)
        matrix, has_values = checked_matrix(values, below_limit, above_limit, copy, found)
        if empty := measured[~has_values].tolist():
            found.append(
                f"Left out {counted(len(empty), 'sample')} with no values: {some_of(empty)}."
            )
        if samples is None and class_column not in (CLASS, None):
            raise InputError(f"Give the table of samples that holds '{class_column}'.")
        if samples is None:
            samples, class_column = pd.DataFrame(index=measured), None
        table = naming.table_for(measured.tolist(), samples, class_column, found).drop(
            empty, errors="ignore"
        )
        described_all = table.reindex(measured[has_values])
        table = table[table[CLASS].notna()] if CLASS in table else table
        self.numbers = pd.Series(range(1, len(measured) + 1), measured)  # to stand for the names
        self.listed = measured  # every sample of the matrix, also those left out
        self.n_outside_subset = 0  # the samples of the matrix that `subset` did not take
        self.unlabelled = tuple(measured[has_values].difference(table.index, sort=False))
        if self.unlabelled:
            found.append(
                f"Left out {counted(len(self.unlabelled), 'sample')} with no label: "
                f"{some_of(self.unlabelled)}."
            )
        if table.index.empty:
            raise InputError("No sample has both a label and values.")
        self._matrix = matrix if len(table) == len(matrix) else matrix[measured.isin(table.index)]
        is_unlabelled = measured.isin(self.unlabelled)
        self._left_out = matrix[is_unlabelled], described_all.loc[list(self.unlabelled)]
        self._samples = table
        if features is not None and len(features) != len(self._feature_names):
            raise InputError("features needs a row for each column of the values.")
        described = pd.DataFrame(index=self._feature_names) if features is None else features
        self._features = described.set_axis(self._feature_names)
        self.notes, self.sources = tuple(found), tuple(sources)
        self.read_with = None if read_with is None else dict(read_with)
        self.assay_starts: tuple[int, ...] = ()  # the first feature of each assay that was added
        self.name = name or (sources[0].name if sources else "your data")

    @property
    def matrix(self) -> NDArray[np.float64]:
        """Samples x features, read-only. NaN is missing, -inf too low and inf too high."""
        view = self._matrix.view()
        view.flags.writeable = False
        return view

    @cached_property
    def _values(self) -> pd.DataFrame:
        matrix = self.matrix
        if np.isinf([np.fmin.reduce(matrix, axis=None), np.fmax.reduce(matrix, axis=None)]).any():
            matrix = np.where(np.isinf(matrix), np.nan, matrix)
        return pd.DataFrame(matrix, self._samples.index, self._feature_names, copy=False)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_values"}

    @property
    def values(self) -> pd.DataFrame:
        """Samples x features. NaN is missing, or too low or too high to measure."""
        return self._values.copy(deep=False)

    @property
    def below_limit(self) -> pd.DataFrame:
        return pd.DataFrame(self._matrix == -np.inf, self._samples.index, self._feature_names)

    @property
    def above_limit(self) -> pd.DataFrame:
        return pd.DataFrame(self._matrix == np.inf, self._samples.index, self._feature_names)

    @property
    def samples(self) -> pd.DataFrame:
        return self._samples.copy(deep=False)

    @property
    def features(self) -> pd.DataFrame:
        """A row for each feature, with the annotations that its file had."""
        return self._features.copy(deep=False)

    @cached_property
    def _symbols(self) -> pd.Series:
        return symbols_of(self._features)

    @property
    def symbols(self) -> pd.Series:
        """Each feature's gene symbol, or NaN: from its annotation, or from the bundled tables."""
        return self._symbols.copy(deep=False)

    def labels_of(self, names: Iterable[str]) -> list[str]:
        """Return names with their symbols, such as '38319_at (CD3D)'."""
        return with_symbols(pd.Index(list(names)), self._symbols)

    @property
    def classes(self) -> dict[str, int]:
        """The number of samples in each class, largest first."""
        counts = Counter(self._samples[CLASS].tolist() if CLASS in self._samples else ())
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

    @property
    def column_names(self) -> set[str]:
        """The names of the features and of the sample columns."""
        return {*self._feature_names.tolist(), *self._samples.columns}

    @cached_property
    def n_missing(self) -> int:
        """How many values are missing, those too low or too high to measure included."""
        return int(self._matrix.size - np.count_nonzero(np.isfinite(self._matrix)))

    @cached_property
    def hash(self) -> str:
        """SHA-256 of the values, names and sample columns, whatever the order of the samples."""
        table = self._samples.sort_index()
        columns = sorted([str(title), *map(label_text, cells)] for title, cells in table.items())
        digest = sha256(
            json.dumps([self._feature_names.tolist(), table.index.tolist(), columns]).encode()
        )
        for row in self._samples.index.get_indexer(table.index):
            values = self._matrix[row] + 0.0  # one kind of zero, and below, one kind of NaN
            digest.update(np.where(np.isnan(values), np.nan, values).astype("<f8").tobytes())
        return digest.hexdigest()

    def subset(self, samples: Iterable[str], name: str | None = None) -> "Dataset":
        """Return a Dataset of some of the samples."""
        names = pd.Index(list(samples))
        if (rows := self._samples.index.get_indexer(names)).min(initial=0) < 0:
            raise InputError(f"{self.name} has no sample {some_of(names[rows < 0])}.")
        if names.empty or not names.is_unique:
            raise InputError("A subset needs at least one sample, and each only once.")
        data = self._of_samples(self._matrix[rows], self._samples.take(rows))
        data.name = name or self.name
        data.n_outside_subset += len(self.listed) - len(names)
        return data

    def with_only_labelled(self, samples: pd.Index) -> "Dataset":
        """Return the data with all other samples set aside, as if they had no label."""
        is_kept = self._samples.index.isin(samples)
        data = self._of_samples(self._matrix[is_kept], self._samples[is_kept])
        data._left_out = self._matrix[~is_kept], self._samples[~is_kept]
        data.listed, data.unlabelled = self._samples.index, tuple(self._samples.index[~is_kept])
        return data

    def with_unlabelled(self) -> "Dataset":
        """Return the data with the samples that have no class too, for a question of survival."""
        if not self.unlabelled:
            return self
        matrix, table = self._left_out
        return self._of_samples(
            np.vstack([self._matrix, matrix]), pd.concat([self._samples, table])
        )

    def as_hashed(self, stored: str) -> "Dataset":
        """Return the data as a stored file knew them: in version 1, -inf was simply missing."""
        if self.hash == stored:
            return self
        former = self._changed(_matrix=self._values.to_numpy())
        return former if former.hash == stored else self

    def _of_samples(self, matrix: NDArray[np.float64], table: pd.DataFrame) -> "Dataset":
        return self._changed(
            _matrix=matrix,
            _samples=table,
            _left_out=(matrix[:0], table[:0]),
            listed=table.index,
            unlabelled=(),
            notes=(),
        )

    def _changed(self, **attributes: object) -> "Dataset":
        """The constructor would clean the labels anew, and perhaps spell them otherwise."""
        data = shallow_copy(self)
        for cached in ("hash", "n_missing", "_symbols"):
            vars(data).pop(cached, None)
        vars(data).update(attributes)
        return data

    def with_annotation(self, genes: pd.DataFrame) -> "Dataset":
        """Return the data with the `symbol`, and any `name`, of a table indexed by feature."""
        if "symbol" not in genes:
            raise InputError("The annotation needs a column 'symbol', as from kscreen.annotate.")
        own = genes.filter(["symbol", "name"]).reindex(self._feature_names)
        others = self._features.drop(columns=own.columns, errors="ignore")
        return self._changed(_features=own.join(others))

    def with_classes(self, labels: pd.Series, name: str, note: str) -> "Dataset":
        """Return the data with other labels for all samples. The old ones become a column."""
        table = self._samples.rename(columns={CLASS: "Former class"})
        table = table.loc[:, ~table.columns.duplicated(keep="first")]
        table = labels.reindex(table.index).astype("str").to_frame(CLASS).join(table)
        return self._changed(_samples=table, name=name, notes=(note,), sources=(), read_with=None)

    def with_features(self, other: "Dataset") -> "Dataset":
        """Add another assay of the same samples, such as miRNAs. Samples are matched by name."""
        require_dataset(other)
        notes = [*self.notes, *(f"{other.name}: {note}" for note in other.notes)]
        places = pd.Series(range(len(other.matrix)), other.samples.index, name="row")
        rows = naming.table_for(self._samples.index.tolist(), places.to_frame(), None, notes)
        if len(absent := self._samples.index.difference(rows.index, sort=False)):
            raise InputError(
                f"{other.name} lacks {counted(len(absent), 'sample')} of {self.name}: "
                f"{some_of(absent)}. Both matrices must hold the same samples."
            )
        if len(both := self._feature_names.intersection(other.features.index)):
            raise InputError(f"{some_of(both)} stand in both {self.name} and {other.name}.")
        matrix = np.hstack(
            [self.matrix, other.matrix[rows["row"].astype(int)[self._samples.index]]]
        )
        features = pd.concat([self._features, other.features])
        features = features.assign(symbol=pd.concat([self._symbols, other.symbols]))
        joined = Dataset(
            pd.DataFrame(
                np.where(np.isinf(matrix), np.nan, matrix), self._samples.index, features.index
            ),
            self._samples,
            class_column=CLASS if self.classes else None,
            below_limit=matrix == -np.inf,
            above_limit=matrix == np.inf,
            features=features,
            notes=notes,
            name=f"{self.name} and {other.name}",
            copy=False,
        )
        starts = (len(self._features) + at for at in (0, *other.assay_starts))
        joined.assay_starts = (*self.assay_starts, *starts)
        return joined

    def find_features(self, keyword: str = "") -> list[str]:
        """Return the features with the keyword in their name or annotation, exact matches first."""
        keyword, names = keyword.strip().lower(), self._feature_names
        exact, found = np.zeros((2, len(self._features)), bool)
        for _, cells in [("", names.to_series()), ("", self._symbols), *self._features.items()]:
            text = cells.astype("str").fillna("").str.lower()
            exact |= np.asarray(text == keyword) & bool(keyword)
            found |= np.asarray(text.str.contains(keyword, regex=False), bool)
        return [*names[exact].tolist(), *names[found & ~exact].tolist()]

    def features_meant(self, names: Sequence[str]) -> dict[str, list[str]]:
        """Return the features that each name stands for: as a symbol or label, in any case."""
        own, found = self._feature_names, {_key(name): list[str]() for name in names}
        spellings = own, map(brief, own), self._symbols.fillna(""), self.labels_of(own)
        for feature, *texts in zip(own, *spellings, strict=True):
            for key in found.keys() & set(map(_key, texts)):
                found[key].append(feature)
        return {name: found[_key(name)] for name in names}

    def summarize(self, feature: str) -> pd.DataFrame:
        """Return a feature's statistics in each class, and over all samples in the last row."""
        if feature not in self._values.columns:
            raise SettingsError(f"There is no feature named '{feature}'.")
        values, labels = self._values[feature], self._samples.get(CLASS)
        groups = [values[labels == name] for name in self.classes] + [values]
        rows = [
            (g.count(), g.isna().sum(), g.mean(), g.std(), g.min(), g.dropna().median(), g.max())
            for g in groups
        ]
        columns = ["Measured", "Missing", "Mean", "SD", "Min", "Median", "Max"]
        return pd.DataFrame(rows, index=[*self.classes, "All samples"], columns=columns)

    def __repr__(self) -> str:
        n_samples, n_features = self._matrix.shape
        classes = ", ".join(f"{name} ({count})" for name, count in self.classes.items())
        headline = f"{counted(n_features, 'feature')} x {counted(n_samples, 'sample')}"
        return "\n".join([f"{self.name}: {headline}. Classes: {classes or 'none'}.", *self.notes])

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(line)}</p>" for line in repr(self).splitlines())


def require_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise InputError("The data must be a Dataset, from kscreen.load or kscreen.Dataset.")


def _key(name: str) -> str:
    return name.casefold().removesuffix(MORE)
