"""Which columns a screen combines: those that must be included, then the others by rank."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kscreen.common.arrays import Places
from kscreen.common.words import counted
from kscreen.engine.spaces import Rules
from kscreen.errors import SettingsError
from kscreen.preprocess.filling import Filling
from kscreen.preprocess.kinds import Matrix
from kscreen.preprocess.prepared import Prepared
from kscreen.ranking.order import rank_features
from kscreen.ranking.task import Task
from kscreen.screening.design import Design, Samples


@dataclass(frozen=True, eq=False)
class Candidates:
    members: Places
    values: Matrix  # samples x members, preprocessed
    rules: Rules
    notes: tuple[str, ...]


def prepare(design: Design, samples: Samples) -> Prepared:
    return Prepared(design.contrast.matrix, samples.rows, design.settings, design.listed)


def choose_candidates(design: Design, samples: Samples, prepared: Prepared) -> Candidates:
    settings = design.settings
    top_x = None if settings.candidates or settings.top_x == "all" else settings.top_x
    task = Task(prepared, samples.is_positive.view(np.uint8), settings.seed, top_x)
    is_allowed = None if design.is_allowed is None else design.is_allowed[prepared.kept]
    ranking = rank_features(task, settings, is_allowed)
    notes, n_chosen = [*prepared.notes, *ranking.notes], len(ranking.order)
    if top_x and n_chosen < top_x:
        notes.append(
            f"Top_X is {top_x:,}, but there are only {counted(n_chosen, 'usable feature')}."
        )
    members = np.concatenate([design.forced, prepared.kept[ranking.order]])
    rules = rules_for(design, members)
    if not rules.count(settings.sizes[-1]):
        kind = "group" if settings.one_per else "feature"
        available = counted(len(members) if rules.groups is None else len(set(rules.groups)), kind)
        remedy = " Raise top_x, or lower the size." if n_chosen == top_x else " ".join(["", *notes])
        raise SettingsError(
            f"Panels of {settings.sizes[-1]} cannot be made from {available}.{remedy}"
        )
    return Candidates(members, values_of(members, samples, prepared), rules, tuple(notes))


def rules_for(design: Design, members: Places) -> Rules:
    groups = None
    if design.feature_groups is not None:
        keys = np.where(members < 0, members, design.feature_groups[members.clip(0)])
        groups = pd.factorize(keys)[0].astype(np.int64)
    return Rules(len(members), len(design.forced), groups)


def values_of(members: Places, samples: Samples, prepared: Prepared) -> Matrix:
    if members.min() >= 0:
        return prepared.values_of(members)
    values = np.empty((len(samples.rows), len(members)))
    values[:, members >= 0] = prepared.values_of(members[members >= 0])
    columns = samples.columns[:, ~members[members < 0]]
    values[:, members < 0] = Filling.fit(columns).transform(columns)
    return values
