"""Decision values to measures. A decision above zero calls the sample positive.

`decisions` has a cell for each slot of each group of lanes. Each measure gives a value for
each lane and, last, how many of the comparisons behind it were no further apart than `close`
(NaN included): the lanes that single precision cannot be trusted with.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import maximum, minimum
from kscreen.engine.lanes import Cells, Lanes, absolute, allocate, full, load, sqrt, store, where
from kscreen.engine.problem import Problem, Splits
from kscreen.outcomes.metrics import Formula, Metric

# Sums of fractions are rounded, so that equal scores tie.
STEPS = 1e12


@inlined
def score_calls(true_positives: Lanes, true_negatives: Lanes, formula: Formula) -> Lanes:
    top = formula.positive * true_positives + formula.negative * true_negatives + formula.offset
    if not formula.is_correlation:
        return top / formula.total
    called = true_positives + (formula.n_negative - true_negatives)
    spread = formula.total * called * (formula.n_positive + formula.n_negative - called)
    return where(top < 0.0, -1.0, 1.0) * sqrt(top * top / maximum(spread, 1.0))


class Counting(NamedTuple):
    """How a measure is counted, on any device.

    For each of `sizes`, and then for the close comparisons, `program` fills `n_parts` cells a
    group. Without a formula, the score is the counts over their sizes, summed, over `divisor`.
    """

    program: Any
    about: Any
    sizes: tuple[int, ...]
    divisor: int = 1
    n_parts: int = 1
    n_spare: int = 1

    @property
    def n_cells(self) -> int:
        return (len(self.sizes) + 1) * self.n_parts

    def results(self, decisions: Cells, n_slots: int, close: float) -> Floats:
        """Return each result, and then the close comparisons, for each lane."""
        counts = allocate(self.n_cells * (len(decisions) // n_slots), decisions.dtype)
        self.program(decisions, self.about, close, allocate(self.n_spare, decisions.dtype), counts)
        parts = counts.astype(np.float64).reshape(-1, self.n_parts, decisions.shape[1])
        return np.asarray(parts.sum(axis=1).reshape(len(self.sizes) + 1, -1))

    def score(self, decisions: Cells, n_slots: int, close: float) -> tuple[Floats, Floats]:
        *counts, doubts = self.results(decisions, n_slots, close)
        total = sum(count / size for count, size in zip(counts, self.sizes, strict=True))
        return np.rint(total / self.divisor * STEPS) / STEPS, doubts


def counting_for(metric: Metric, problem: Problem, specificity: float) -> Counting:
    if metric.formula:
        return hits(problem)
    return auc(problem) if metric.compares_pairs else sensitivity_at(specificity, problem)


def hits(problem: Problem) -> Counting:
    """True positives and true negatives."""
    return Counting(_count_hits, problem.splits, (1, 1))


def auc(problem: Problem) -> Counting:
    """The AUC within each split, averaged. A tie counts half."""
    # Splits with equally many pairs add their counts, which are exact in single precision too.
    sizes, size_of_split = problem.pairs_by_split
    about = problem.splits, size_of_split
    return Counting(_count_concordant, about, tuple(sizes.clip(1).tolist()), problem.n_splits)


def sensitivity_at(specificity: float, problem: Problem) -> Counting:
    """The best sensitivity of any threshold that gives the specificity, in each repeat."""
    n_negative = int((~problem.is_positive).sum())
    n_false = min(int((1 - specificity) * n_negative + 1e-9), n_negative - 1)
    labels = problem.slot_is_positive.reshape(-1, problem.n_samples)
    return Counting(_count_above, labels, (1,), problem.slots_by_class[0], len(labels), n_false + 1)


@inlined
def _is_close(difference: Lanes, close: float) -> Lanes:
    return where(absolute(difference) > close, 0.0, 1.0)


@compiled
def _count_hits(
    decisions: Cells, splits: Splits, close: float, spare: Cells, counts: Cells
) -> None:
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
    decisions: Cells, about: tuple[Splits, Any], close: float, spare: Cells, counts: Cells
) -> None:
    splits, size_of_split = about
    for cell in range(len(counts)):
        store(counts, cell, full(counts, 0.0))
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
