"""What each member adds to its panel, and what could take its place."""

import numpy as np
import pandas as pd

from kscreen.common.checks import whole_within
from kscreen.data.symbols import beside
from kscreen.engine.execution.runner import measure_all
from kscreen.screening.candidates import Candidates
from kscreen.screening.result import Result, require_result
from kscreen.screening.substitution import RESERVES, member_named, widened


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
