"""Nested cross-validation: every step is fitted anew in each outer fold."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import NamedTuple

import numpy as np

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.engine.running.venue import spread
from kscreen.screening.design import Design
from kscreen.stats import intervals
from kscreen.stats.folds import FEWEST_UNITS, Rows, assign_folds
from kscreen.stats.intervals import Range
from kscreen.validation.procedure import learn_if_able, runs_at_once

OUTER_FOLDS = 10
# Of an independent test sample. The folds share their training samples, and the winner's own worth
# varies with the luck of its choice; at full weight, intervals covered 84% where markers were weak.
_WORTH = 0.5

Split = tuple[int, Mask, Mask]  # the repeat; the training samples; the tested ones


class Chosen(NamedTuple):
    candidates: Places
    members: Places  # none, if too few features were usable


@dataclass(frozen=True, eq=False)
class Nested:
    design: Design
    splits: list[Split]
    chosen: list[Chosen]
    scores: Floats  # repeats x samples; NaN where a sample was not tested

    @property
    def correct(self) -> Floats:
        """For each sample that was tested, the share of the repeats that called it rightly."""
        return np.asarray(
            ((self.scores > 0) == self.design.samples.is_positive).mean(axis=0)[self._is_tested]
        )

    @property
    def _is_tested(self) -> Mask:
        return np.asarray(~np.isnan(self.scores[0]))

    @property
    def specificity(self) -> float:
        return float(self.correct[~self.design.samples.is_positive[self._is_tested]].mean())

    def measure(self) -> Range:
        """Return the score. Its interval counts subjects, whatever the repeats."""
        samples = self.design.samples.take(self._is_tested)
        metric = self.design.settings.metric
        correct = self.correct
        is_positive = samples.is_positive
        n_positive, n_negative = (_WORTH * count for count in samples.units_by_class)
        if metric == "acc":
            return intervals.wilson(correct.mean(), _WORTH * (samples.units.max() + 1))
        if metric == "auc":
            labels = self.design.samples.is_positive
            aucs = [
                intervals.auc_of(self.scores[repeat, tested], labels[tested])
                for repeat, _, tested in self.splits
                if 0 < labels[tested].mean() < 1
            ]
            return (
                intervals.auc_range(float(np.mean(aucs)), n_positive, n_negative)
                if aucs
                else Range(*[np.nan] * 3)
            )
        sensitivity = intervals.wilson(correct[is_positive].mean(), n_positive)
        if metric == "sens":
            return sensitivity
        points = intervals.joint_limits(sensitivity, intervals.wilson(self.specificity, n_negative))
        if metric == "bacc":
            return Range(*(sum(point) / 2 for point in points))
        return Range(*(intervals.correlation(*point, is_positive.mean()) for point in points))


def outer_splits(design: Design, n_folds: int = OUTER_FOLDS) -> list[Split]:
    samples, settings = design.samples, design.settings
    folds = assign_folds(
        samples.is_positive,
        n_folds,
        settings.outer_repeats,
        settings.seed,
        samples.subjects,
        stream=7,
    )
    return [
        (repeat, row != fold, row == fold)
        for repeat, row in enumerate(folds)
        for fold in range(row.max() + 1)
    ]


def batch_splits(design: Design) -> list[Split]:
    """Leave out each batch, and with it any other sample of its subjects."""
    samples, splits = design.samples, []
    batches: Rows = np.zeros(0, np.int64) if samples.batches is None else samples.batches
    for batch in np.unique(batches):
        tested, units = batches == batch, samples.units
        training = ~np.isin(units, units[tested])
        if min(samples.take(training).units_by_class) >= FEWEST_UNITS - 1:
            splits.append((0, training, tested))
    is_tested = np.any([tested for _, _, tested in splits], axis=0)
    return splits if splits and 0 < samples.is_positive[is_tested].mean() < 1 else []


def _test(design: Design, split: Split, cancel: Event) -> tuple[Floats, Places, Places]:
    training, tested = map(design.samples.take, split[1:])
    learned = learn_if_able(design, training, cancel)
    if not (panel := learned.panel):  # With no panel, it can only guess the larger class.
        guess = (training.is_positive.mean() > 0.5 and design.settings.metric != "sens") - 0.5
        return np.full(len(tested.rows), guess), learned.candidates, np.arange(0)
    scores = panel.score(design.contrast.matrix, tested.rows, tested.columns)
    return scores, learned.candidates, panel.members


def cross_validate(
    design: Design,
    splits: list[Split],
    cancel: Event,
    step: Callable[[], None],
    name: str = "folds",
) -> Nested:
    scores, chosen = np.full((splits[-1][0] + 1, len(design.samples.rows)), np.nan), []
    results = spread(name, partial(_test, design), splits, runs_at_once(design), cancel)
    for (repeat, _, tested), (found, candidates, members) in zip(splits, results, strict=True):
        scores[repeat, tested] = found
        chosen.append(Chosen(candidates, members))
        step()
    return Nested(design, splits, chosen, scores)
