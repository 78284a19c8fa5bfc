"""Counts the calls of a classifier whose decision is a prior plus one term for each member.

In a run, only the last member changes. So each sample costs one comparison: the last member's
term against what the prefix leaves for it to reach.

A first pass makes that comparison on both sides rounded to small integers, hardest samples
first, and drops a strip of subsets once all are over budget. The rounding never reverses an
order, so an error that it sees is a true error, and nothing that should pass is lost.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.engine.budget import UNLIMITED, Budget
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import minimum
from kscreen.engine.lanes import (
    STRIP,
    Cells,
    Lanes,
    allocate,
    any_lane,
    full_strip,
    in_lanes,
    lane_count,
    load,
    load_strip,
    store,
    where,
)
from kscreen.engine.measures import score_calls
from kscreen.engine.problem import Problem
from kscreen.engine.subsets import Runs, Subsets, append_run, as_runs, count_subsets
from kscreen.outcomes.metrics import Formula

MOST_BYTES = 300e6
_BYTES_AN_ENTRY = 8 + 8 + 2 + 1
_STRIP_FEATURES = STRIP * lane_count(np.float64)
_SLOTS_BETWEEN_CHECKS = 6
_STEPS_A_UNIT = {np.int8: 32.0, np.int16: 256.0}


class Terms(NamedTuple):
    """Slots are in the table's own order: the harder class first, and in it the hardest."""

    by_feature: Floats
    priors: Floats
    signs: Floats
    is_inexact: NDArray[np.bool_]
    positives: tuple[int, int]
    negatives: tuple[int, int]


class _Rounded(NamedTuple):
    strips: Cells  # each term towards the slot's true class
    scale: float
    largest: float


class OddsTable:
    @staticmethod
    def fits(problem: Problem) -> bool:
        return problem.n_slots * problem.n_features * _BYTES_AN_ENTRY <= MOST_BYTES

    def __init__(self, problem: Problem, odds: Floats, is_inexact: NDArray[np.bool_]) -> None:
        """`odds` is features x slots. Subsets with an inexact feature are scored as NaN."""
        is_positive, (n_positive, n_negative) = problem.slot_is_positive, problem.slots_by_class
        priors = np.repeat(problem.priors, np.diff(problem.splits.bounds))
        signs = np.where(is_positive, 1.0, -1.0)
        ease = (signs * (odds[:: 1 + len(odds) // 200] + priors) > 0).mean(axis=0)
        if n_positive < n_negative:
            order = np.lexsort((ease, ~is_positive))
            sides = (0, n_positive), (n_positive, len(order))
        else:
            order = np.lexsort((ease, is_positive))
            sides = (n_negative, len(order)), (0, n_negative)
        odds, self._slots = odds.take(order, axis=1), order.astype(np.uint32)
        self.terms = Terms(odds, priors[order], signs[order], is_inexact, *sides)
        self._strips = in_lanes(odds, _STRIP_FEATURES)
        self._rounded = [self._round(dtype, scale) for dtype, scale in _STEPS_A_UNIT.items()]

    def sweep(self, runs: Runs, formula: Formula, budget: Budget) -> tuple[Runs, Floats]:
        n_slots = len(self.terms.priors)
        needed = np.empty(n_slots)
        peak = budget.limit + 1 + _SLOTS_BETWEEN_CHECKS * max(budget[:2])
        narrow = next((table for table in self._rounded if peak <= table.largest), None)
        if narrow and budget != UNLIMITED:
            dtype = narrow.strips.dtype
            costs = np.where(self.terms.signs > 0, *budget[:2]).astype(dtype)
            scratch = needed, np.empty(n_slots, dtype), allocate(STRIP, dtype)
            most = len(runs) + count_subsets(runs) // lane_count(dtype)
            kept = np.empty((most, runs.shape[1]), np.int32)
            runs = kept[: _reject(self.terms, narrow, costs, budget.limit, runs, scratch, kept)]
        scores, cells = np.empty(count_subsets(runs)), allocate(len(self._strips) // n_slots)
        _count(self.terms, self._strips, formula, runs, (needed, cells, cells.ravel()), scores)
        return runs, scores

    def decide_in_lanes(self, subsets: Subsets) -> tuple[Cells, NDArray[np.intp]]:
        """Return the decisions, and which subsets have an inexact member."""
        n_slots, n_groups = len(self._slots), -(-len(subsets) // lane_count(np.float64))
        cells = allocate(n_groups * n_slots)
        _decide(self.terms, self._slots, as_runs(subsets), np.empty(n_slots), cells)
        return cells, np.unique(np.flatnonzero(self.terms.is_inexact[subsets]) // subsets.shape[1])

    def rounded_terms(self, dtype: Any, scale: float, largest: float) -> NDArray[Any]:
        """Return features x slots: each term towards the slot's true class, as a whole number."""
        terms = np.empty(self.terms.by_feature.shape, dtype)
        _round_all(self.terms, scale, largest, terms)
        return terms

    def _round(self, dtype: Any, scale: float) -> _Rounded:
        largest = float(np.iinfo(dtype).max)
        strips = in_lanes(self.rounded_terms(dtype, scale, largest), STRIP * lane_count(dtype))
        return _Rounded(strips, scale, largest)


@inlined
def rounded(value: float, scale: float, largest: float) -> Any:
    # The shift makes truncation a floor, and so keeps the steps equal around zero.
    return np.int32(min(max(value * scale + largest, 0.0), 2 * largest)) - np.int32(largest)


@compiled
def _round_all(terms: Terms, scale: float, largest: float, out: NDArray[Any]) -> None:
    for feature in range(len(out)):
        for slot in range(out.shape[1]):
            term = terms.signs[slot] * terms.by_feature[feature, slot]
            out[feature, slot] = rounded(
                np.inf if terms.is_inexact[feature] else term, scale, largest
            )


@inlined
def _find_needed(terms: Terms, run: Runs, needed: Floats) -> bool:
    """Store what the last member must exceed for a positive call; return whether it is exact."""
    is_exact = True
    for slot in range(len(needed)):
        needed[slot] = -terms.priors[slot]
    for member in range(len(run) - 2):
        is_exact &= not terms.is_inexact[run[member]]
        own = terms.by_feature[run[member]]
        for slot in range(len(needed)):
            needed[slot] -= own[slot]
    return is_exact


@compiled
def _decide(
    terms: Terms, slots: NDArray[np.uint32], runs: Runs, needed: Floats, out: Cells
) -> None:
    width = out.shape[1]
    for row in range(len(out) // len(slots) * width):
        run = runs[min(row, len(runs) - 1)]
        _find_needed(terms, run, needed)
        last, group = terms.by_feature[run[len(run) - 2]], out[row // width * len(slots) :]
        lane = np.uint64(row % width)
        for slot in range(len(slots)):
            group[slots[slot], lane] = last[slot] - needed[slot]


@compiled
def _reject(
    terms: Terms,
    table: _Rounded,
    costs: NDArray[Any],
    limit: int,
    runs: Runs,
    scratch: tuple[Floats, NDArray[Any], Cells],
    kept: Runs,
) -> int:
    """Copy to `kept` the parts of the runs whose cell has some lane within the limit."""
    needed, narrow, losses = scratch
    width, last, n_kept = table.strips.shape[1], runs.shape[1] - 2, 0
    for run in range(len(runs)):
        is_exact = _find_needed(terms, runs[run], needed)
        for slot in range(len(needed)):
            towards_truth = terms.signs[slot] * needed[slot] if is_exact else -np.inf
            narrow[slot] = rounded(towards_truth, table.scale, table.largest)
        first, stop = runs[run, last], runs[run, last] + runs[run, last + 1]
        open_start = open_end = 0
        for strip in range(first // (STRIP * width), (stop - 1) // (STRIP * width) + 1):
            loss = _loss(table.strips[strip * STRIP * len(needed) :], narrow, costs, limit)
            if not any_lane(limit + 1 > loss):
                continue
            store(losses, 0, loss)
            for cell in range(STRIP):
                start = (strip * STRIP + cell) * width
                start, end = max(start, first), min(start + width, stop)
                if start < end and any_lane(limit + 1 > load(losses, cell)):
                    if start != open_end:
                        n_kept = append_run(kept, n_kept, runs[run], open_start, open_end)
                        open_start = start
                    open_end = end
        n_kept = append_run(kept, n_kept, runs[run], open_start, open_end)
    return n_kept


@inlined
def _loss(rows: Cells, needed: NDArray[Any], costs: NDArray[Any], limit: int) -> Lanes:
    """Return the cost of the sure errors, capped just over the limit."""
    loss, slot = full_strip(rows, 0), np.uint64(0)
    while slot + _SLOTS_BETWEEN_CHECKS <= len(needed) and any_lane(limit + 1 > loss):
        for _ in range(_SLOTS_BETWEEN_CHECKS):
            loss += where(needed[slot] > load_strip(rows, slot * STRIP), costs[slot], 0)
            slot += np.uint64(1)
        loss = minimum(loss, limit + 1)
    return loss


@compiled
def _count(
    terms: Terms,
    strips: Cells,
    formula: Formula,
    runs: Runs,
    scratch: tuple[Floats, Cells, Floats],
    scores: Floats,
) -> None:
    needed, score_cells, by_last_member = scratch
    last, written = runs.shape[1] - 2, 0
    for run in range(len(runs)):
        first, length = runs[run, last], runs[run, last + 1]
        is_exact = _find_needed(terms, runs[run], needed)
        stop = (first + length - 1) // _STRIP_FEATURES + 1 if is_exact else 0
        for strip in range(first // _STRIP_FEATURES, stop):
            rows = strips[strip * STRIP * len(needed) :]
            true_positives = _count_called(rows, needed, terms.positives)
            true_negatives = formula.n_negative - _count_called(rows, needed, terms.negatives)
            store(score_cells, strip * STRIP, score_calls(true_positives, true_negatives, formula))
        source, inexact, target = by_last_member[first:], terms.is_inexact[first:], scores[written:]
        for step in range(length):
            score = source[step]
            target[step] = score if is_exact & (not inexact[step]) else np.nan
        written += length


@inlined
def _count_called(rows: Cells, needed: Floats, slots: tuple[int, int]) -> Lanes:
    called, rows, needed = full_strip(rows, 0.0), rows[slots[0] * STRIP :], needed[slots[0] :]
    for slot in range(slots[1] - slots[0]):
        called += where(load_strip(rows, slot * STRIP) > needed[slot], 1.0, 0.0)
    return called
