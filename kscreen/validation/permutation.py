"""The permutation test: ranking and screen again, on shuffled labels."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from threading import Event
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Places
from kscreen.data.samples import Samples
from kscreen.engine.execution.context import spread
from kscreen.engine.spaces import Exhaustive
from kscreen.engine.subsets import expand
from kscreen.engine.tally import STEP_SCORES, Tally
from kscreen.errors import SettingsError
from kscreen.outcomes.intervals import LEVEL
from kscreen.outcomes.metrics import AUC
from kscreen.preprocess.prepared import Prepared
from kscreen.screening.candidates import Candidates
from kscreen.screening.columns import Column
from kscreen.screening.design import Design
from kscreen.screening.procedure import folds_for, prepare, rank, runs_at_once, search, values_of
from kscreen.settings import FEWEST_SHUFFLES, Settings
from kscreen.validation.shuffling import Shuffler

TOP_FEATURES = 10
_UNEQUAL = 2 / 3
_DECIMALS = 10


class Labelling(NamedTuple):
    """What one labelling gives."""

    statistics: tuple[float, ...]  # the best score, and the mean among the top features
    best_score: float
    steps: Places  # of STEP_SCORES, where some panels passed
    counts: Places


_NOTHING = Labelling((-np.inf, -np.inf), np.nan, np.arange(0), np.arange(0))


@dataclass(frozen=True, eq=False)
class Permutations:
    observed: Labelling
    shuffled: list[Labelling]

    @property
    def p_value(self) -> float:
        """Take the smaller p of the two statistics, and count the labellings with one as small."""
        statistics = np.array([each.statistics for each in (self.observed, *self.shuffled)])
        n_as_high = [
            len(column) - np.searchsorted(np.sort(column), column) for column in statistics.T
        ]
        fewest = np.min(n_as_high, axis=0)
        return float((fewest <= fewest[0]).mean())

    def is_settled(self, n_planned: int) -> bool:
        """Whether no further shuffles could bring p down to the level."""
        if len(self.shuffled) < FEWEST_SHUFFLES:
            return False
        statistics = np.array([each.statistics for each in self.shuffled])
        n_as_high = (statistics >= self.observed.statistics).sum(axis=0).min()
        return bool((1 + n_as_high) / (1 + n_planned) > LEVEL)

    @property
    def noise_counts(self) -> pd.DataFrame:
        steps = np.unique(np.concatenate([each.steps for each in (self.observed, *self.shuffled)]))
        at_or_above = [
            np.append(np.cumsum(each.counts[::-1])[::-1], 0)[np.searchsorted(each.steps, steps)]
            for each in self.shuffled
        ]
        band = np.percentile(at_or_above, [5, 50, 95], axis=0).T
        return pd.DataFrame(
            band, pd.Index(STEP_SCORES[steps], name="Cutoff"), ["low", "median", "high"]
        )


def with_covariates(design: Design, prepared: Prepared) -> Design:
    """Make a sample column of each forced member, so that a shuffle can move it with the label."""
    if not len(design.forced):
        return design
    samples = replace(design.samples, columns=values_of(design.forced, design.samples, prepared))
    columns = tuple(map(Column, design.names_of(design.forced)))
    return replace(design, samples=samples, columns=columns, forced=~np.arange(len(columns)))


def labelling_of(
    design: Design, samples: Samples, candidates: Candidates, found: Tally
) -> Labelling:
    # Shuffling subjects of unequal size changes the classes' sizes, and so what a guess scores.
    guess, best = candidates.score_by_guessing, found.best_score
    if is_tested_by_auc(design):
        scores = _top_scores(_by_auc(samples, candidates))
        statistics = np.array([scores.max(), scores.mean()])
    else:
        statistics = (np.array([best, _top_scores(candidates).mean()]) - guess) / (1 - guess or 1)
    steps = np.flatnonzero(found.by_score)
    return Labelling(tuple(statistics.round(_DECIMALS)), best, steps, found.by_score[steps])


def is_tested_by_auc(design: Design) -> bool:
    """Where one class is rare, good and useless panels alike call nearly everyone the other."""
    is_unequal = design.samples.outcome.largest_share > _UNEQUAL
    return is_unequal and design.settings.measure.formula is not None


def _by_auc(samples: Samples, own: Candidates) -> Candidates:
    settings = replace(own.settings, metric=AUC.name)
    if settings.folds != "loo":
        return replace(own, settings=settings)
    settings = replace(settings, folds=Settings.folds)
    folds = folds_for(samples, settings)
    return Candidates.of(settings, own.members, own.values, own.rules, own.outcome, folds)


def _top_scores(candidates: Candidates) -> Floats:
    top, scores = candidates.best_ranked(TOP_FEATURES), list[Floats]()
    for size in filter(top.rules.count, top.settings.sizes):
        space = Exhaustive(top.rules, size)
        panels = expand(space.runs(range(space.n_numbers)))
        scores.append(top.scorer(size, has_details=False).measure(panels, np.inf)[:, 0])
    return np.concatenate(scores) if scores else np.array([-np.inf])


class _Shuffling:
    """Preprocessing sees no label, so the shuffles share it. Each machine makes its own."""

    def __init__(
        self, design: Design, shuffler: Shuffler, prepared: Prepared | None = None
    ) -> None:
        self._design, self._shuffler = design, shuffler
        self._unfiltered = design.changed(min_fold_change=1)
        self._prepared = prepared or prepare(design, design.samples)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shuffling, (self._design, self._shuffler)

    def __call__(self, number: int) -> Labelling:
        design = self._design
        samples = self._shuffler.shuffled(np.random.default_rng([design.settings.seed, 8, number]))
        # A fold change may leave too few features. To count that as a loss would reward any true
        # labels that merely get past the filter.
        for attempt in (design, self._unfiltered):
            with suppress(SettingsError):
                candidates = rank(attempt, samples, self._prepared)
                return labelling_of(design, samples, candidates, search(candidates, counts=True))
        return _NOTHING  # The best-ranked features are all of one group.


def permute(
    design: Design,
    prepared: Prepared,
    shuffler: Shuffler,
    observed: Labelling,
    cancel: Event,
    step: Callable[[], None],
    name: str = "shuffles",
) -> Permutations:
    name += " by AUC" if is_tested_by_auc(design) else ""  # A checkpoint must not mix the two.
    n_planned, job = design.settings.shuffles, _Shuffling(design, shuffler, prepared)
    found = Permutations(observed, [])
    with closing(
        spread(name, job, range(n_planned), runs_at_once(design), cancel, first=1)
    ) as parts:
        for statistics, best, steps, counts, *_ in parts:
            found.shuffled.append(Labelling(tuple(statistics), float(best), steps, counts))
            step()
            if found.is_settled(n_planned):
                break
    return found
