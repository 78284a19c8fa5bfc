"""Fits one row of a result on all its samples."""

from dataclasses import replace

import numpy as np

from kscreen.errors import SettingsError
from kscreen.locking.fingerprints import fingerprints_of
from kscreen.locking.panel import Panel
from kscreen.models.base import Floats
from kscreen.models.formulas import fit_logistic
from kscreen.screening.candidates import prepare, rules_for, values_of
from kscreen.screening.design import Mask
from kscreen.screening.fitted import Fitted, threshold_at
from kscreen.screening.result import Result, require_result
from kscreen.screening.trial import Trial, folds_for


def lock(
    result: Result, row: int = 0, *, markers_only: bool = False, specificity: float | None = None
) -> Panel:
    """Fit one panel on all the samples of a screen, with its preprocessing and threshold.

    Args:
        result: From `analyze`, `screen` or `reduce`.
        row: The panel's place in the table, from 0.
        markers_only: Refit without whole-sample normalisation, for an assay of only the markers.
        specificity: Set the threshold for this specificity, from out-of-fold scores. By default
            the classifier keeps its own, unless the screen's measure was 'sens'.
    """
    require_result(result)
    names, design = result.panel(row), result.study.design
    is_refitted = markers_only and bool(design.settings.normalize)
    if specificity is not None:
        design = design.changed(specificity=specificity, metric="sens")
    design = design.changed(normalize=None) if is_refitted else design
    settings, samples, contrast = design.settings, design.samples, design.contrast
    prepared, members = prepare(design, samples), design.members_named(names)
    values = values_of(members, samples, prepared)
    trial = Trial.of(
        settings,
        rules_for(design, members),
        values,
        samples.is_positive,
        folds_for(samples, settings),
        has_details=False,
    )
    decisions, labels = trial.decisions(np.arange(len(members)))[0], trial.problem.slot_is_positive
    threshold = (
        threshold_at(settings.specificity, decisions, labels) if settings.metric == "sens" else 0.0
    )
    if settings.metric == "sens" and not (decisions[labels] > threshold).any():
        raise SettingsError(
            f"At a specificity of {settings.specificity:g} this panel would call no sample "
            f"{contrast.positive}. Ask for less, or use a classifier with finer scores."
        )
    fitted = Fitted.of(design, samples, prepared, members, threshold)
    markers = fitted.steps.features
    if not settings.normalize:  # Number the markers as they will stand in a cohort.
        own = np.where(members < 0, members, np.cumsum(members >= 0) - 1)
        fitted = replace(
            fitted, members=own, steps=replace(fitted.steps, features=np.arange(len(markers)))
        )
    verdict, is_changed = result.verdict, is_refitted or specificity is not None
    is_judged = verdict and list(verdict.winner) == names and not is_changed
    expectation = "No verdict covers this panel. Validate it on new samples."
    if verdict and is_judged:
        expectation = " ".join([verdict.sentence, *verdict.warnings])
    elif settings.metric == "sens":
        expectation += " There, its specificity tends to fall short of the one that was asked for."
    return Panel(
        contrast.positive,
        contrast.negative,
        result.study.classifier_title,
        tuple((contrast.features if settings.normalize else contrast.features[markers]).tolist()),
        design.columns,
        fitted,
        _calibration(decisions - threshold, labels),
        (int((~samples.is_positive).sum()), int(samples.is_positive.sum())),
        np.array([values[samples.is_positive == side].mean(axis=0) for side in (False, True)]),
        fingerprints_of(contrast.matrix, samples.rows, contrast.features, markers),
        expectation,
        tuple(name for name in names if f"{name} (2)" in contrast.features),
        result.holdout if settings.holdout else None,
        settings.groups,
    )


def _calibration(scores: Floats, is_positive: Mask) -> tuple[float, float]:
    """Platt's scaling. The penalty keeps a panel that made no error short of certainty."""
    unit = float(np.median(np.abs(scores))) or 1.0
    line = fit_logistic(np.clip(scores / unit, -10, 10)[:, None], is_positive, 0, penalty=0.1)
    return float(line.weights[0] / unit), float(line.intercept[0])
