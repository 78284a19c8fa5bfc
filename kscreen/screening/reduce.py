"""The paper's Reduce: take redundant members out of each panel."""

from dataclasses import replace

import numpy as np

from kscreen.engine.tally import SCORE_STEPS, step_of, table_order
from kscreen.screening.mrmr import members_to_keep
from kscreen.screening.result import Result


def reduce(result: Result) -> Result:
    """Return a new result whose panels keep only the members that mRMR finds useful.

    Removed members read None, after those that stay. Panels that became the same are merged, and
    all are scored afresh on the same folds, so some may now fall below the cutoff.
    """
    if result.reduced_from or not len(result.scores):
        return result
    study, removed = result.study, len(result.candidates)
    kept = members_to_keep(study.problem.values, study.problem.is_positive, result.members)
    members = np.unique(np.sort(np.where(kept, result.members, removed), axis=1), axis=0)
    sizes = (members != removed).sum(axis=1)
    scores = np.empty(len(members))
    for size in np.unique(sizes).tolist():
        scores[sizes == size] = study.kernel(size).score(
            members[sizes == size, :size], study.weights
        )
    order, passed = table_order(members, scores), scores >= result.settings.cutoff
    return replace(
        result,
        members=members[order],
        scores=scores[order],
        counts_by_step=np.bincount(step_of(scores[passed]), minlength=SCORE_STEPS + 1),
        counts_by_rank=np.bincount(members[passed].ravel(), minlength=removed + 1)[:removed],
        best_score=float(scores.max()),
        reduced_from=result,
    )
