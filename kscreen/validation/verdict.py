"""From a screen's design to its verdict."""

from collections import Counter
from dataclasses import replace
from math import log
from threading import Event

import numpy as np
import pandas as pd

from kscreen.common.progress import Progress, Ticker, heeding
from kscreen.data.dataset import Dataset
from kscreen.data.labels import CIRCULAR, are_clusters
from kscreen.errors import InputError, SettingsError
from kscreen.outcomes.folds import FEWEST_UNITS
from kscreen.outcomes.intervals import LEVEL
from kscreen.outcomes.verdict import (
    CONFOUNDED,
    NO_EVIDENCE,
    OF_CLUSTERS,
    SIGNAL,
    TOO_FEW,
    UNTESTABLE,
    Verdict,
)
from kscreen.preprocess.prepared import Prepared
from kscreen.sampling.confounding import confounders_among
from kscreen.sampling.quality import flags_of, grave_faults
from kscreen.sampling.titles import subject_columns
from kscreen.screening.design import Design
from kscreen.screening.procedure import prepare, rank, search, winner_of
from kscreen.screening.result import Result
from kscreen.settings import AUTO
from kscreen.validation import wording
from kscreen.validation.levelling import levelled
from kscreen.validation.nuisances import Nuisances, nuisances_of
from kscreen.validation.outer import (
    CrossValidation,
    PanelScreen,
    batch_splits,
    cross_validate,
    outer_splits,
)
from kscreen.validation.permutation import labelling_of, permute, with_covariates
from kscreen.validation.shuffling import Shuffler

_ENOUGH_UNITS = 10  # of a class; with fewer, a large p says little
_FEWEST_ARRANGEMENTS = 100


def has_list(design: Design) -> bool:
    return bool(design.settings.candidates) or bool((design.forced >= 0).any())


def obstacle(design: Design) -> Verdict | None:
    """Return the verdict, if it is clear without any work."""
    if are_clusters(design.samples.outcome.names):
        return Verdict(OF_CLUSTERS, CIRCULAR)
    if has_list(design) and not design.settings.prior_list:
        return Verdict(UNTESTABLE, wording.about_the_list(design.settings.prior_list))
    if (fewest := design.samples.fewest_units) < FEWEST_UNITS:
        return Verdict(TOO_FEW, wording.too_few_to_test(design, fewest))
    return None


def n_runs(design: Design, has_nuisances: bool) -> tuple[int, int]:
    """Return how many outer folds the verdict takes, and at most how many shuffles."""
    n_shuffles = design.settings.shuffles * (2 if has_nuisances else 1)
    return len(outer_splits(design)) + len(batch_splits(design)), n_shuffles


def suspect_columns(data: Dataset, design: Design) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the sample columns, and the tests of those that no setting allows for."""
    settings, table = design.settings, data.samples.take(design.samples.rows)
    grouped = subject_columns(data.samples) if settings.groups == AUTO else [settings.groups]
    columns = confounders_among(table, design.samples.outcome.is_positive)
    return table, columns.drop([*grouped, settings.batch, *settings.include], errors="ignore")


def judge(
    result: Result, design: Design, prepared: Prepared, progress: Progress | None, cancel: Event
) -> Verdict:
    """`design` and `prepared` are those of the result's screen."""
    data = result.data
    table, columns = suspect_columns(data, design)
    repeated = columns.index[columns["repeated_subjects"]]
    subjects = None if design.settings.groups else next(iter(repeated), None)
    with heeding(cancel.is_set):
        verdict = obstacle(design) or _tested(
            result, design, prepared, table, columns, Ticker(0, progress), cancel
        )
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
    result: Result,
    design: Design,
    prepared: Prepared,
    table: pd.DataFrame,
    columns: pd.DataFrame,
    ticker: Ticker,
    cancel: Event,
) -> Verdict:
    samples, settings = design.samples, design.settings
    shuffled = with_covariates(design, prepared)
    shuffler = Shuffler(shuffled.samples, np.isnan(samples.columns))
    if shuffler.log_arrangements < log(_FEWEST_ARRANGEMENTS):
        return Verdict(TOO_FEW, wording.cannot_shuffle(settings))
    nuisances = nuisances_of(design, prepared, table, columns)
    n_folds, n_shuffles = n_runs(design, bool(nuisances))
    ticker.total = n_folds + n_shuffles
    observed = labelling_of(design, samples, result.ranked, result.tally)
    permutations = permute(shuffled, prepared, shuffler, observed, cancel, ticker.step)
    p_value, rival = permutations.p_value, tuple[str, ...]()
    is_large = samples.fewest_units >= _ENOUGH_UNITS
    kind = SIGNAL if p_value <= LEVEL else NO_EVIDENCE if is_large else TOO_FEW
    winner = _winner(result)
    if kind == SIGNAL and nuisances:
        p_beyond, rival = _beyond(design, shuffled, prepared, nuisances, winner, cancel, ticker)
        p_value, kind = max(p_value, p_beyond), SIGNAL if p_beyond <= LEVEL else CONFOUNDED
    prepared.release()
    ticker.total = ticker.done + n_folds
    nested = cross_validate(PanelScreen(), design, outer_splits(design), cancel, ticker.step)
    splits = batch_splits(design)
    by_batch = None
    if splits:
        by_batch = cross_validate(PanelScreen(), design, splits, cancel, ticker.step, "batches")
    score, low, high = nested.score
    # A threshold from training may miss its specificity, and a guess that missed it would gain too.
    guess = result.metric.by_chance(
        samples.outcome.largest_share, nested.performance.specificity.estimate
    )
    verdict = Verdict(
        kind,
        "",
        winner=winner,
        p_value=p_value,
        n_shuffles=len(permutations.shuffled),
        confounders=nuisances.names or (nuisances.suspects if kind == CONFOUNDED else ()),
        nested_score=score,
        interval=(low, high),
        score_by_guessing=guess,
        across_batches=by_batch.score.estimate if by_batch else np.nan,
        shuffled_best=tuple(each.best_score for each in permutations.shuffled),
        noise_counts=permutations.noise_counts,
        stability=_stability(nested),
        nested_scores=pd.DataFrame(nested.scores.T, design.samples.names),
    )
    return replace(
        verdict,
        sentence=wording.sentence(verdict, nested),
        warnings=tuple(wording.about_the_estimate(verdict, nested, rival)),
        details=tuple(wording.details(verdict, nested, by_batch, permutations.p_value)),
    )


def _winner(result: Result) -> tuple[str, ...]:
    """A table lists only the panels that reach the cutoff, so an empty one takes a search."""
    if not len(result.scores):
        result = replace(result, tally=search(result.ranked))
    return tuple(result.panel(0))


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
        shuffled = replace(shuffled, samples=replace(shuffled.samples, batches=nuisances.batches))
    gaps = np.isnan(design.samples.columns)
    if Shuffler(shuffled.samples, gaps).log_arrangements < log(_FEWEST_ARRANGEMENTS):
        return 1.0, ()
    try:
        if nuisances.needs_levelling:
            shuffled = levelled(shuffled, prepared.kept)
            prepared = prepare(shuffled, shuffled.samples)
        candidates = rank(shuffled, shuffled.samples, prepared)
    except (InputError, SettingsError):  # Too few features differ in anything else.
        return 1.0, ()
    shuffler, tally = Shuffler(shuffled.samples, gaps), search(candidates, counts=True)
    observed, best = labelling_of(shuffled, shuffled.samples, candidates, tally), candidates.members
    found = permute(shuffled, prepared, shuffler, observed, cancel, ticker.step, "shuffles beyond")
    is_lost = not set(winner) & set(shuffled.names_of(best[best >= 0]))
    return found.p_value, tuple(shuffled.names_of(winner_of(candidates, tally))) if is_lost else ()


def _stability(nested: CrossValidation) -> pd.DataFrame:
    chosen = Counter(member for each in nested.members for member in each.tolist())
    members, counts = np.unique(np.concatenate(nested.candidates), return_counts=True)
    shares = {"candidate": counts, "winner": [chosen[member] for member in members.tolist()]}
    names = pd.Index(nested.design.names_of(members), name="Feature")
    table = pd.DataFrame(shares, names) / len(nested.splits)
    return table.sort_values(["winner", "candidate"], ascending=False, kind="stable")
