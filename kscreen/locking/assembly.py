"""What a locked panel needs beside its model: a threshold, a calibration and its record."""

from dataclasses import replace

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.data.dataset import Dataset
from kscreen.engine.classifiers.logistic import fit_logistic
from kscreen.errors import SettingsError
from kscreen.locking.overlap import witnesses_of
from kscreen.locking.panel import Panel
from kscreen.outcomes.outcome import Classes
from kscreen.preprocess.ratios import Ratios
from kscreen.sampling.selection import Selection, held_out_data
from kscreen.screening.design import Design
from kscreen.screening.fitted import Fitted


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
