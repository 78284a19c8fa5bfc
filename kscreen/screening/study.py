"""From a data set and settings to the arrays that the engine scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kscreen.dataset import Dataset
from kscreen.engine.kernels import classifier_named
from kscreen.engine.kernels.base import Kernel
from kscreen.engine.problem import Problem
from kscreen.errors import InputError, SettingsError
from kscreen.folds import assign_folds
from kscreen.metrics import Metric, Weights, metric_named
from kscreen.preprocess import Scaling
from kscreen.ranking import rank_contrast
from kscreen.settings import Settings
from kscreen.words import counted


@dataclass(frozen=True, eq=False)
class Study:
    """The candidates, standardised and in rank order, and the samples, in fold order."""

    data_name: str
    positive: str
    negative: str
    settings: Settings
    candidates: pd.Index
    folds: pd.Series
    problem: Problem
    notes: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset, positive: object, negative: object, settings: Settings) -> "Study":
        if not isinstance(data, Dataset):
            raise InputError("The data must be a Dataset, from kscreen.load or kscreen.Dataset.")
        classifier_named(settings.classifier)
        metric_named(settings.metric)
        contrast = data.contrast(positive, negative)
        ranking = rank_contrast(contrast)
        top = ranking.order[: settings.top_x]
        folds = assign_folds(contrast.is_positive, settings.folds, settings.seed)
        rows = np.argsort(folds, kind="stable")
        values = ranking.values[np.ix_(rows, top)]
        problem = Problem(
            np.ascontiguousarray(Scaling.fit(values).transform(values)),
            contrast.is_positive[rows],
            np.concatenate([[0], np.cumsum(np.bincount(folds))]),
            settings.seed,
        )
        by_sample = pd.Series(folds, contrast.samples, name="Fold")
        in_data_order = by_sample.loc[data.samples.index.intersection(contrast.samples)]
        notes = ranking.notes + _shortfalls(problem, settings)
        classes = contrast.positive, contrast.negative
        candidates = ranking.features[top]
        return cls(data.name, *classes, settings, candidates, in_data_order, problem, notes)

    @property
    def metric(self) -> Metric:
        return metric_named(self.settings.metric)

    @property
    def class_sizes(self) -> tuple[int, int]:
        n_positive = int(self.problem.is_positive.sum())
        return n_positive, self.problem.n_samples - n_positive

    @property
    def weights(self) -> Weights:
        return self.metric.weights(*self.class_sizes)

    def kernel(self, size: int) -> Kernel:
        return classifier_named(self.settings.classifier).kernel(self.problem, size)


def _shortfalls(problem: Problem, settings: Settings) -> tuple[str, ...]:
    usable = counted(problem.n_features, "usable feature")
    if problem.n_features < settings.size:
        raise SettingsError(f"Panels of {settings.size} cannot be made from {usable}.")
    notes = []
    if problem.n_features < settings.top_x:
        notes.append(f"Top_X is {settings.top_x:,}, but there are only {usable}.")
    if problem.n_folds < settings.folds:
        notes.append(f"Used {problem.n_folds} folds, one for each sample of the smaller class.")
    return tuple(notes)
