"""Subsets to scores: a kernel's decisions under one measure."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats
from kscreen.engine import measures
from kscreen.engine.budget import UNLIMITED, Budget, budget_for
from kscreen.engine.classifiers import classifier_for
from kscreen.engine.classifiers.kernel import EXACT, Kernel
from kscreen.engine.lanes import Cells
from kscreen.engine.problem import Problem, Splits
from kscreen.engine.subsets import Runs, Subsets, as_runs, expand, pick
from kscreen.outcomes.metrics import Metric

DETAILS = ("Sensitivity", "Specificity", "AUC")
_DECISIONS_AT_ONCE = 2**20
_AFRESH_AT_ONCE = 64
# With more slots, so many subsets have a close call that a first pass saves nothing.
_MOST_SLOTS_IN_SINGLE = 400


@dataclass(frozen=True, eq=False)
class Scored:
    """Scores of the runs that were not rejected, and the details of those that reach a floor."""

    runs: Runs
    scores: Floats
    subsets: Subsets
    measured: Floats  # for each of `subsets`: its score, then DETAILS

    @classmethod
    def in_full(cls, subsets: Subsets, measured: Floats) -> "Scored":
        """For subsets that were all measured, with none rejected."""
        return cls(as_runs(subsets), measured[:, 0].copy(), subsets, measured)


class Scorer:
    def __init__(
        self,
        classifier: Any,
        problem: Problem,
        pairs: Splits | None,
        size: int,
        metric: Metric,
        specificity: float,
    ) -> None:
        """`pairs` serve the AUC, where the problem leaves out one sample at a time."""
        self._arguments = classifier, problem, pairs, size, metric, specificity
        kernel_for = classifier_for(classifier).kernel_for
        self.kernel = self._pair_kernel = kernel = kernel_for(problem, size)
        if pairs:
            self._pair_kernel = kernel_for(replace(problem, splits=pairs), size)
        self.main = self._pair_kernel if metric.compares_pairs else kernel
        self.formula = metric.formula(*problem.slots_by_class) if metric.formula else None
        self.counting = measures.counting_for(metric, self.main.problem, specificity)
        self.tries_single = (
            kernel.close_call is not None
            and (kernel.close_call == EXACT or self.main.problem.n_slots <= _MOST_SLOTS_IN_SINGLE)
            and (kernel.single_compares_across_splits or not metric.takes_specificity)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Scorer, self._arguments  # They are small, and the same on any processor.

    def budget(self, reject_below: float) -> Budget:
        return budget_for(self.formula, reject_below) if self.formula else UNLIMITED

    def _scores(self, decisions: Cells, close: float) -> tuple[Floats, Floats]:
        n_slots = self.main.problem.n_slots
        if not self.formula:
            return self.counting.score(decisions, n_slots, close)
        true_positives, true_negatives, doubts = self.counting.results(decisions, n_slots, close)
        return measures.score_calls(true_positives, true_negatives, self.formula), doubts

    @property
    def details_sample(self) -> int:
        """How many subsets have details that take long enough to time, and not much longer."""
        return max(self.kernel.fewest_subsets, 100_000 // self._pair_kernel.problem.n_slots)

    @property
    def has_cheap_details(self) -> bool:
        return self._pair_kernel is self.main

    def compile(self) -> None:
        """Take every path once, so that no later call waits for the compiler."""
        first = np.arange(self.kernel.size, dtype=np.int32)[None, :]
        self.score_runs(as_runs(first), 0.9, -np.inf, 1)
        self._fill(
            np.empty((1, 1 + len(DETAILS))), first, np.arange(1), np.float64, -np.inf, UNLIMITED
        )

    def score_runs(self, runs: Runs, reject_below: float, floor: float, most: int) -> Scored:
        """Score runs, and measure in full those that reach `floor`, or at least the `most` best.

        Subsets under `reject_below` may be left out, or scored too low.
        """
        budget = self.budget(reject_below)
        swept = self.kernel.sweep(runs, self.formula, budget) if self.formula else None
        if swept is None:
            subsets = expand(runs)
            measured = self.measure(subsets, floor, budget)
            scores = measured[:, 0].copy()
            return Scored(runs, scores, subsets[scores >= floor], measured[scores >= floor])
        runs, scores = swept
        if np.isnan(scores.max(initial=0)):
            left = np.flatnonzero(np.isnan(scores))
            scores[left] = self.measure(pick(runs, left), np.inf)[:, 0]
        wanted = np.flatnonzero(scores >= floor)
        if len(wanted) > most:
            wanted = np.sort(wanted[np.argsort(-scores[wanted], kind="stable")[:most]])
        subsets = pick(runs, wanted)
        measured = self.measure(subsets)
        measured[:, 0] = scores[wanted]
        return Scored(runs, scores, subsets, measured)

    def measure(
        self, subsets: Subsets, floor: float = -np.inf, budget: Budget = UNLIMITED
    ) -> Floats:
        """Return each subset's score and, if that reaches `floor`, its DETAILS."""
        measured = np.full((len(subsets), 1 + len(DETAILS)), np.nan)
        left = np.arange(len(subsets))
        if self.tries_single:
            left = self._fill(measured, subsets, left, np.float32, floor, budget)
        self._fill(measured, subsets, left, np.float64, floor, budget)
        return measured

    def _fill(
        self,
        measured: Floats,
        subsets: Subsets,
        rows: NDArray[np.intp],
        dtype: Any,
        floor: float,
        budget: Budget,
    ) -> NDArray[np.intp]:
        """Measure some rows in one precision, and return those that were too close to call."""
        main, is_doubtful = self.main, np.zeros(len(rows), bool)
        close = main.close_call if main.close_call and dtype is np.float32 else EXACT
        step = 16 * max(1, _DECISIONS_AT_ONCE // (16 * main.problem.n_slots))
        for start in range(0, len(rows), step):
            batch, doubtful = rows[start : start + step], is_doubtful[start : start + step]
            members = subsets.take(batch, axis=0)
            decisions = main.decide_in_lanes(members, dtype, budget)
            scores, doubts = self._scores(decisions, close)
            measured[batch, 0], doubtful[:] = scores[: len(batch)], doubts[: len(batch)] > 0
            wanted = np.flatnonzero(scores[: len(batch)] >= floor)
            if len(wanted):
                details, doubts = self._details(members, decisions, wanted, close)
                measured[batch[wanted], 1:] = details
                doubtful[wanted] |= doubts > 0
        return rows[is_doubtful]

    def _details(
        self, subsets: Subsets, decisions: Cells, wanted: NDArray[np.intp], close: float
    ) -> tuple[Floats, Floats]:
        """Return the DETAILS of some of the subsets just decided, and their close comparisons."""
        lanes, width, n_slots = wanted, decisions.shape[1], self.main.problem.n_slots
        if len(wanted) < len(subsets) / width:  # Few enough to be worth picking out their groups.
            groups = decisions.reshape(-1, n_slots, width).take(wanted // width, axis=0)
            decisions = groups.reshape(-1, width)
            lanes = np.arange(len(wanted)) * width + wanted % width

        def apply(measure: Callable[..., Any], kernel: Kernel) -> Floats:
            if kernel is self.main:
                return np.array(measure(decisions, kernel.problem.n_slots, close)).take(
                    lanes, axis=1
                )
            parts = []
            for part in np.array_split(subsets[wanted], -(-len(wanted) // _AFRESH_AT_ONCE)):
                cells = kernel.decide_in_lanes(part, np.float64, UNLIMITED)
                parts.append(
                    np.array(measure(cells, kernel.problem.n_slots, EXACT))[:, : len(part)]
                )
            return np.hstack(parts)

        hits = measures.hits(self.kernel.problem).results
        true_positives, true_negatives, close_calls = apply(hits, self.kernel)
        auc, close_pairs = apply(measures.auc(self._pair_kernel.problem).score, self._pair_kernel)
        n_positive, n_negative = self.kernel.problem.slots_by_class
        details = true_positives / n_positive, true_negatives / n_negative, auc
        return np.column_stack(details), close_calls + close_pairs
