"""A panel with other features in the place of some of its markers."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from kscreen.common.words import some_of
from kscreen.engine.execution.runner import measure_all
from kscreen.engine.scorer import Scored
from kscreen.engine.tally import Tally
from kscreen.errors import SettingsError
from kscreen.screening.candidates import Candidates
from kscreen.screening.design import only_one
from kscreen.screening.origin import Origin
from kscreen.screening.procedure import prepare_all, rank
from kscreen.screening.result import Result

RESERVES = 200


def widened(result: Result, top_x: int) -> tuple[Origin, Candidates]:
    """Return at least that many ranked features, if the result's data are at hand."""
    settings = result.settings
    if not result.origin.has_data or settings.top_x == "all" or top_x <= settings.top_x:
        return result.origin, result.ranked
    design = result.design.changed(top_x=top_x)
    candidates = rank(design, design.samples, prepare_all(design))
    return Origin.of(result.data, design, candidates), candidates


def member_named(result: Result, row: int, marker: str) -> str:
    names = result.panel(row)
    if marker not in names and result.origin.has_data:
        meant = result.data.features_meant([marker := str(marker)])[marker]
        marker = only_one(marker, [name for name in meant if name in names])
    if marker not in names:
        labels = some_of(result.origin.labels[names], 10)
        raise SettingsError(f"'{marker}' is not in that panel, which holds {labels}.")
    return marker


def exact_swaps(result: Result, row: int, swaps: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(swaps, Mapping):
        raise SettingsError("replace maps a marker to its substitute, as in {'old': 'new'}.")
    data, exact = result.data, dict[str, str]()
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
    origin, ranked = widened(result, RESERVES)
    if not names.isin(origin.candidates).all():
        origin, ranked = widened(result, result.data.matrix.shape[1])
    if len(absent := names.difference(origin.candidates)):
        raise SettingsError(
            f"{some_of(absent)} cannot be a substitute: the data lack it, or the screen's filters "
            "or lists leave it out."
        )
    places = np.sort(origin.candidates.get_indexer(names))
    origin, ranked = replace(origin, candidates=origin.candidates[places]), ranked.only(places, 0)
    panel = np.arange(len(places), dtype=np.int32)[None, :]
    measured = measure_all(ranked.scorer(len(places)), panel, 1)
    tally = Tally.of(Scored.in_full(panel, measured), 1, len(places), -1)
    return Result(origin, ranked, tally, {len(places): tally.best_score}, 1, False)
