"""Fits one row of a result on all its samples, or locks rules of pairs."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kscreen.dataset import Dataset
from kscreen.errors import InputError, SettingsError
from kscreen.grouping import held_out_data
from kscreen.locking.fingerprints import fingerprints_of
from kscreen.locking.panel import Panel
from kscreen.models.base import Floats
from kscreen.models.formulas import fit_logistic
from kscreen.preprocess.filling import Filling
from kscreen.preprocess.prepared import Steps
from kscreen.preprocess.scaling import Scaling
from kscreen.screening.candidates import prepare, rules_for, values_of
from kscreen.screening.design import Design, Mask
from kscreen.screening.fitted import Fitted, threshold_at
from kscreen.screening.result import Result
from kscreen.screening.trial import Trial, folds_for

if TYPE_CHECKING:
    from kscreen.comparing.findings import PairRules


def lock(
    result: "Result | PairRules",
    row: int = 0,
    *,
    markers_only: bool = False,
    specificity: float | None = None,
) -> Panel:
    """Fit one panel on all the samples of a screen, with its preprocessing and threshold.

    Args:
        result: From `analyze`, `screen` or `reduce`; or from `top_pairs`, to lock all its rules.
        row: The panel's place in the table, from 0.
        markers_only: Refit without whole-sample normalisation, for an assay of only the markers.
        specificity: Set the threshold for this specificity, from out-of-fold scores. By default
            the classifier keeps its own, unless the screen's measure was 'sens'.
    """
    if not isinstance(result, Result):
        return _lock_rules(result, row, specificity)
    names, design = result.panel(row), result.study.design
    is_refitted = markers_only and bool(design.settings.normalize)
    if specificity is not None:
        design = design.changed(specificity=specificity, metric="sens")
    design = design.changed(normalize=None) if is_refitted else design
    settings, samples = design.settings, design.samples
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
    threshold = _threshold(design, decisions, labels)
    fitted = Fitted.of(design, samples, prepared, members, threshold)
    verdict, is_changed = result.verdict, is_refitted or specificity is not None
    is_judged = verdict and list(verdict.winner) == names and not is_changed
    expectation = "No verdict covers this panel. Validate it on new samples."
    if verdict and is_judged:
        expectation = " ".join([verdict.sentence, *verdict.warnings])
    elif settings.metric == "sens":
        expectation += " There, its specificity tends to fall short of the one that was asked for."
    calibration = _calibration(decisions - threshold, labels)
    title = result.study.classifier_title
    return _panel(result.study.data, design, title, fitted, values, calibration, expectation)


def _lock_rules(rules: "PairRules", row: int, specificity: float | None) -> Panel:
    """The order within a sample needs no normalisation or logarithm, and so no other feature."""
    from kscreen.comparing.findings import PairRules  # It loads scikit-learn.

    if not isinstance(rules, PairRules):
        raise InputError(
            "This takes the result of analyze, screen or top_pairs, not its table or an estimator."
        )
    if row or not rules.model.k_ or rules.scores is None:
        reason = "they vote together, so there is no row to pick" if row else rules.notes[0]
        reason = rules.expectation if rules.scores is None else reason
        raise SettingsError(f"These rules cannot be locked: {reason[0].lower()}{reason[1:]}")
    design = rules.contest.design.changed(normalize=None, log2=False)
    expectation = rules.expectation
    if specificity is not None:
        design = design.changed(specificity=specificity, metric="sens")
        expectation = "No estimate covers this threshold. Validate it on new samples."
    decisions, labels = rules.scores.ravel(), np.tile(design.samples.is_positive, len(rules.scores))
    threshold, raw = _threshold(design, decisions, labels), rules.values_of(rules.model.features_)
    filling = Filling.fit(raw.to_numpy())
    values, steps = filling.transform(raw.to_numpy()), Steps(None, None, rules.members, filling)
    fitted = Fitted(
        rules.members, steps, np.empty(0), Scaling.fit(values), rules.model.model_, threshold
    )
    calibration = _calibration(rules.scores[0] - threshold, design.samples.is_positive)
    return _panel(rules.contest.data, design, rules.title, fitted, values, calibration, expectation)


def _threshold(design: Design, decisions: Floats, is_positive: Mask) -> float:
    settings = design.settings
    if settings.metric != "sens":
        return 0.0
    threshold = threshold_at(settings.specificity, decisions, is_positive)
    if not (decisions[is_positive] > threshold).any():
        raise SettingsError(
            f"At a specificity of {settings.specificity:g} this panel would call no sample "
            f"{design.contrast.positive}. Ask for less, or use a classifier with finer scores."
        )
    return threshold


def _panel(
    data: Dataset,
    design: Design,
    classifier: str,
    fitted: Fitted,
    values: Floats,
    calibration: tuple[float, float],
    expectation: str,
) -> Panel:
    settings, samples, contrast = design.settings, design.samples, design.contrast
    members, markers = fitted.members, fitted.steps.features
    if not settings.normalize:  # Number the markers as they will stand in a cohort.
        own = np.where(members < 0, members, np.cumsum(members >= 0) - 1)
        steps = replace(fitted.steps, features=np.arange(len(markers)))
        fitted = replace(fitted, members=own, steps=steps)
    return Panel(
        contrast.positive,
        contrast.negative,
        classifier,
        tuple((contrast.features if settings.normalize else contrast.features[markers]).tolist()),
        design.columns,
        fitted,
        calibration,
        (int((~samples.is_positive).sum()), int(samples.is_positive.sum())),
        np.array([values[samples.is_positive == side].mean(axis=0) for side in (False, True)]),
        fingerprints_of(contrast.matrix, samples.rows, contrast.features, markers),
        expectation,
        tuple(name for name in design.names_of(members) if f"{name} (2)" in contrast.features),
        held_out_data(data, contrast.positive, contrast.negative, settings)
        if settings.holdout
        else None,
        settings.groups,
    )


def _calibration(scores: Floats, is_positive: Mask) -> tuple[float, float]:
    """Platt's scaling. The penalty keeps a panel that made no error short of certainty."""
    unit = float(np.median(np.abs(scores))) or 1.0
    line = fit_logistic(np.clip(scores / unit, -10, 10)[:, None], is_positive, 0, penalty=0.1)
    return float(line.weights[0] / unit), float(line.intercept[0])
