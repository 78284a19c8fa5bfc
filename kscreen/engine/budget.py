"""Early stopping: a subset whose errors cost more than a budget cannot reach a given score."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kscreen.engine.jit import inlined
from kscreen.engine.lanes import Cells, Lanes, any_lane, full, load, store, where
from kscreen.engine.measures import score_calls
from kscreen.engine.problem import Splits
from kscreen.outcomes.metrics import Formula

_DEAREST_ERROR = 8
_SURELY_WRONG = 1e-3  # well past the rounding of single precision


class Budget(NamedTuple):
    false_negative: int
    false_positive: int
    limit: int


UNLIMITED = Budget(0, 0, 0)


@lru_cache(maxsize=256)
def budget_for(formula: Formula, score: float) -> Budget:
    """Return small whole costs, and a limit that no subset with at least this score exceeds."""
    n_positive, n_negative = formula.n_positive, formula.n_negative
    false_negatives = np.arange(n_positive + 1.0)
    # Bisect, for each number of false negatives, for the most false positives that still pass.
    passing, failing = np.full(n_positive + 1, -1.0), np.full(n_positive + 1, n_negative + 1.0)
    while (is_open := failing - passing > 1).any():
        middle = ((passing + failing) // 2).clip(0)
        passes = score_calls(n_positive - false_negatives, n_negative - middle, formula) >= score
        passing = np.where(is_open & passes, middle, passing)
        failing = np.where(is_open & ~passes, middle, failing)
    false_negatives, false_positives = false_negatives[passing >= 0], passing[passing >= 0]
    if not len(false_negatives) or false_negatives[-1] + false_positives[-1] == sum(formula[:2]):
        return UNLIMITED
    most = false_positives[0] + 1, false_negatives[-1] + 1
    costs = np.array([max(1, round(_DEAREST_ERROR * count / max(most))) for count in most])
    costs //= np.gcd(*costs)
    limit = (costs[0] * false_negatives + costs[1] * false_positives).max()
    return Budget(int(costs[0]), int(costs[1]), int(limit))


@inlined
def spend(spent: Lanes, decisions: Cells, splits: Splits, split: int, budget: Budget) -> Lanes:
    """Add the cost of a split's errors."""
    if budget.false_negative:
        for slot in range(splits.bounds[split], splits.middles[split]):
            spent += where(load(decisions, slot) < -_SURELY_WRONG, budget.false_negative, 0.0)
        for slot in range(splits.middles[split], splits.bounds[split + 1]):
            spent += where(load(decisions, slot) > _SURELY_WRONG, budget.false_positive, 0.0)
    return spent


@inlined
def gives_up(spent: Lanes, decisions: Cells, splits: Splits, split: int, budget: Budget) -> bool:
    """If every lane is over budget, call all later slots wrongly and return True."""
    if any_lane(budget.limit + 0.5 > spent):
        return False
    for later in range(split + 1, len(splits.middles)):
        for slot in range(splits.bounds[later], splits.bounds[later + 1]):
            store(decisions, slot, full(decisions, -1.0 if slot < splits.middles[later] else 1.0))
    return True
