"""The features that a screen combines, with the folds that it scores their panels on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from kscreen.common.arrays import Floats, Places
from kscreen.engine.classifiers import classifier_for
from kscreen.engine.classifiers.kernel import Kernel
from kscreen.engine.problem import Problem, Splits
from kscreen.engine.scorer import Scorer
from kscreen.engine.spaces import Rules
from kscreen.outcomes.folds import Rows, pairs_to_leave_out, rows_of_folds
from kscreen.outcomes.outcome import Classes
from kscreen.preprocess.scaling import standardize
from kscreen.settings import Settings


@dataclass(frozen=True, eq=False)
class Candidates:
    """Those that every panel must hold, then the others by rank."""

    settings: Settings
    members: Places  # as in a Design
    values: Floats  # samples x members, preprocessed
    rules: Rules
    outcome: Classes
    folds: Rows  # repeats x samples
    problem: Problem  # the same, standardised, and with the samples in the order of their folds
    order: Places  # where the problem's samples stand among the others
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        settings: Settings,
        members: Places,
        values: Floats,
        rules: Rules,
        outcome: Classes,
        folds: Rows,
    ) -> "Candidates":
        order = np.lexsort((~outcome.is_positive, folds[0]))
        is_positive = outcome.take(order).is_positive
        splits = Splits.of(rows_of_folds(folds[:, order]), is_positive)
        scaled = np.ascontiguousarray(standardize(values[order]))
        problem = Problem(scaled, is_positive, splits, settings.seed)
        return cls(settings, members, values, rules, outcome, folds, problem, order)

    def __len__(self) -> int:
        return len(self.members)

    def only(self, places: Places, n_forced: int) -> "Candidates":
        """Return some of the candidates, on the same folds."""
        groups = None if self.rules.groups is None else self.rules.groups[places]
        return replace(
            self,
            members=self.members[places],
            values=self.values[:, places],
            rules=Rules(len(places), n_forced, groups),
            problem=replace(self.problem, values=self.problem.values.take(places, axis=1)),
        )

    def best_ranked(self, count: int) -> "Candidates":
        """Return the forced candidates and that many more."""
        n_forced = self.rules.n_forced
        return self.only(np.arange(min(len(self), n_forced + count)), n_forced)

    @property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1

    @property
    def slot_samples(self) -> Places:
        """The sample that each of the problem's slots holds."""
        return self.order[self.problem.splits.samples]

    @property
    def score_by_guessing(self) -> float:
        specificity = self.settings.specificity or 0
        return self.settings.measure.by_chance(self.outcome.largest_share, specificity)

    def kernel(self, size: int) -> Kernel:
        return classifier_for(self.settings.classifier).kernel_for(self.problem, size)

    def scorer(self, size: int, has_details: bool = True) -> Scorer:
        """Without details, only the score itself is right under leave-one-out."""
        settings, metric = self.settings, self.settings.measure
        needs_pairs = settings.folds == "loo" and (has_details or metric.compares_pairs)
        pairs = self._pairs if needs_pairs else None
        specificity = settings.specificity or 0
        return Scorer(settings.classifier, self.problem, pairs, size, metric, specificity)

    @cached_property
    def _pairs(self) -> Splits:
        is_positive = self.problem.is_positive
        return Splits.of(pairs_to_leave_out(is_positive, self.settings.seed), is_positive)

    def decisions(self, panels: Any) -> Floats:
        """Return panels x slots of out-of-fold decisions. Panels may have empty places."""
        panels = np.atleast_2d(np.asarray(panels, np.int32))
        sizes = (panels < self.problem.n_features).sum(axis=1)
        found = np.empty((len(panels), self.problem.n_slots))
        for size in np.unique(sizes).tolist():
            found[sizes == size] = self.kernel(size).decide(
                np.ascontiguousarray(panels[sizes == size, :size])
            )
        return found

    def out_of_fold(self, panel: Any) -> tuple[Floats, Classes]:
        """Return one panel's decisions, slot by slot, and the outcome in each slot."""
        return self.decisions(panel)[0], self.outcome.take(self.slot_samples)
