"""A panel with other features in the place of some of its markers."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from kscreen.common.words import some_of
from kscreen.engine.running.runner import measure_all
from kscreen.engine.scorer import Scored
from kscreen.engine.spaces import Rules
from kscreen.engine.tally import Tally
from kscreen.errors import SettingsError
from kscreen.screening.design import only_one
from kscreen.screening.result import Result
from kscreen.screening.study import Study

RESERVES = 200


def widened(study: Study, top_x: int) -> Study:
    """Return the study with at least that many ranked features, if its data are at hand."""
    settings = study.settings
    if not study.has_data or settings.top_x == "all" or top_x <= settings.top_x:
        return study
    wider = replace(settings, top_x=top_x)
    return Study.from_data(study.data, study.positive, study.negative, wider)


def member_named(result: Result, row: int, marker: str) -> str:
    names = result.panel(row)
    if marker not in names and result.study.has_data:
        meant = result.study.data.features_meant([marker := str(marker)])[marker]
        marker = only_one(marker, [name for name in meant if name in names])
    if marker not in names:
        labels = some_of(result.study.labels[names], 10)
        raise SettingsError(f"'{marker}' is not in that panel, which holds {labels}.")
    return marker


def exact_swaps(result: Result, row: int, swaps: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(swaps, Mapping):
        raise SettingsError("replace maps a marker to its substitute, as in {'old': 'new'}.")
    data, exact = result.study.data, dict[str, str]()
    for old, new in swaps.items():
        marker, new = member_named(result, row, old), str(new)
        if marker not in data.features.index:
            raise SettingsError(f"'{marker}' is a sample column. Analyze again without it.")
        if new not in data.features.index:
            new = only_one(new, data.features_meant([new])[new])
        if new in result.panel(row) or new in exact.values():
            raise SettingsError(f"'{new}' is in that panel already.")
        exact[marker] = new
    return exact


def substituted(result: Result, row: int, swaps: Mapping[str, str]) -> Result:
    """Return a result of that one panel, on the same folds, with its members in rank order."""
    names = pd.Index([swaps.get(name, name) for name in result.panel(row)])
    study = widened(result.study, RESERVES)
    if not names.isin(study.candidates).all():
        study = widened(study, study.data.matrix.shape[1])
    if len(absent := names.difference(study.candidates)):
        raise SettingsError(
            f"{some_of(absent)} cannot be a substitute: the data lack it, or the screen's filters "
            "or lists leave it out."
        )
    places = np.sort(study.candidates.get_indexer(names))
    study = replace(
        study,
        rules=Rules(len(places)),
        problem=replace(study.problem, values=study.problem.values.take(places, axis=1)),
        candidates=study.candidates[places],
        values=study.values[:, places],
    )
    panel = np.arange(len(places), dtype=np.int32)[None, :]
    measured = measure_all(study.scorer(len(places)), panel, 1)
    tally = Tally.of(Scored.in_full(panel, measured), 1, len(places), -1)
    return Result(study, tally, {len(places): tally.best_score}, 1, False)
