"""From a screen's design to its verdict."""

from collections import Counter
from dataclasses import replace
from math import log
from threading import Event

import numpy as np
import pandas as pd

from kscreen.common.progress import Progress, Ticker
from kscreen.data.dataset import Dataset
from kscreen.data.labels import CIRCULAR, are_clusters
from kscreen.screening.candidates import prepare
from kscreen.screening.design import Design
from kscreen.screening.verdict import NO_EVIDENCE, OF_CLUSTERS, SIGNAL, TOO_FEW, UNTESTABLE, Verdict
from kscreen.stats.intervals import LEVEL
from kscreen.stats.metrics import metric_named
from kscreen.validation import wording
from kscreen.validation.confounding import confounders_among
from kscreen.validation.nested import (
    FEWEST_UNITS,
    Nested,
    batch_splits,
    cross_validate,
    outer_splits,
)
from kscreen.validation.permutation import permute, with_covariates
from kscreen.validation.shuffling import Shuffler

_ENOUGH_UNITS = 10  # of a class; with fewer, a large p says little
_FEWEST_ARRANGEMENTS = 100


def has_list(design: Design) -> bool:
    return bool(design.settings.candidates) or bool((design.forced >= 0).any())


def obstacle(design: Design) -> Verdict | None:
    """Return the verdict, if it is clear without any work."""
    if are_clusters(design.contrast.classes):
        return Verdict(OF_CLUSTERS, CIRCULAR)
    if has_list(design) and not design.settings.prior_list:
        return Verdict(UNTESTABLE, wording.about_the_list(design.settings.prior_list))
    if (fewest := min(design.samples.units_by_class)) < FEWEST_UNITS:
        return Verdict(TOO_FEW, wording.too_few_to_test(design, fewest))
    return None


def n_runs(design: Design) -> tuple[int, int]:
    """Return how many outer folds the verdict takes, and at most how many shuffles."""
    if obstacle(design):
        return 0, 0
    return len(outer_splits(design)) + len(batch_splits(design)), design.settings.shuffles + 1


def judge(data: Dataset, design: Design, progress: Progress | None, cancel: Event) -> Verdict:
    samples, settings = design.samples, design.settings
    columns = confounders_among(data.samples.take(samples.rows), samples.is_positive)
    columns = columns.drop([settings.groups, settings.batch, *settings.include], errors="ignore")
    subjects = (
        None if settings.groups else next(iter(columns.index[columns["repeated_subjects"]]), None)
    )
    verdict = replace(obstacle(design) or _tested(design, progress, cancel), likely_groups=subjects)
    return replace(verdict, warnings=wording.warnings(verdict, design, columns))


def _tested(design: Design, progress: Progress | None, cancel: Event) -> Verdict:
    samples, settings = design.samples, design.settings
    prepared = prepare(design, samples)
    shuffled = with_covariates(design, prepared)
    shuffler = Shuffler(shuffled.samples, np.isnan(samples.columns))
    if shuffler.log_arrangements < log(_FEWEST_ARRANGEMENTS):
        return Verdict(TOO_FEW, wording.cannot_shuffle(settings))
    ticker = Ticker(sum(n_runs(design)), progress)
    permutations = permute(shuffled, prepared, shuffler, cancel, ticker.step)
    del prepared
    ticker.total -= settings.shuffles + 1 - ticker.done
    nested = cross_validate(design, outer_splits(design), cancel, ticker.step)
    splits = batch_splits(design)
    by_batch = cross_validate(design, splits, cancel, ticker.step, "batches") if splits else None
    score, low, high = nested.measure()
    is_large = min(samples.units_by_class) >= _ENOUGH_UNITS
    # A threshold from training may miss its specificity, and a guess that missed it would gain too.
    specificity, n_positive = nested.specificity, int(samples.is_positive.sum())
    verdict = Verdict(
        SIGNAL if permutations.p_value <= LEVEL else NO_EVIDENCE if is_large else TOO_FEW,
        "",
        winner=tuple(shuffled.names_of(permutations.observed.winner)),
        p_value=permutations.p_value,
        n_shuffles=len(permutations.shuffled),
        nested_score=score,
        interval=(low, high),
        score_by_guessing=metric_named(settings.metric).guess(
            n_positive, len(samples.rows) - n_positive, specificity
        ),
        across_batches=by_batch.measure().estimate if by_batch else np.nan,
        shuffled_best=tuple(outcome.best_score for outcome in permutations.shuffled),
        noise_counts=permutations.noise_counts,
        stability=_stability(nested),
        nested_scores=pd.DataFrame(nested.scores.T, design.contrast.samples),
    )
    details = tuple(wording.details(verdict, nested, by_batch))
    return replace(verdict, sentence=wording.sentence(verdict, nested), details=details)


def _stability(nested: Nested) -> pd.DataFrame:
    chosen = Counter(member for each in nested.chosen for member in each.members.tolist())
    members, counts = np.unique(
        np.concatenate([each.candidates for each in nested.chosen]), return_counts=True
    )
    shares = {"candidate": counts, "winner": [chosen[member] for member in members.tolist()]}
    names = pd.Index(nested.design.names_of(members), name="Feature")
    table = pd.DataFrame(shares, names) / len(nested.chosen)
    return table.sort_values(["winner", "candidate"], ascending=False, kind="stable")
