"""A panel's calls as risk groups. No sample is called by a model that saw it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kscreen.common.arrays import Places
from kscreen.common.checks import as_names
from kscreen.common.summary import Summarized
from kscreen.common.words import counted
from kscreen.data.dataset import Dataset
from kscreen.data.grouping import codes_of, named_column
from kscreen.errors import InputError, SettingsError
from kscreen.explore.survival import models
from kscreen.explore.survival.follow_up import follow_up
from kscreen.io.clinical import with_clinical
from kscreen.locking.cohort import as_cohort
from kscreen.locking.panel import Panel
from kscreen.locking.validate import refuse_training_samples
from kscreen.outcomes.intervals import LEVEL
from kscreen.sampling.subjects import subjects_of
from kscreen.screening.result import Result
from kscreen.settings import AUTO, Settings

SCORE = "Panel score, per SD"
_EVENTS_A_TERM = 10


@dataclass(frozen=True, eq=False, repr=False)
class Survival(Summarized):
    """Risk groups and Cox models.

    Attributes:
        samples: By sample: `time`, `event`, the panel's `score`, and its call as the `group`.
        curves: Kaplan-Meier estimates by group and time.
        log_rank_p: Of the log-rank test between the groups. Too small for out-of-fold calls.
        p_value: That or, for out-of-fold calls, the verdict's p if it is larger.
        hazard_ratios: Of the score and the covariates in one Cox model, with 95% limits.
            For out-of-fold calls, the score has neither limits nor p.
        marker_hazard_ratios: The same with the panel's members in place of the score. It is blank
            unless the samples are new.
        concordance: Harrell's C of the score alone. Under 0.5, a higher score means less risk.
        model_concordance: That of the model with covariates, on the samples that fitted it.
    """

    samples: pd.DataFrame
    curves: pd.DataFrame
    log_rank_p: float
    p_value: float
    hazard_ratios: pd.DataFrame
    marker_hazard_ratios: pd.DataFrame
    concordance: float
    model_concordance: float
    source_key: str
    time: str
    groups: tuple[str, str]  # the negative call, then the positive
    headline: str
    notes: tuple[str, ...]

    def _shown(self) -> pd.DataFrame:
        return self.hazard_ratios


class _Calls(NamedTuple):
    data: Dataset
    scores: pd.Series
    members: pd.DataFrame
    classes: tuple[str, str]
    groups: str | None
    notes: list[str]
    least_p: float = 0.0


def survival(
    source: Result | Panel,
    time: str,
    event: str,
    *,
    covariates: Any = (),
    cohort: Any = None,
    clinical: Any = None,
    event_value: object = None,
    groups: str | None = AUTO,
) -> Survival:
    """Relate a panel's calls to the time until an event.

    Args:
        source: A result of `analyze`, whose nested out-of-fold calls are used; or a locked panel.
        time: The sample column of times.
        event: The column that says whether the event was seen.
        covariates: Sample columns for the Cox model.
        cohort: New samples for a locked panel. By default, the screen's holdout.
        clinical: A table or file with more sample columns.
        event_value: The value that means an event, where that is not clear.
        groups: A sample column, such as the patient. By default, the screen's.

    Example:
        >>> from kscreen.examples import CLINICAL
        >>> result = ks.analyze(ks.example("ALL2"), "relapse", outer_repeats=1)
        >>> found = ks.survival(result, "rfs_days", "rfs_event", clinical=CLINICAL)
    """
    calls = _on_cohort(source, cohort) if isinstance(source, Panel) else _nested(source, cohort)
    is_new = isinstance(source, Panel)
    notes, (negative, positive) = calls.notes, calls.classes
    table = with_clinical(calls.data.samples, clinical, notes).loc[calls.scores.index]
    known = follow_up(table, time, event, event_value, notes).assign(score=calls.scores)
    known = _by_subject(known, calls, table, groups, notes)
    names = tuple(f"Called {name}" for name in (negative, positive))
    known["group"] = np.where(known["score"] > 0, names[1], names[0])
    wanted = as_names("covariates", covariates)
    if {time, event} & set(wanted):
        raise SettingsError("The time and the event cannot be covariates too.")
    terms = [models.terms_of(named_column(table, name)[known.index]) for name in wanted]
    members = calls.members.loc[known.index].drop(columns=list(wanted), errors="ignore")
    members.columns = pd.Index(
        [f"{name}, per SD" for name in calls.data.labels_of(members.columns)]
    )
    (ratios, whole), (by_marker, _) = (
        models.cox(known, pd.concat([own / own.std().replace(0, 1), *terms], axis=1))
        for own in (known["score"].to_frame(SCORE), members)
    )
    has_blanks = ratios.isna().any(axis=None) or (is_new and by_marker.isna().any(axis=None))
    if not is_new:
        ratios.loc[SCORE, ["low", "high", "p_value"]] = by_marker[:] = np.nan
    log_rank_p, alone = models.log_rank(known), models.concordance(known, known["score"].to_numpy())
    if terms and (n_gappy := int(pd.concat(terms, axis=1).isna().any(axis=1).sum())):
        notes.append(
            f"The Cox models leave out {counted(n_gappy, 'sample')} with a missing covariate."
        )
    if has_blanks:
        notes.append(
            "A blank has no estimate: the term is constant, repeats others, or has too few events."
        )
    if (n_events := int(known["event"].sum())) < _EVENTS_A_TERM * len(ratios):
        notes.append(f"{n_events} events are few for {counted(len(ratios), 'term')}.")
    p_value = float(np.maximum(log_rank_p, calls.least_p))
    curves = {name: models.kaplan_meier(own) for name, own in known.groupby("group")}
    return Survival(
        known.drop(columns="unit"),
        pd.concat(curves, names=["Group"]),
        log_rank_p,
        p_value,
        ratios,
        by_marker,
        alone,
        whole,
        key_of(source),
        time,
        (names[0], names[1]),
        _headline(known, names, p_value, alone),
        tuple(notes),
    )


def key_of(source: Result | Panel) -> str:
    if isinstance(source, Panel):
        return source.key
    whole = source.reduced_from or source
    return repr((whole.origin.hash, whole.description, whole.verdict))


def _headline(known: pd.DataFrame, groups: tuple[str, ...], p_value: float, alone: float) -> str:
    counts = f"{len(known):,} samples with {known['event'].sum():,} events"
    if np.isnan(p_value):
        return f"Of {counts}, too few are in one of the risk groups to compare the two."
    found = f"p = {p_value:.2g}; concordance {alone:.2f}; {counts}"
    if p_value > LEVEL:
        return f"The two risk groups are not shown to differ ({found})."
    worse = groups[models.excess_of_events(known, (known["group"] == groups[1]).to_numpy()) > 0]
    who = worse.removeprefix("Called ")
    return f"The two risk groups differ: those called {who} have their event sooner ({found})."


def _nested(result: Result, cohort: Any) -> _Calls:
    if not isinstance(result, Result) or cohort is not None:
        raise InputError("Give the result of analyze; or, for a cohort, a panel from lock.")
    verdict = result.verdict
    if not verdict or verdict.nested_scores.empty:
        reason = verdict.sentence if verdict and not verdict.winner else "Analyze with a verdict."
        raise SettingsError(f"Risk groups need the verdict's out-of-fold calls. {reason}")
    places = result.candidates.get_indexer(pd.Index(verdict.winner))
    members = pd.DataFrame(
        result.ranked.values[:, places], result.origin.samples, list(verdict.winner)
    )
    notes = [
        "Each sample was called by panels that were chosen and fitted without it. The folds share "
        "their training samples, so the usual tests are too easily passed: p is no smaller than "
        "the verdict's, and the score's hazard ratio has no interval. The markers have no hazard "
        "ratios, since these samples chose them. For both, lock the panel and use new samples."
    ]
    scores = verdict.nested_scores.median(axis=1)
    return _Calls(
        result.data,
        scores,
        members,
        (result.outcome.negative, result.outcome.positive),
        result.settings.groups,
        notes,
        np.nan_to_num(verdict.p_value, nan=1),
    )


def _on_cohort(panel: Panel, cohort: Any) -> _Calls:
    if cohort is None and panel.holdout is None:
        raise SettingsError("Give a cohort: this panel has no held-out samples.")
    data = as_cohort(panel.holdout if cohort is None else cohort, panel.members, has_classes=False)
    data = data.with_unlabelled()
    scores, inputs, notes = panel.score(data)
    names, is_called = data.samples.index, ~np.isnan(scores)
    notes += refuse_training_samples(panel, data, inputs[is_called])
    notes = [
        f"The locked panel called {data.name}, which it has never seen.",
        *panel.about_scale(inputs[is_called]),
        *notes,
    ]
    return _Calls(
        data,
        pd.Series(scores, names)[is_called],
        pd.DataFrame(inputs, names, panel.members),
        (panel.negative, panel.positive),
        panel.groups_in(data, AUTO),
        notes,
    )


def _by_subject(
    known: pd.DataFrame, calls: _Calls, table: pd.DataFrame, groups: str | None, notes: list[str]
) -> pd.DataFrame:
    """Samples of one group with the same time and event are one subject, who counts once."""
    groups = calls.groups if groups == AUTO else groups
    if groups and groups != AUTO:
        units: Places | None = codes_of(named_column(table, groups)[known.index], notes)
    else:
        rows = calls.data.samples.index.get_indexer(known.index)
        units, groups = subjects_of(calls.data, rows, groups, [])
    if units is None:
        return known.assign(unit=np.arange(len(known)))
    known, groups = known.assign(unit=units), Settings(groups=groups).group_title
    keys = ["unit", "time", "event"]
    subjects = known.assign(score=known.groupby(keys)["score"].transform("mean")).drop_duplicates(
        keys
    )
    if len(subjects) < len(known):
        notes.append(f"Samples with the same {groups} and time count once, with their mean score.")
    if subjects["unit"].duplicated().any():
        notes.append(f"The Cox models allow for a shared {groups}; the log-rank test does not.")
    return subjects
