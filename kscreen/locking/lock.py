"""Fits one row of a result on all its samples, with a threshold, a calibration and its record."""

import dataclasses
from collections.abc import Mapping
from dataclasses import replace
from typing import Protocol, runtime_checkable

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.data.dataset import Dataset
from kscreen.engine.classifiers import title_of
from kscreen.engine.classifiers.logistic import fit_logistic
from kscreen.errors import InputError, SettingsError
from kscreen.locking.overlap import witnesses_of
from kscreen.locking.panel import Panel
from kscreen.outcomes.outcome import Classes
from kscreen.preprocess.ratios import Ratios
from kscreen.sampling.selection import Selection, held_out_data
from kscreen.screening.design import Design
from kscreen.screening.fitted import Fitted
from kscreen.screening.members import exact_swaps, substituted
from kscreen.screening.procedure import as_candidates, prepare
from kscreen.screening.result import Result


@runtime_checkable
class Lockable(Protocol):
    """What another method found, if it can be a panel."""

    def as_panel(self, row: int, specificity: float | None) -> Panel: ...


def lock(
    result: Result | Lockable,
    row: int = 0,
    *,
    replace: Mapping[str, str] | None = None,
    markers_only: bool = False,
    specificity: float | None = None,
) -> Panel:
    """Fit one panel on all the samples of a screen, with its preprocessing and threshold.

    Args:
        result: From `analyze`, `screen` or `reduce`; or from `top_pairs`, to lock all its rules.
        row: The panel's place in the table, from 0.
        replace: Substitutes for some of its markers, as in {"old": "new"}.
        markers_only: Refit without whole-sample normalisation, for an assay of only the markers.
        specificity: Set the threshold for this specificity, from out-of-fold scores. By default
            the classifier keeps its own, unless the screen had one.

    Example:
        >>> data = ks.example("ALL1")
        >>> panel = ks.lock(ks.screen(data, "T"))
        >>> panel.predict(data)["predicted"].iloc[0]
        'B'
    """
    if isinstance(result, Lockable):
        if replace:
            raise SettingsError("Rules of pairs take no substitutes.")
        return result.as_panel(row, specificity)
    if not isinstance(result, Result):
        raise InputError(
            "This takes the result of analyze, screen or top_pairs, not its table or an estimator."
        )
    if replace:
        swaps = exact_swaps(result, row, replace)
        alone = dataclasses.replace(substituted(result, row, swaps), verdict=result.screen_verdict)
        panel = lock(alone, markers_only=markers_only, specificity=specificity)
        return dataclasses.replace(panel, replaced=tuple(swaps.items()))
    names, design = result.panel(row), result.design
    is_refitted = markers_only and bool(design.settings.normalize)
    if specificity is not None:
        design = design.changed(specificity=specificity)
    design = design.changed(normalize=None, min_count=0) if is_refitted else design
    settings, samples = design.settings, design.samples
    prepared, members = prepare(design, samples), design.members_named(names)
    candidates = as_candidates(design, samples, prepared, members)
    decisions, labels = candidates.out_of_fold(np.arange(len(members)))
    threshold = threshold_of(design, decisions, labels)
    fitted = Fitted.of(design, samples, prepared, members, threshold)
    verdict, is_changed = result.verdict, is_refitted or specificity is not None
    is_judged = verdict and list(verdict.winner) == names and not is_changed
    expectation = "No verdict covers this panel, so only new samples can test it."
    if settings.specificity:
        expectation += " Its specificity tends to fall short of the one that was asked for."
    if verdict and is_judged:
        expectation = " ".join([verdict.sentence, *verdict.warnings])
    elif result.screen_verdict:
        expectation = f"{result.screen_verdict.about_any_panel} {expectation}".strip()
    calibration = calibration_of(decisions - threshold, labels)
    title, values = title_of(settings.classifier), candidates.values
    panel = panel_of(result.data, design, title, fitted, values, calibration, expectation)
    return dataclasses.replace(panel, skips_normalizing=is_refitted)


def threshold_of(design: Design, decisions: Floats, outcome: Classes) -> float:
    settings = design.settings
    if not settings.specificity:
        return 0.0
    threshold = outcome.threshold_at(settings.specificity, decisions)
    if not (decisions[outcome.is_positive] > threshold).any():
        raise SettingsError(
            f"At a specificity of {settings.specificity:g} this panel would call no sample "
            f"{outcome.positive}. Ask for less, or use a classifier with finer scores."
        )
    return threshold


def panel_of(
    data: Dataset,
    design: Design,
    classifier: str,
    fitted: Fitted,
    values: Floats,
    calibration: tuple[float, float],
    expectation: str,
) -> Panel:
    settings, samples, outcome = design.settings, design.samples, design.samples.outcome
    members, markers = fitted.members, fitted.steps.features
    needed = fitted.steps.inputs(len(design.features))
    # Number the features as they will stand in a cohort.
    places = np.empty(len(design.features), np.intp)
    places[needed] = np.arange(len(needed))
    steps = replace(fitted.steps, features=places[markers])
    if isinstance(ratios := steps.normalization, Ratios):
        steps = replace(steps, normalization=replace(ratios, reference=places[ratios.reference]))
    own = np.where(members < 0, members, places[members.clip(0)])
    fitted, holdout = replace(fitted, members=own, steps=steps), None
    if settings.holdout:
        selection = Selection.of(data, outcome.positive, outcome.negative, settings)
        holdout = held_out_data(data, selection)
    return Panel(
        outcome.positive,
        outcome.negative,
        classifier,
        tuple(design.features[needed].tolist()),
        design.columns,
        fitted,
        calibration,
        (outcome.sizes[0], outcome.sizes[1]),
        np.array([values[outcome.labels == label].mean(axis=0) for label in (0, 1)]),
        expectation,
        tuple(name for name in design.names_of(members) if f"{name} (2)" in design.features),
        holdout,
        settings.group_column,
        data_hash=data.hash,
        witnesses=witnesses_of(data, samples.rows, markers),
    )


def calibration_of(scores: Floats, outcome: Classes) -> tuple[float, float]:
    """Platt's scaling. The penalty keeps a panel that made no error short of certainty."""
    unit = float(np.median(np.abs(scores))) or 1.0
    line = fit_logistic(
        np.clip(scores / unit, -10, 10)[:, None], outcome.is_positive, 0, penalty=0.1
    )
    return float(line.weights[0] / unit), float(line.intercept[0])
