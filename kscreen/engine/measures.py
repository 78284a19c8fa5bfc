"""Decision values to measures. A decision above zero calls the sample positive.

`decisions` has a cell for each slot of each group of lanes. Each function returns a value for
each lane and, last, how many of the comparisons behind it were no further apart than `close`
(NaN included): the lanes that single precision cannot be trusted with.
"""

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import maximum, minimum
from kscreen.engine.lanes import Cells, Lanes, absolute, allocate, full, load, sqrt, store, where
from kscreen.engine.problem import Problem, Splits
from kscreen.metrics import Formula

Floats = NDArray[np.float64]
# Sums of fractions are rounded, so that equal scores tie.
_DECIMALS = 12


@inlined
def score_calls(true_positives: Lanes, true_negatives: Lanes, formula: Formula) -> Lanes:
    top = formula.positive * true_positives + formula.negative * true_negatives + formula.offset
    if not formula.is_correlation:
        return top / formula.total
    called = true_positives + (formula.n_negative - true_negatives)
    spread = formula.total * called * (formula.n_positive + formula.n_negative - called)
    return where(top < 0.0, -1.0, 1.0) * sqrt(top * top / maximum(spread, 1.0))


def hits(decisions: Cells, problem: Problem, close: float) -> Floats:
    """Return true positives, true negatives and close comparisons."""
    counts = allocate(3 * len(decisions) // problem.n_slots, decisions.dtype)
    _count_hits(decisions, problem.splits, close, counts)
    return counts.astype(np.float64).reshape(3, -1)


def auc(decisions: Cells, problem: Problem, close: float) -> tuple[Floats, Floats]:
    """Return the AUC within each split, averaged. A tie counts half."""
    # Splits with equally many pairs add their counts, which are exact in single precision too.
    sizes, size_of_split = problem.pairs_by_split
    counts = allocate((len(sizes) + 1) * len(decisions) // problem.n_slots, decisions.dtype)
    counts[:] = 0
    _count_concordant(decisions, problem.splits, size_of_split, close, counts)
    *concordant, doubts = counts.astype(np.float64).reshape(len(sizes) + 1, -1)
    total = sum(count / max(size, 1) for count, size in zip(concordant, sizes, strict=True))
    return np.round(total / problem.n_splits, _DECIMALS), doubts


def sensitivity_at(
    specificity: float, decisions: Cells, problem: Problem, close: float
) -> tuple[Floats, Floats]:
    """Return the best sensitivity of any threshold that gives the specificity, in each repeat."""
    n_negative = int((~problem.is_positive).sum())
    n_false = min(int((1 - specificity) * n_negative + 1e-9), n_negative - 1)
    counts = allocate(2 * len(decisions) // problem.n_samples, decisions.dtype)
    labels = problem.slot_is_positive.reshape(-1, problem.n_samples)
    _count_above(decisions, labels, close, allocate(n_false + 1, decisions.dtype), counts)
    by_repeat = counts.astype(np.float64).reshape(2, -1, len(labels), decisions.shape[1])
    found, doubts = by_repeat.sum(axis=2).reshape(2, -1)
    return found / problem.slots_by_class[0], doubts


@inlined
def _is_close(difference: Lanes, close: float) -> Lanes:
    return where(absolute(difference) > close, 0.0, 1.0)


@compiled
def _count_hits(decisions: Cells, splits: Splits, close: float, counts: Cells) -> None:
    n_groups = len(counts) // 3
    for group in range(n_groups):
        own = decisions[group * len(splits.samples) :]
        true_positives = true_negatives = doubts = full(counts, 0.0)
        for split in range(len(splits.middles)):
            for slot in range(splits.bounds[split], splits.middles[split]):
                true_positives += where(load(own, slot) > 0.0, 1.0, 0.0)
                doubts += _is_close(load(own, slot), close)
            for slot in range(splits.middles[split], splits.bounds[split + 1]):
                true_negatives += where(load(own, slot) > 0.0, 0.0, 1.0)
                doubts += _is_close(load(own, slot), close)
        store(counts, group, true_positives)
        store(counts, n_groups + group, true_negatives)
        store(counts, 2 * n_groups + group, doubts)


@compiled
def _count_concordant(
    decisions: Cells, splits: Splits, size_of_split: NDArray[np.intp], close: float, counts: Cells
) -> None:
    n_groups = len(decisions) // len(splits.samples)
    for group in range(n_groups):
        own = decisions[group * len(splits.samples) :]
        doubts = full(counts, 0.0)
        for split in range(len(splits.middles)):
            above = not_below = full(counts, 0.0)
            for positive in range(splits.bounds[split], splits.middles[split]):
                for negative in range(splits.middles[split], splits.bounds[split + 1]):
                    lead = load(own, positive) - load(own, negative)
                    above += where(lead > 0.0, 0.5, 0.0)
                    not_below += where(lead < 0.0, 0.0, 0.5)
                    doubts += _is_close(lead, close)
            at = size_of_split[split] * n_groups + group
            store(counts, at, load(counts, at) + above + not_below)
        store(counts, len(counts) - n_groups + group, doubts)


@compiled
def _count_above(
    decisions: Cells, labels: NDArray[np.bool_], close: float, highest: Cells, counts: Cells
) -> None:
    """Count the positives above the last of the `highest` negatives, in each repeat."""
    n_repeats, n_samples = labels.shape
    for part in range(len(counts) // 2):
        own, is_positive = decisions[part * n_samples :], labels[part % n_repeats]
        found = doubts = full(counts, 0.0)
        for place in range(len(highest)):
            store(highest, place, full(counts, -np.inf))
        for slot in range(n_samples):
            if not is_positive[slot]:
                sinking = load(own, slot)
                doubts += _is_close(sinking, -1.0)
                for place in range(len(highest)):
                    held = load(highest, place)
                    store(highest, place, maximum(held, sinking))
                    sinking = minimum(held, sinking)
        for slot in range(n_samples):
            if is_positive[slot]:
                lead = load(own, slot) - load(highest, len(highest) - 1)
                found += where(lead > 0.0, 1.0, 0.0)
                doubts += _is_close(lead, close)
        store(counts, part, found)
        store(counts, len(counts) // 2 + part, doubts)
