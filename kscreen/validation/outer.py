"""The one outer cross-validation: a method is fitted anew, with every step, in each fold."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from threading import Event
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.common.words import counted
from kscreen.data.samples import Samples
from kscreen.engine.execution.context import current, spread
from kscreen.errors import KscreenError
from kscreen.outcomes.folds import FEWEST_UNITS, assign_folds
from kscreen.outcomes.intervals import Range
from kscreen.outcomes.performance import Performance
from kscreen.screening.design import Design
from kscreen.screening.procedure import learn, runs_at_once

OUTER_FOLDS = 10
# Of an independent test sample. The folds share their training samples, and the winner's own worth
# varies with the luck of its choice; at full weight, intervals covered 84% where markers were weak.
_WORTH = 0.5
_NONE = np.arange(0)

Split = tuple[int, Mask, Mask]  # the repeat; the training samples; the tested ones


class Tested(NamedTuple):
    scores: Floats  # above zero means positive
    members: Places  # those that the model uses
    candidates: Places = _NONE  # those that a search chose them from
    model: Any = None


class Method(ABC):
    """A way to learn from training samples alone."""

    selects = True  # whether the choice of features is a step of its own, which CV1 can take first

    @abstractmethod
    def test(self, design: Design, training: Samples, tested: Samples) -> Tested: ...

    @abstractmethod
    def lots_at_once(self, design: Design) -> int | None: ...

    def lots(self, splits: list[Split]) -> list[list[Split]]:
        """Return the splits in the lots that are tested together."""
        return [[split] for split in splits]

    def test_lot(self, design: Design, splits: list[Split]) -> Iterator[Tested]:
        for _, training, tested in splits:
            yield self.test(design, design.samples.take(training), design.samples.take(tested))


class PanelScreen(Method):
    """The screen's procedure. Where it finds no panel, it guesses."""

    def test(self, design: Design, training: Samples, tested: Samples) -> Tested:
        try:
            candidates, panel = learn(design, training)
        except KscreenError:
            guess = training.outcome.baseline(design.settings.measure)
            return Tested(np.full(len(tested), guess), _NONE)
        scores = panel.score(tested.matrix, tested.rows, tested.columns)
        return Tested(scores, panel.members, candidates.members)

    def lots_at_once(self, design: Design) -> int | None:
        return runs_at_once(design)


@dataclass(frozen=True, eq=False)
class CrossValidation:
    design: Design
    splits: list[Split]
    scores: Floats  # repeats x samples; NaN where a sample was not tested
    members: list[Places]  # for each split
    candidates: list[Places]
    seconds: float  # NaN if a part was done in an earlier run

    @property
    def performance(self) -> Performance:
        """Its intervals count subjects, whatever the repeats."""
        samples = self.design.samples
        test_sets = [(repeat, tested) for repeat, _, tested in self.splits]
        return samples.outcome.performance(self.scores, test_sets, samples.units, _WORTH)

    @property
    def score(self) -> Range:
        return self.design.settings.measure.estimate(self.performance)

    @property
    def about_guesses(self) -> list[str]:
        if not (count := sum(not len(members) for members in self.members)):
            return []
        return [f"{counted(count, 'outer fold')} gave no panel, and counted as guessing."]


def cross_validate(
    method: Method,
    design: Design,
    splits: list[Split],
    cancel: Event,
    step: Callable[[], None] = lambda: None,
    name: str = "folds",
) -> CrossValidation:
    """`step` is called after each split. A checkpoint holds the results under `name`."""
    started, lots, kept = perf_counter(), method.lots(splits), current.get().checkpoint
    if kept and f"{name}/0" in kept.names:
        started = np.nan
    scores = np.full((splits[-1][0] + 1, len(design.samples)), np.nan)
    members, candidates = [], []
    parts = spread(name, partial(_test, method, design), lots, method.lots_at_once(design), cancel)
    for lot, arrays in zip(lots, parts, strict=True):
        width = len(arrays) // len(lot)
        for at, (repeat, _, tested) in enumerate(lot):
            scores[repeat, tested], *chosen = arrays[at * width : (at + 1) * width]
            candidates.append(chosen[0])  # A stored comparison may hold only the members.
            members.append(chosen[-1])
            step()
    return CrossValidation(design, splits, scores, members, candidates, perf_counter() - started)


def _test(method: Method, design: Design, lot: list[Split]) -> list[Any]:
    found = method.test_lot(design, lot)
    return [array for each in found for array in (each.scores, each.candidates, each.members)]


def outer_splits(design: Design, n_folds: int = OUTER_FOLDS) -> list[Split]:
    samples, settings = design.samples, design.settings
    folds = assign_folds(
        samples.outcome, n_folds, settings.outer_repeats, settings.seed, samples.subjects, stream=7
    )
    return [
        (repeat, row != fold, row == fold)
        for repeat, row in enumerate(folds)
        for fold in range(row.max() + 1)
    ]


def batch_splits(design: Design) -> list[Split]:
    """Leave out each batch, and with it any other sample of its subjects."""
    samples, units, splits = design.samples, design.samples.units, []
    for batch in () if samples.batches is None else np.unique(samples.batches):
        tested = samples.batches == batch
        training = ~np.isin(units, units[tested])
        if samples.take(training).fewest_units >= FEWEST_UNITS - 1:
            splits.append((0, training, tested))
    is_tested = np.any([tested for _, _, tested in splits], axis=0)
    return splits if splits and np.ptp(samples.outcome.strata[is_tested]) else []
