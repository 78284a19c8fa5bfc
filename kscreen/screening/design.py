"""A question put to a data set, with every name resolved, so that it can be asked of any part."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.arrays import Mask, Places
from kscreen.common.words import counted, some_of
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.data.grouping import codes_of, named_column
from kscreen.data.labels import CIRCULAR, CLASS, SMALLEST_CLASS, are_clusters
from kscreen.data.samples import Samples
from kscreen.data.symbols import brief
from kscreen.engine.classifiers import classifier_for
from kscreen.errors import SettingsError
from kscreen.preprocess.automatic import resolved
from kscreen.ranking.order import require_suitable
from kscreen.sampling.selection import Selection
from kscreen.screening.columns import Column
from kscreen.settings import LISTS, Settings


@dataclass(frozen=True, eq=False)
class Design:
    """A *member* is a feature's column in the matrix, or ~j for the jth of `columns`."""

    settings: Settings  # with what the data decided in the place of each "auto"
    samples: Samples  # without those that are held out
    features: pd.Index
    columns: tuple[Column, ...]
    forced: Places
    is_allowed: Mask | None  # for each feature of the matrix
    feature_groups: Places | None
    notes: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset, positive: object, negative: object, settings: Settings) -> "Design":
        require_dataset(data)
        classifier_for(settings.classifier)
        notes = list[str]()
        settings = _with_exact_names(data, settings, notes)
        selection = Selection.of(data, str(positive), negative, settings)
        samples = selection.samples
        if are_clusters(samples.outcome.names):
            notes.append(CIRCULAR)
        notes += selection.notes
        settings = resolved(data, samples.rows, selection.settings, notes)
        require_suitable(settings.ranker, samples.outcome.sizes)
        table, features = data.samples.take(samples.rows), data.features.index
        columns = [
            Column.of(named_column(table, name), notes)
            for name in settings.include
            if _is_column(name, table, features)
        ]
        titles = [column.name for column in columns]
        forced = [
            ~titles.index(name) if name in titles else features.get_loc(name)
            for name in settings.include
        ]
        numbers = np.array([column.numbers(table[column.name]) for column in columns]).reshape(
            len(columns), len(table)
        )
        batches = codes_of(named_column(table, settings.batch), notes) if settings.batch else None
        samples = replace(samples, columns=numbers.T, batches=batches)
        if settings.group_column and samples.fewest_units < SMALLEST_CLASS:
            raise SettingsError(
                f"Each class needs {SMALLEST_CLASS} independent groups, but '{settings.groups}' "
                f"gives one only {samples.fewest_units}."
            )
        limits = _allowed(features, settings), _feature_groups(features, settings, notes)
        return cls(
            settings,
            samples,
            features,
            tuple(columns),
            np.array(forced, np.intp),
            *limits,
            tuple(notes),
        )

    @property
    def listed(self) -> Places:
        """The features that the user named, to be combined or included."""
        named = self.forced[self.forced >= 0]
        if not self.settings.candidates or self.is_allowed is None:
            return named
        return np.concatenate([named, np.flatnonzero(self.is_allowed)])

    def names_of(self, members: Places) -> list[str]:
        names = self.features[members.clip(0)].tolist()
        return [
            self.columns[~at].name if at < 0 else name
            for at, name in zip(members.tolist(), names, strict=True)
        ]

    def members_named(self, names: list[str]) -> Places:
        titles = {column.name: ~at for at, column in enumerate(self.columns)}
        places = self.features.get_indexer(pd.Index(names)).tolist()
        return np.array([titles.get(name, at) for name, at in zip(names, places, strict=True)])

    def changed(self, **options: object) -> "Design":
        """Change settings that name nothing."""
        return replace(self, settings=replace(self.settings, **options))  # type: ignore[arg-type]


def _with_exact_names(data: Dataset, settings: Settings, notes: list[str]) -> Settings:
    """A listed gene stands for all its features. A name that fits nothing is refused later."""
    exact: dict[str, Any] = {}
    for option in LISTS:
        listed = getattr(settings, option)
        if not listed or not (loose := sorted(set(listed) - data.column_names)):
            continue
        meant = {name: own for name, own in data.features_meant(loose).items() if own}
        if option == "include":
            columns = {str(title).casefold(): [title] for title in data.samples}
            meant |= {
                name: columns[name.casefold()] for name in loose if name.casefold() in columns
            }
            for name, own in meant.items():
                only_one(name, own)
        exact[option] = [each for name in listed for each in meant.get(name, [name])]
        if meant:
            found = [brief(each) for own in meant.values() for each in own]
            notes.append(f"Took {some_of(meant)} to mean {some_of(found)}.")
    return replace(settings, **exact) if exact else settings


def only_one(name: str, meant: list[str]) -> str:
    if len(meant) > 1:
        raise SettingsError(f"'{name}' could be {some_of(meant, 10)}. Name one of them.")
    return meant[0] if meant else name


def _is_column(name: str, table: pd.DataFrame, features: pd.Index) -> bool:
    if name in table.columns and name in features:
        raise SettingsError(f"'{name}' is both a feature and a sample column. Rename one of them.")
    if name not in table.columns and name not in features:
        columns = some_of(table.columns.drop(CLASS), most=12) or "none"
        raise SettingsError(
            f"There is no feature or sample column '{name}' to include. Sample columns: {columns}."
        )
    return name in table.columns


def _allowed(features: pd.Index, settings: Settings) -> Mask | None:
    for purpose in ("candidates", "exclude"):
        if unknown := [name for name in getattr(settings, purpose) or () if name not in features]:
            alike = features[features.str.contains(unknown[0], case=False, regex=False)]
            hint = f" Names that hold '{unknown[0]}': {some_of(alike)}." if len(alike) else ""
            raise SettingsError(
                f"The data have no feature {some_of(unknown)}, listed in {purpose}.{hint}"
            )
    group_of = dict(settings.one_per)
    taken = [group_of[name] for name in settings.include if name in group_of]
    if len(set(taken)) < len(taken):
        raise SettingsError(
            f"Two that must be included share a group: {some_of(settings.include)}."
        )
    barred = [
        *settings.include,
        *settings.exclude,
        *(name for name, group in group_of.items() if group in taken),
    ]
    if not barred and not settings.candidates:
        return None
    is_listed = features.isin(settings.candidates) if settings.candidates else True
    return np.asarray(~features.isin(barred) & is_listed)


def _feature_groups(features: pd.Index, settings: Settings, notes: list[str]) -> Places | None:
    if not settings.one_per:
        return None
    group_of = dict(settings.one_per)
    codes = pd.factorize(features.map(group_of))[0]
    if codes.max() < 0:
        raise SettingsError(f"None of the grouped features is in the data: {some_of(group_of)}.")
    if unknown := [name for name in group_of if name not in features]:
        notes.append(
            f"The data lack {counted(len(unknown), 'grouped feature')}: {some_of(unknown)}."
        )
    return np.where(codes < 0, len(features) + np.arange(len(features)), codes)
