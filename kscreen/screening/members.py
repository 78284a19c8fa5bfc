"""What each member adds to its panel, and the panel with others in its place."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from kscreen.common.checks import whole_within
from kscreen.common.words import some_of
from kscreen.data.symbols import beside
from kscreen.engine.execution.runner import measure_all
from kscreen.engine.scorer import Scored
from kscreen.engine.tally import Tally
from kscreen.errors import SettingsError
from kscreen.screening.candidates import Candidates
from kscreen.screening.design import only_one
from kscreen.screening.origin import Origin
from kscreen.screening.procedure import prepare_all, rank
from kscreen.screening.result import Result, require_result

RESERVES = 200


def _scores(ranked: Candidates, subsets: np.ndarray) -> np.ndarray:
    if not subsets.shape[1]:
        return np.full(len(subsets), ranked.score_by_guessing)
    subsets = np.ascontiguousarray(np.sort(subsets, axis=1), np.int32)
    scorer = ranked.scorer(subsets.shape[1], has_details=False)
    return measure_all(scorer, subsets, ranked.settings.workers)[:, 0]


def contributions(result: Result, row: int = 0) -> pd.DataFrame:
    """Return each member's screening score `alone`, the panel's `without` it, what it `adds`.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T")
        >>> list(ks.contributions(result).index) == result.panel(0)
        True
    """
    require_result(result)
    places = result.places(row)
    without = _scores(result.ranked, np.array([np.delete(places, at) for at in range(len(places))]))
    columns = {
        "alone": _scores(result.ranked, places[:, None]),
        "without": without,
        "adds": result.scores[row] - without,
    }
    table = pd.DataFrame(columns, pd.Index(result.panel(row), name="Member"))
    return table.join(beside(result.origin.symbols, table.index))


def substitutes(
    result: Result, marker: str, row: int = 0, *, among: int = RESERVES
) -> pd.DataFrame:
    """Replace one member of a panel by each other feature, and score it on the same folds.

    Args:
        result: The screen.
        marker: The member that failed.
        row: The panel's place in the table, from 0.
        among: How many of the best-ranked features to try, if that is more than the screen had.
            A list of candidates, or a result that was opened without its data, is not widened.

    Returns:
        A row for each substitute, best first: the screening `score`, the `loss` against the
        original panel, and its `correlation` with the marker. The best of many is optimistic.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T")
        >>> others = ks.substitutes(result, result.panel(0)[0])
    """
    require_result(result)
    names, marker = result.panel(row), member_named(result, row, marker)
    origin, ranked = widened(result, whole_within("among", among, 1, 10**7))
    places = origin.candidates.get_indexer(pd.Index(names))
    failed, kept = places[names.index(marker)], np.delete(places, names.index(marker))
    others, groups = np.setdiff1d(np.arange(len(origin.candidates)), places), ranked.rules.groups
    others = others if groups is None else others[~np.isin(groups[others], groups[kept])]
    scores = (
        _scores(ranked, np.column_stack([np.tile(kept, (len(others), 1)), others]))
        if len(others)
        else np.empty(0)
    )
    values = ranked.problem.values
    columns = {
        "score": scores,
        "loss": result.scores[row] - scores,
        "correlation": values[:, failed] @ values[:, others] / len(values),
    }
    table = pd.DataFrame(columns, origin.candidates[others].rename("Substitute"))
    table = table.join(beside(origin.symbols, table.index))
    return table.sort_values("score", ascending=False, kind="stable")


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
