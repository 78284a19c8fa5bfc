"""The paper's Reduce: take redundant members out of each panel."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.engine.execution.runner import measure_all
from kscreen.engine.information import ROUNDING, as_bits, information, three_levels
from kscreen.engine.problem import Problem
from kscreen.engine.scorer import Scored
from kscreen.engine.tally import Tally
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
    ranked, empty, width = result.ranked, len(result.candidates), result.members.shape[1]
    kept = _members_to_keep(ranked.problem, result.members, ranked.rules.n_forced)
    reduced = np.sort(np.where(kept, result.members, empty), axis=1)
    # Where a reduced panel is already a row of the table, that row comes first and is reused.
    panels, first_row = _distinct(np.concatenate([result.members, reduced]), len(reduced))
    sizes = (panels != empty).sum(axis=1)
    found, best_scores = Tally.empty(empty, width), {}
    for size in np.unique(sizes).tolist():
        subsets, rows = np.ascontiguousarray(panels[sizes == size, :size]), first_row[sizes == size]
        measured, is_new = result.tally.measured.take(rows, 0, mode="clip"), rows >= len(reduced)
        measured[is_new] = measure_all(
            ranked.scorer(size), subsets[is_new], ranked.settings.workers
        )
        scored = Scored.in_full(subsets, measured)
        tally = Tally.of(scored, len(subsets), empty, ranked.settings.least_score)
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


def _members_to_keep(
    problem: Problem, panels: NDArray[np.int32], n_forced: int
) -> NDArray[np.bool_]:
    """Mark the members that each panel keeps, by minimum redundancy and maximum relevance.

    The forced members stay or, with none, the most relevant. Others join, the most useful first,
    while their information on the class exceeds their mean information on the members kept. Ties
    go to the better rank.
    """
    is_empty = panels == problem.n_features
    members = np.where(is_empty, 0, panels).astype(np.intp)
    levels = three_levels(problem.values)
    labels = as_bits(problem.is_positive[None, :].view(np.uint8), 2)
    relevance = information(levels, members, labels, np.zeros(1, np.intp))
    rows = np.arange(len(panels))
    kept, redundancy = np.zeros(panels.shape, bool), np.zeros(panels.shape)
    for n_kept in range(panels.shape[1]):
        gain = relevance[rows] - redundancy[rows] / max(n_kept, 1)
        gain[kept[rows] | is_empty[rows]] = -np.inf
        if n_kept < n_forced:
            gain[:, n_kept] = np.inf
        grows = (gain.max(axis=1) > ROUNDING) | (n_kept == 0)
        rows, newest = rows[grows], _first_best(gain[grows])
        kept[rows, newest] = True
        redundancy[rows] += information(
            levels, members[rows, newest][:, None], levels, members[rows]
        )
    return kept


def _first_best(gains: Floats) -> NDArray[np.intp]:
    return np.asarray((gains >= gains.max(axis=1, keepdims=True) - ROUNDING).argmax(axis=1))
