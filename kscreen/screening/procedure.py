"""The one procedure: prepare, rank, search, fit. Each step sees only the samples it is given."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Places
from kscreen.common.progress import check_stop
from kscreen.common.words import counted, some_of
from kscreen.data.labels import SMALLEST_CLASS
from kscreen.data.samples import Samples
from kscreen.engine.classifiers import is_built_in
from kscreen.engine.execution.runner import run_here
from kscreen.engine.spaces import Rules
from kscreen.engine.tally import Tally
from kscreen.errors import SettingsError
from kscreen.outcomes.folds import Rows, assign_folds
from kscreen.preprocess.filling import Filling
from kscreen.preprocess.prepared import MOST_CELLS_KEPT, Prepared
from kscreen.preprocess.ratios import MEDIAN_RATIO
from kscreen.ranking.order import rank_features
from kscreen.ranking.task import Task
from kscreen.screening.candidates import Candidates
from kscreen.screening.design import Design
from kscreen.screening.fitted import Fitted
from kscreen.screening.plan import Plan
from kscreen.settings import Settings


def learn(design: Design, training: Samples) -> tuple[Candidates, Fitted]:
    """Take every step, from raw values to the best panel."""
    prepared = prepare(design, training)
    candidates = rank(design, training, prepared)
    best, threshold = search(candidates), 0.0
    if specificity := design.settings.specificity:
        scores, outcome = candidates.out_of_fold(best.subsets[0])
        threshold = outcome.threshold_at(specificity, scores)
    return candidates, Fitted.of(design, training, prepared, winner_of(candidates, best), threshold)


def prepare(design: Design, samples: Samples) -> Prepared:
    return Prepared(samples.matrix, samples.rows, design.settings, design.listed)


def prepare_all(design: Design) -> Prepared:
    """As `prepare`, and refuse an included feature that even all samples cannot make use of."""
    prepared = prepare(design, design.samples)
    if len(unusable := np.setdiff1d(design.forced[design.forced >= 0], prepared.kept)):
        raise SettingsError(
            f"{some_of(design.names_of(unusable))} cannot be included: it is constant, "
            "measured too rarely, or filtered out."
        )
    return prepared


def rank(design: Design, samples: Samples, prepared: Prepared) -> Candidates:
    settings = design.settings
    top_x = None if settings.candidates or settings.top_x == "all" else settings.top_x
    task = Task(prepared, samples.outcome.strata, settings.seed, top_x)
    is_allowed = None if design.is_allowed is None else design.is_allowed[prepared.kept]
    ranking = rank_features(task, settings, is_allowed)
    notes, n_chosen = [*prepared.notes, *ranking.notes], len(ranking.order)
    if top_x and n_chosen < top_x:
        notes.append(
            f"Top_X is {top_x:,}, but there are only {counted(n_chosen, 'usable feature')}."
        )
    members = np.concatenate([design.forced, prepared.kept[ranking.order]])
    rules = _rules_for(design, members)
    if not rules.count(settings.sizes[-1]):
        kind = "group" if settings.one_per else "feature"
        available = counted(len(members) if rules.groups is None else len(set(rules.groups)), kind)
        remedy = " Raise top_x, or lower the size." if n_chosen == top_x else " ".join(["", *notes])
        raise SettingsError(
            f"Panels of {settings.sizes[-1]} cannot be made from {available}.{remedy}"
        )
    return replace(as_candidates(design, samples, prepared, members), notes=tuple(notes))


def search(candidates: Candidates, counts: bool = False) -> Tally:
    """Find the best panel, on this thread. If it `counts`, also count all that pass."""
    plan = Plan(candidates, candidates.settings.least_score if counts else np.inf)
    best, *_ = plan.run(run_here, lambda *_: None)
    check_stop()
    return best


def winner_of(candidates: Candidates, tally: Tally) -> Places:
    places = tally.subsets[0]
    return np.asarray(candidates.members[places[places < len(candidates)]])


def as_candidates(
    design: Design, samples: Samples, prepared: Prepared, members: Places
) -> Candidates:
    settings, values = design.settings, values_of(members, samples, prepared)
    rules, folds = _rules_for(design, members), folds_for(samples, settings)
    return Candidates.of(settings, members, values, rules, samples.outcome, folds)


def _rules_for(design: Design, members: Places) -> Rules:
    groups = None
    if design.feature_groups is not None:
        keys = np.where(members < 0, members, design.feature_groups[members.clip(0)])
        groups = pd.factorize(keys)[0].astype(np.int64)
    return Rules(len(members), len(design.forced), groups)


def values_of(members: Places, samples: Samples, prepared: Prepared) -> Floats:
    if members.min() >= 0:
        return prepared.values_of(members)
    values = np.empty((len(samples), len(members)))
    values[:, members >= 0] = prepared.values_of(members[members >= 0])
    columns = samples.columns[:, ~members[members < 0]]
    values[:, members < 0] = Filling.fit(columns).transform(columns)
    return values


def folds_for(samples: Samples, settings: Settings) -> Rows:
    if settings.folds == "loo":
        return np.arange(len(samples))[None, :]
    # Only automatic groups can be so few. Screening scores are optimistic anyway.
    subjects = samples.subjects if samples.fewest_units >= SMALLEST_CLASS else None
    return assign_folds(samples.outcome, settings.folds, settings.repeats, settings.seed, subjects)


def runs_at_once(design: Design) -> int | None:
    """One on each thread, unless that would hold the GIL, many copies of the matrix, or the GPU."""
    settings = design.settings
    is_large = design.samples.matrix.size > MOST_CELLS_KEPT
    copies = is_large and settings.normalize not in (None, MEDIAN_RATIO)
    if copies or not is_built_in(settings.classifier):
        return 1
    return min(settings.workers or 2, 2) if settings.device == "cuda" else settings.workers
