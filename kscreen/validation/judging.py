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
from kscreen.errors import InputError, SettingsError
from kscreen.preprocess.prepared import Prepared
from kscreen.sampling.confounding import confounders_among
from kscreen.sampling.quality import flags_of, grave_faults
from kscreen.sampling.titles import subject_columns
from kscreen.screening.candidates import choose_candidates, prepare
from kscreen.screening.design import Design
from kscreen.screening.verdict import (
    CONFOUNDED,
    NO_EVIDENCE,
    OF_CLUSTERS,
    SIGNAL,
    TOO_FEW,
    UNTESTABLE,
    Verdict,
)
from kscreen.settings import AUTO
from kscreen.stats.folds import FEWEST_UNITS
from kscreen.stats.intervals import LEVEL
from kscreen.stats.metrics import metric_named
from kscreen.validation import wording
from kscreen.validation.levelling import levelled
from kscreen.validation.nested import (
    Nested,
    batch_splits,
    cross_validate,
    outer_splits,
)
from kscreen.validation.nuisances import Nuisances, nuisances_of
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


def n_runs(design: Design, nuisances: Nuisances) -> tuple[int, int]:
    """Return how many outer folds the verdict takes, and at most how many shuffles."""
    n_shuffles = (design.settings.shuffles + 1) * (2 if nuisances else 1)
    return len(outer_splits(design)) + len(batch_splits(design)), n_shuffles


def suspect_columns(data: Dataset, design: Design) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the sample columns, and the tests of those that no setting allows for."""
    settings, table = design.settings, data.samples.take(design.samples.rows)
    grouped = subject_columns(data.samples) if settings.groups == AUTO else [settings.groups]
    columns = confounders_among(table, design.samples.is_positive)
    return table, columns.drop([*grouped, settings.batch, *settings.include], errors="ignore")


def judge(data: Dataset, design: Design, progress: Progress | None, cancel: Event) -> Verdict:
    table, columns = suspect_columns(data, design)
    repeated = columns.index[columns["repeated_subjects"]]
    subjects = None if design.settings.groups else next(iter(repeated), None)
    verdict = obstacle(design) or _tested(design, table, columns, progress, cancel)
    verdict = replace(verdict, likely_groups=subjects)
    columns = columns.drop(list(verdict.confounders), errors="ignore")
    warnings = (*verdict.warnings, *wording.warnings(verdict, design, columns))
    flags = flags_of(data, design.samples.rows)["flag"]
    if grave_faults(flags):
        return replace(verdict, warnings=(*warnings, *wording.about_flags(flags)))
    return replace(
        verdict, warnings=warnings, details=(*verdict.details, *wording.about_flags(flags))
    )


def _tested(
    design: Design,
    table: pd.DataFrame,
    columns: pd.DataFrame,
    progress: Progress | None,
    cancel: Event,
) -> Verdict:
    samples, settings = design.samples, design.settings
    prepared = prepare(design, samples)
    shuffled = with_covariates(design, prepared)
    shuffler = Shuffler(shuffled.samples, np.isnan(samples.columns))
    if shuffler.log_arrangements < log(_FEWEST_ARRANGEMENTS):
        return Verdict(TOO_FEW, wording.cannot_shuffle(settings))
    nuisances = nuisances_of(design, prepared, table, columns)
    n_folds, n_shuffles = n_runs(design, nuisances)
    ticker = Ticker(n_folds + n_shuffles, progress)
    permutations = permute(shuffled, prepared, shuffler, cancel, ticker.step)
    p_value, rival = permutations.p_value, tuple[str, ...]()
    is_large = min(samples.units_by_class) >= _ENOUGH_UNITS
    kind = SIGNAL if p_value <= LEVEL else NO_EVIDENCE if is_large else TOO_FEW
    winner = tuple(shuffled.names_of(permutations.observed.winner))
    if kind == SIGNAL and nuisances:
        p_beyond, rival = _beyond(design, shuffled, prepared, nuisances, winner, cancel, ticker)
        p_value, kind = max(p_value, p_beyond), SIGNAL if p_beyond <= LEVEL else CONFOUNDED
    del prepared
    ticker.total = ticker.done + n_folds
    nested = cross_validate(design, outer_splits(design), cancel, ticker.step)
    splits = batch_splits(design)
    by_batch = cross_validate(design, splits, cancel, ticker.step, "batches") if splits else None
    score, low, high = nested.measure()
    # A threshold from training may miss its specificity, and a guess that missed it would gain too.
    specificity, n_positive = nested.specificity, int(samples.is_positive.sum())
    verdict = Verdict(
        kind,
        "",
        winner=winner,
        p_value=p_value,
        n_shuffles=len(permutations.shuffled),
        confounders=nuisances.names or (nuisances.suspects if kind == CONFOUNDED else ()),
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
    return replace(
        verdict,
        sentence=wording.sentence(verdict, nested),
        warnings=tuple(wording.about_the_estimate(verdict, nested, rival)),
        details=tuple(wording.details(verdict, nested, by_batch, permutations.p_value)),
    )


def _beyond(
    design: Design,
    shuffled: Design,
    prepared: Prepared,
    nuisances: Nuisances,
    winner: tuple[str, ...],
    cancel: Event,
    ticker: Ticker,
) -> tuple[float, tuple[str, ...]]:
    """Test again on levelled samples, and within batches.

    Also return the best panel there, if it shows that the winner rests on what was levelled.
    """
    if nuisances.batches is not None:
        shuffled = replace(shuffled, samples=shuffled.samples._replace(batches=nuisances.batches))
    gaps = np.isnan(design.samples.columns)
    if Shuffler(shuffled.samples, gaps).log_arrangements < log(_FEWEST_ARRANGEMENTS):
        return 1.0, ()
    try:
        if nuisances.needs_levelling:
            shuffled = levelled(shuffled, prepared.kept)
            prepared = prepare(shuffled, shuffled.samples)
        best = choose_candidates(shuffled, shuffled.samples, prepared).members
    except (InputError, SettingsError):  # Too few features differ in anything else.
        return 1.0, ()
    shuffler = Shuffler(shuffled.samples, gaps)
    found = permute(shuffled, prepared, shuffler, cancel, ticker.step, "shuffles beyond")
    is_lost = not set(winner) & set(shuffled.names_of(best[best >= 0]))
    return found.p_value, tuple(shuffled.names_of(found.observed.winner)) if is_lost else ()


def _stability(nested: Nested) -> pd.DataFrame:
    chosen = Counter(member for each in nested.chosen for member in each.members.tolist())
    members, counts = np.unique(
        np.concatenate([each.candidates for each in nested.chosen]), return_counts=True
    )
    shares = {"candidate": counts, "winner": [chosen[member] for member in members.tolist()]}
    names = pd.Index(nested.design.names_of(members), name="Feature")
    table = pd.DataFrame(shares, names) / len(nested.chosen)
    return table.sort_values(["winner", "candidate"], ascending=False, kind="stable")
