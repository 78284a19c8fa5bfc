"""The paper's Reduce: take redundant members out of each panel."""

from dataclasses import replace

import numpy as np

from kscreen.engine.running.runner import measure_all
from kscreen.engine.scorer import Scored
from kscreen.engine.tally import Tally
from kscreen.screening.redundancy import members_to_keep
from kscreen.screening.result import Result, require_result


def reduce(result: Result) -> Result:
    """Return a new result whose panels keep only the members that mRMR finds useful.

    Members that had to be included stay. Removed members read None, after the others. Panels
    that became the same are merged, and changed ones are scored afresh on the same folds, so
    some may now fall below the cutoff. The verdict does not carry over.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T")
        >>> ks.reduce(result).reduced_from is result
        True
    """
    require_result(result)
    if result.reduced_from or not len(result.scores):
        return result
    study, empty, width = result.study, len(result.candidates), result.members.shape[1]
    kept = members_to_keep(study.problem, result.members, study.rules.n_forced)
    reduced = np.sort(np.where(kept, result.members, empty), axis=1)
    # Where a reduced panel is already a row of the table, that row comes first and is reused.
    panels, first_row = _distinct(np.concatenate([result.members, reduced]), len(reduced))
    sizes = (panels != empty).sum(axis=1)
    found, best_scores = Tally.empty(empty, width), {}
    for size in np.unique(sizes).tolist():
        subsets, rows = np.ascontiguousarray(panels[sizes == size, :size]), first_row[sizes == size]
        measured, is_new = result.tally.measured.take(rows, 0, mode="clip"), rows >= len(reduced)
        measured[is_new] = measure_all(study.scorer(size), subsets[is_new], study.settings.workers)
        scored = Scored.in_full(subsets, measured)
        tally = Tally.of(scored, len(subsets), empty, study.settings.least_score)
        found, best_scores[size] = found.merged(tally.widened(width), len(panels)), tally.best_score
    return replace(
        result,
        tally=found.in_table_order(),
        best_scores=best_scores,
        reduced_from=result,
        verdict=None,
    )


def _distinct(rows: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows from `start` on, and where each first stands among all rows."""
    order = np.lexsort(rows.T)
    begins = np.flatnonzero(np.r_[True, np.diff(rows[order], axis=0).any(axis=1)])
    first_places = order[begins][np.maximum.reduceat(order, begins) >= start]
    return rows[first_places], first_places
