"""The cross-validation of some candidates, as the arrays that the engine scores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kscreen.common.arrays import Mask, Places
from kscreen.data.labels import SMALLEST_CLASS
from kscreen.engine.classifiers.kernel import Kernel, kernel_for
from kscreen.engine.problem import Problem, Splits
from kscreen.engine.scorer import Recipe, Scorer
from kscreen.engine.spaces import Rules
from kscreen.preprocess.kinds import Matrix
from kscreen.preprocess.scaling import standardize
from kscreen.screening.design import Samples
from kscreen.settings import Settings
from kscreen.stats.folds import Rows, assign_folds, pairs_to_leave_out, rows_of_folds
from kscreen.stats.metrics import Metric, metric_named


@dataclass(frozen=True, eq=False)
class Trial:
    """The candidates, standardised, and the samples, in the order of their first folds."""

    settings: Settings
    rules: Rules
    problem: Problem
    pairs: Splits | None  # for the AUC, under leave-one-out
    order: Places  # where the problem's samples stand among those that were given

    @classmethod
    def of(
        cls,
        settings: Settings,
        rules: Rules,
        values: Matrix,
        is_positive: Mask,
        folds: Rows,
        has_details: bool = True,
    ) -> "Trial":
        order = np.lexsort((~is_positive, folds[0]))
        values, is_positive = values[order], is_positive[order]
        splits = Splits.of(rows_of_folds(folds[:, order]), is_positive)
        scaled = np.ascontiguousarray(standardize(values))
        pairs = None
        if settings.folds == "loo" and (has_details or settings.metric == "auc"):
            pairs = Splits.of(pairs_to_leave_out(is_positive, settings.seed), is_positive)
        return cls(
            settings, rules, Problem(scaled, is_positive, splits, settings.seed), pairs, order
        )

    @property
    def metric(self) -> Metric:
        return metric_named(self.settings.metric)

    @property
    def score_by_guessing(self) -> float:
        return self.metric.guess(*self.problem.slots_by_class, self.settings.specificity or 0)

    def kernel(self, size: int) -> Kernel:
        return kernel_for(self.settings.classifier, self.problem, size)

    def scorer(self, size: int) -> Scorer:
        settings = self.settings
        return Scorer(
            Recipe(
                settings.classifier,
                self.problem,
                self.pairs,
                size,
                settings.metric,
                settings.specificity or 0,
            )
        )

    def of_first(self, n_features: int) -> "Trial":
        """Return the same trial with only the best-ranked candidates."""
        rules, values = self.rules, np.ascontiguousarray(self.problem.values[:, :n_features])
        groups = None if rules.groups is None else rules.groups[:n_features]
        rules = Rules(values.shape[1], rules.n_forced, groups)
        return Trial(
            self.settings, rules, replace(self.problem, values=values), self.pairs, self.order
        )

    def decisions(self, panels: Any) -> Matrix:
        """Return panels x slots of out-of-fold decisions. Panels may have empty places."""
        panels = np.atleast_2d(np.asarray(panels, np.int32))
        sizes = (panels < self.problem.n_features).sum(axis=1)
        found = np.empty((len(panels), self.problem.n_slots))
        for size in np.unique(sizes).tolist():
            found[sizes == size] = self.kernel(size).decide(
                np.ascontiguousarray(panels[sizes == size, :size])
            )
        return found


def folds_for(samples: Samples, settings: Settings) -> Rows:
    if settings.folds == "loo":
        return np.arange(len(samples.rows))[None, :]
    # Only automatic groups can be so few. Screening scores are optimistic anyway.
    subjects = samples.subjects if min(samples.units_by_class) >= SMALLEST_CLASS else None
    return assign_folds(
        samples.is_positive, settings.folds, settings.repeats, settings.seed, subjects
    )
