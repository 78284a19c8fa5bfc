"""Which columns a screen combines: those that must be included, then the others by rank."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.dataset import Contrast, Dataset
from kscreen.engine.spaces import Rules
from kscreen.errors import SettingsError
from kscreen.preprocess import Cleaning
from kscreen.ranking import Ranking, rank_contrast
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
    ranking = rank_contrast(contrast)
    notes = list(ranking.notes)
    forced = [_forced(name, data, contrast, ranking, notes) for name in settings.include]
    chosen = _chosen(contrast, ranking, settings, notes)
    names = pd.Index([*settings.include, *ranking.features[chosen].tolist()], name="Feature")
    values = np.column_stack([*forced, ranking.values.take(chosen, axis=1)])
    groups = None
    if settings.one_per:
        group_of = dict(settings.one_per)
        keys = [(True, group_of[name]) if name in group_of else (False, name) for name in names]
        groups = pd.factorize(pd.Series(keys))[0].astype(np.int64)
    rules = Rules(len(names), len(forced), groups)
    if not rules.count(settings.sizes[-1]):
        kind = "group" if settings.one_per else "feature"
        available = counted(len(names) if groups is None else int(groups.max()) + 1, kind)
        remedy = " Raise top_x, or lower the size." * (len(chosen) == settings.top_x)
        raise SettingsError(
            f"Panels of {settings.sizes[-1]} cannot be made from {available}.{remedy}"
        )
    return Candidates(names, values, rules, tuple(notes))


def _chosen(
    contrast: Contrast, ranking: Ranking, settings: Settings, notes: list[str]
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
    is_allowed = ~ranking.features.isin(barred) if barred else np.ones(len(ranking.order), bool)
    if settings.candidates:
        is_allowed &= ranking.features.isin(settings.candidates)
        if unusable := [name for name in settings.candidates if name not in ranking.features]:
            notes.append(f"Among those dropped are the candidates {some_of(unusable)}.")
    allowed = ranking.order[is_allowed[ranking.order]]
    if settings.candidates or settings.top_x == "all":
        return allowed
    if len(allowed) < settings.top_x:
        usable = counted(len(allowed), "usable feature")
        notes.append(f"Top_X is {settings.top_x:,}, but there are only {usable}.")
    return allowed[: settings.top_x]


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
    name: str, data: Dataset, contrast: Contrast, ranking: Ranking, notes: list[str]
) -> Matrix:
    is_clinical = name in data.samples.columns
    if is_clinical and name in contrast.features:
        raise SettingsError(f"'{name}' is both a feature and a sample column. Rename one of them.")
    if name in ranking.features:
        return ranking.values[:, ranking.features.get_loc(name)]
    if name == CLASS:
        raise SettingsError("The class cannot be a member of the panels that predict it.")
    if not is_clinical and name not in contrast.features:
        columns = some_of(data.samples.columns.drop(CLASS), most=12) or "none"
        raise SettingsError(
            f"There is no feature or sample column '{name}' to include. Sample columns: {columns}."
        )
    if is_clinical:
        values = _as_numbers(data.samples.loc[contrast.samples, name], notes)[:, None]
        cleaning = Cleaning.fit(values)
        if cleaning.kept[0]:
            notes.extend(f"{name}: {note}" for note in cleaning.notes)
            return cleaning.transform(values)[:, 0]
    raise SettingsError(f"'{name}' cannot be included: it is constant, or measured too rarely.")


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
