"""From a data set and settings to the arrays that the engine scores."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kscreen.dataset import Dataset, require_dataset
from kscreen.engine.kernels import classifier_for
from kscreen.engine.kernels.base import Kernel
from kscreen.engine.problem import Problem, Splits
from kscreen.engine.scorer import Scorer
from kscreen.engine.spaces import Rules
from kscreen.folds import assign_folds, pairs_to_leave_out, rows_of_folds
from kscreen.metrics import Metric, metric_named
from kscreen.preprocess.scaling import Scaling
from kscreen.screening.candidates import choose_candidates
from kscreen.settings import Settings


@dataclass(frozen=True, eq=False)
class Study:
    """The candidates, standardised, and the samples, in the order of their first folds."""

    data_name: str
    positive: str
    negative: str
    settings: Settings
    classifier_title: str
    candidates: pd.Index
    rules: Rules
    folds: pd.DataFrame  # samples x repeats
    problem: Problem
    pairs: Splits | None  # for the AUC, under leave-one-out
    notes: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset, positive: object, negative: object, settings: Settings) -> "Study":
        require_dataset(data)
        title = classifier_for(settings.classifier).title
        metric_named(settings.metric)
        contrast = data.contrast(positive, negative)
        candidates = choose_candidates(data, contrast, settings)
        notes, folds = candidates.notes, np.arange(len(contrast.samples))[None, :]
        if settings.folds != "loo":
            folds = assign_folds(
                contrast.is_positive, settings.folds, settings.repeats, settings.seed
            )
            if (n_folds := folds.max() + 1) < settings.folds:
                notes += (f"Used {n_folds} folds, one for each sample of the smaller class.",)
        rows = np.lexsort((~contrast.is_positive, folds[0]))
        values, is_positive = candidates.values[rows], contrast.is_positive[rows]
        splits = Splits.of(rows_of_folds(folds[:, rows]), is_positive)
        scaled = np.ascontiguousarray(Scaling.fit(values).transform(values))
        pairs = None
        if settings.folds == "loo":
            pairs = Splits.of(pairs_to_leave_out(is_positive, settings.seed), is_positive)
            if settings.metric == "sens":
                notes += ("Leave-one-out biases this measure downwards; AUC has no such bias.",)
        by_sample = pd.DataFrame(folds.T, contrast.samples).rename_axis(columns="Repeat")
        return cls(
            data.name,
            contrast.positive,
            contrast.negative,
            settings,
            title,
            candidates.names,
            candidates.rules,
            by_sample.loc[data.samples.index.intersection(contrast.samples)],
            Problem(scaled, is_positive, splits, settings.seed),
            pairs,
            notes,
        )

    @property
    def metric(self) -> Metric:
        return metric_named(self.settings.metric)

    @property
    def score_by_guessing(self) -> float:
        return self.metric.guess(*self.problem.slots_by_class, self.settings.specificity)

    def kernel(self, size: int) -> Kernel:
        return classifier_for(self.settings.classifier).kernel(self.problem, size)

    def scorer(self, size: int) -> Scorer:
        kernel = pair_kernel = self.kernel(size)
        if self.pairs:
            by_pairs = replace(self.problem, splits=self.pairs)
            pair_kernel = classifier_for(self.settings.classifier).kernel(by_pairs, size)
        return Scorer(kernel, pair_kernel, self.settings.metric, self.settings.specificity)
