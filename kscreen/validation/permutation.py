"""The permutation test: ranking and screen again, on shuffled labels."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Event
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Places
from kscreen.engine.running.venue import spread
from kscreen.engine.spaces import Exhaustive
from kscreen.engine.subsets import expand
from kscreen.engine.tally import STEP_SCORES
from kscreen.errors import SettingsError
from kscreen.preprocess.prepared import Prepared
from kscreen.screening.candidates import prepare, values_of
from kscreen.screening.columns import Column
from kscreen.screening.design import Design, Samples
from kscreen.screening.trial import Trial, folds_for
from kscreen.settings import FEWEST_SHUFFLES, Settings
from kscreen.stats.intervals import LEVEL
from kscreen.stats.metrics import metric_named
from kscreen.validation.procedure import Run, runs_at_once
from kscreen.validation.shuffling import Shuffler

TOP_FEATURES = 10
_UNEQUAL = 2 / 3
_DECIMALS, _OBSERVED = 10, -1


class Outcome(NamedTuple):
    """What one labelling gives."""

    statistics: tuple[float, ...]  # the best score, and the mean among the top features
    best_score: float
    steps: Places  # of STEP_SCORES, where some panels passed
    counts: Places
    winner: Places


_NOTHING = Outcome((-np.inf, -np.inf), np.nan, np.arange(0), np.arange(0), np.arange(0))


@dataclass(frozen=True, eq=False)
class Permutations:
    observed: Outcome
    shuffled: list[Outcome]

    @property
    def p_value(self) -> float:
        """Take the smaller p of the two statistics, and count the labellings with one as small."""
        statistics = np.array([outcome.statistics for outcome in (self.observed, *self.shuffled)])
        n_as_high = [
            len(column) - np.searchsorted(np.sort(column), column) for column in statistics.T
        ]
        fewest = np.min(n_as_high, axis=0)
        return float((fewest <= fewest[0]).mean())

    def is_settled(self, n_planned: int) -> bool:
        """Whether no further shuffles could bring p down to the level."""
        if len(self.shuffled) < FEWEST_SHUFFLES:
            return False
        statistics = np.array([outcome.statistics for outcome in self.shuffled])
        n_as_high = (statistics >= self.observed.statistics).sum(axis=0).min()
        return bool((1 + n_as_high) / (1 + n_planned) > LEVEL)

    @property
    def noise_counts(self) -> pd.DataFrame:
        steps = np.unique(
            np.concatenate([outcome.steps for outcome in (self.observed, *self.shuffled)])
        )
        at_or_above = [
            np.append(np.cumsum(outcome.counts[::-1])[::-1], 0)[
                np.searchsorted(outcome.steps, steps)
            ]
            for outcome in self.shuffled
        ]
        band = np.percentile(at_or_above, [5, 50, 95], axis=0).T
        return pd.DataFrame(
            band, pd.Index(STEP_SCORES[steps], name="Cutoff"), ["low", "median", "high"]
        )


def with_covariates(design: Design, prepared: Prepared) -> Design:
    """Make a sample column of each forced member, so that a shuffle can move it with the label."""
    if not len(design.forced):
        return design
    samples = design.samples._replace(columns=values_of(design.forced, design.samples, prepared))
    columns = tuple(map(Column, design.names_of(design.forced)))
    return replace(design, samples=samples, columns=columns, forced=~np.arange(len(columns)))


def outcome_of(design: Design, samples: Samples, prepared: Prepared, cancel: Event) -> Outcome:
    try:
        run = Run.of(design, samples, prepared, cancel, counts=True)
    except SettingsError:
        # The fold change left too few features. To count that as a loss would reward any true
        # labels that merely get past the filter.
        run = Run.of(design.changed(min_fold_change=1), samples, prepared, cancel, counts=True)
    # Shuffling subjects of unequal size changes the classes' sizes, and so what a guess scores.
    guess, best = run.trial.score_by_guessing, run.best.best_score
    if is_tested_by_auc(design):
        scores = _top_scores(_by_auc(design, samples, run))
        statistics = np.array([scores.max(), scores.mean()])
    else:
        statistics = (np.array([best, _top_scores(run.trial).mean()]) - guess) / (1 - guess or 1)
    steps = np.flatnonzero(run.best.by_score)
    return Outcome(
        tuple(statistics.round(_DECIMALS)), best, steps, run.best.by_score[steps], run.winner
    )


def is_tested_by_auc(design: Design) -> bool:
    """Where one class is rare, good and useless panels alike call nearly everyone the other."""
    share = design.samples.is_positive.mean()
    return bool(metric_named(design.settings.metric).formula and max(share, 1 - share) > _UNEQUAL)


def _by_auc(design: Design, samples: Samples, run: Run) -> Trial:
    if design.settings.folds != "loo":
        return replace(run.trial, settings=replace(run.trial.settings, metric="auc"))
    settings, chosen = replace(design.settings, metric="auc", folds=Settings.folds), run.candidates
    folds = folds_for(samples, settings)
    return Trial.of(settings, chosen.rules, chosen.values, samples.is_positive, folds, False)


def _top_scores(trial: Trial) -> Floats:
    top, scores = trial.of_first(trial.rules.n_forced + TOP_FEATURES), list[Floats]()
    for size in trial.settings.sizes:
        if top.rules.count(size):
            space = Exhaustive(top.rules, size)
            scores.append(
                top.scorer(size).measure(expand(space.runs(range(space.n_numbers))), np.inf)[:, 0]
            )
    return np.concatenate(scores) if scores else np.array([-np.inf])


class _Shuffling:
    """Preprocessing sees no label, so the shuffles share it. Each machine makes its own."""

    def __init__(
        self, design: Design, shuffler: Shuffler, prepared: Prepared | None = None
    ) -> None:
        self._design, self._shuffler = design, shuffler
        self._prepared = prepared or prepare(design, design.samples)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shuffling, (self._design, self._shuffler)

    def __call__(self, number: int, cancel: Event) -> Outcome:
        design = self._design
        if number == _OBSERVED:
            return outcome_of(design, design.samples, self._prepared, cancel)
        samples = self._shuffler.shuffled(np.random.default_rng([design.settings.seed, 8, number]))
        try:
            return outcome_of(design, samples, self._prepared, cancel)
        except SettingsError:  # The best-ranked features may all be of one group.
            return _NOTHING


def permute(
    design: Design,
    prepared: Prepared,
    shuffler: Shuffler,
    cancel: Event,
    step: Callable[[], None],
    name: str = "shuffles",
) -> Permutations:
    name += " by AUC" if is_tested_by_auc(design) else ""  # A checkpoint must not mix the two.
    n_planned, job = design.settings.shuffles, _Shuffling(design, shuffler, prepared)
    results = spread(name, job, range(_OBSERVED, n_planned), runs_at_once(design), cancel)
    outcomes = (Outcome(tuple(two), float(best), *rest) for two, best, *rest in results)
    with closing(results):
        found = Permutations(next(outcomes), [])
        for outcome in outcomes:
            found.shuffled.append(outcome)
            step()
            if found.is_settled(n_planned):
                break
    return found
