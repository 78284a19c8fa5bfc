"""A ranking that a user asks for, outside a screen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.words import counted
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.data.labels import CIRCULAR, are_clusters
from kscreen.preprocess.automatic import resolved
from kscreen.preprocess.prepared import Prepared
from kscreen.ranking.methods import objection_to
from kscreen.ranking.order import names_of, require_suitable
from kscreen.ranking.task import Task
from kscreen.sampling.confounding import about_confounders, confounders_among, strata_of
from kscreen.sampling.selection import Selection
from kscreen.settings import AUTO, RANKING, Settings


@dataclass(frozen=True, eq=False)
class RankingDesign:
    task: Task  # with groups, a row for each subject and class
    settings: Settings
    classes: tuple[str, ...]
    features: pd.Index  # those that the task numbers
    is_testable: bool  # whether chance can be judged
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        data: Dataset,
        positive: object,
        negative: object,
        methods: object,
        options: dict[str, Any],
        drops_unsuitable: bool = False,
    ) -> "RankingDesign":
        require_dataset(data)
        Settings.of(options, RANKING)
        selection = Selection.of(
            data, positive, negative, Settings.of(options | {"ranker": methods})
        )
        samples, notes = selection.samples, list(selection.notes)
        settings = resolved(data, samples.rows, selection.settings, notes)
        features, labels = Prepared(samples.matrix, samples.rows, settings), samples.outcome.labels
        is_testable = not are_clusters(samples.outcome.names)
        notes = [*([] if is_testable else [CIRCULAR]), *notes, *features.notes]
        if len(samples.outcome.names) == 2:
            table = data.samples.take(samples.rows)
            notes += about_confounders(strata_of(table, confounders_among(table, labels == 1)))
        names = names_of(settings.ranker)
        if samples.subjects is not None:
            pairs, units = np.unique([samples.subjects, labels], axis=1, return_inverse=True)
            objections = [objection_to(name, np.bincount(pairs[1]).tolist()) for name in names]
            is_automatic = options.get("groups", AUTO) == AUTO
            if is_automatic and (all if drops_unsuitable else any)(objections):
                is_testable = False
                notes.append("The subjects are too few for a test, so single samples were ranked.")
            else:
                features, labels = features.averaged(units), pairs[1].astype(np.uint8)
                notes.append(
                    f"Each {settings.group_title}'s samples of a class count once, by their mean: "
                    f"{counted(len(labels), 'value')} of each feature."
                )
        sizes = np.bincount(labels).tolist()
        if drops_unsuitable:
            names = tuple(name for name in names if not objection_to(name, sizes)) or names
        require_suitable(names, sizes)
        return cls(
            Task(features, labels, settings.seed),
            replace(settings, ranker=names),
            samples.outcome.names,
            data.features.index[features.kept],
            is_testable,
            tuple(notes),
        )
