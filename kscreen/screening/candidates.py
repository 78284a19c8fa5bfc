"""Which columns a screen combines: those that must be included, then the others by rank."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.dataset import Contrast, Dataset
from kscreen.engine.spaces import Rules
from kscreen.errors import SettingsError
from kscreen.preprocess.filling import FEWEST_MEASUREMENTS, Filling
from kscreen.preprocess.prepared import Prepared
from kscreen.ranking.order import rank_features, task_for
from kscreen.ranking.task import Task
from kscreen.samples import CLASS
from kscreen.settings import Settings
from kscreen.words import counted, some_of

Matrix = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Candidates:
    names: pd.Index
    values: Matrix  # the contrast's samples x candidates
    rules: Rules
    notes: tuple[str, ...]


def choose_candidates(data: Dataset, contrast: Contrast, settings: Settings) -> Candidates:
    task = task_for(contrast, settings)
    notes, usable = list(task.features.notes), contrast.features[task.features.kept]
    forced = [_forced(name, data, contrast, task.features, notes) for name in settings.include]
    chosen = _chosen(contrast, task, usable, settings, notes)
    names = pd.Index([*settings.include, *usable[chosen].tolist()], name="Feature")
    values = np.column_stack([*forced, task.features.columns(chosen)])
    groups = None
    if settings.one_per:
        group_of = dict(settings.one_per)
        keys = [(True, group_of[name]) if name in group_of else (False, name) for name in names]
        groups = pd.factorize(pd.Series(keys))[0].astype(np.int64)
    rules = Rules(len(names), len(forced), groups)
    if not rules.count(settings.sizes[-1]):
        kind = "group" if settings.one_per else "feature"
        available = counted(len(names) if groups is None else int(groups.max()) + 1, kind)
        is_cut = len(chosen) == settings.top_x
        remedy = " Raise top_x, or lower the size." if is_cut else " ".join(["", *notes])
        raise SettingsError(
            f"Panels of {settings.sizes[-1]} cannot be made from {available}.{remedy}"
        )
    return Candidates(names, values, rules, tuple(notes))


def _chosen(
    contrast: Contrast, task: Task, usable: pd.Index, settings: Settings, notes: list[str]
) -> NDArray[np.intp]:
    for purpose, names in (
        ("candidates", settings.candidates or ()),
        ("exclude", settings.exclude),
    ):
        if unknown := [name for name in names if name not in contrast.features]:
            raise SettingsError(
                f"The data have no feature {some_of(unknown)}, listed in {purpose}."
            )
    barred = [*settings.include, *settings.exclude, *_sharing_a_group(contrast, settings)]
    is_allowed = ~usable.isin(barred) if barred else np.ones(len(usable), bool)
    if settings.candidates:
        is_allowed &= usable.isin(settings.candidates)
        if unusable := [name for name in settings.candidates if name not in usable]:
            notes.append(f"Among those dropped are the candidates {some_of(unusable)}.")
    top_x = None if settings.candidates or settings.top_x == "all" else settings.top_x
    ranking = rank_features(replace(task, n_wanted=top_x), settings, is_allowed)
    notes += ranking.notes
    if top_x and len(ranking.order) < top_x:
        left = counted(len(ranking.order), "usable feature")
        notes.append(f"Top_X is {top_x:,}, but there are only {left}.")
    return ranking.order


def _sharing_a_group(contrast: Contrast, settings: Settings) -> list[str]:
    """Return the features in the group of one that must be included."""
    group_of = dict(settings.one_per)
    if group_of and not contrast.features.isin(list(group_of)).any():
        raise SettingsError(f"None of the grouped features is in the data: {some_of(group_of)}.")
    taken = [group_of[name] for name in settings.include if name in group_of]
    if len(set(taken)) < len(taken):
        raise SettingsError(
            f"Two that must be included share a group: {some_of(settings.include)}."
        )
    return [name for name, group in group_of.items() if group in taken]


def _forced(
    name: str, data: Dataset, contrast: Contrast, prepared: Prepared, notes: list[str]
) -> Matrix:
    is_clinical = name in data.samples.columns
    if is_clinical and name in contrast.features:
        raise SettingsError(f"'{name}' is both a feature and a sample column. Rename one of them.")
    places = np.flatnonzero(prepared.kept == contrast.features.get_indexer(pd.Index([name])))
    if len(places):
        return prepared.columns(places)[:, 0]
    if name == CLASS:
        raise SettingsError("The class cannot be a member of the panels that predict it.")
    if not is_clinical and name not in contrast.features:
        columns = some_of(data.samples.columns.drop(CLASS), most=12) or "none"
        raise SettingsError(
            f"There is no feature or sample column '{name}' to include. Sample columns: {columns}."
        )
    if is_clinical:
        values = _as_numbers(data.samples.loc[contrast.samples, name], notes)[:, None]
        known = values[~np.isnan(values)]
        if len(known) >= FEWEST_MEASUREMENTS and np.ptp(known) > 0:
            if n_missing := len(values) - len(known):
                notes.append(
                    f"{name}: Filled {counted(n_missing, 'missing value')} with the median."
                )
            return Filling.fit(values).transform(values)[:, 0]
    raise SettingsError(
        f"'{name}' cannot be included: it is constant, measured too rarely, or filtered out."
    )


def _as_numbers(column: pd.Series, notes: list[str]) -> Matrix:
    if pd.api.types.is_numeric_dtype(column):
        return np.asarray(column.astype(float).replace([np.inf, -np.inf], np.nan), np.float64)
    codes, levels = pd.factorize(column.astype("str"), sort=True)
    if len(levels) > 2:
        raise SettingsError(
            f"Column '{column.name}' must hold numbers or two categories to be included, "
            f"but it has {some_of(levels)}."
        )
    notes.append(f"{column.name}: read {some_of(levels)} as 0 and 1.")
    return np.where(codes < 0, np.nan, codes).astype(np.float64)
