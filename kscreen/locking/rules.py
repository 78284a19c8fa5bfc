"""Locks rules of top scoring pairs."""

import numpy as np

from kscreen.comparing.findings import PairRules
from kscreen.errors import InputError, SettingsError
from kscreen.locking.assembly import calibration_of, panel_of, threshold_of
from kscreen.locking.panel import Panel
from kscreen.preprocess.filling import Filling
from kscreen.preprocess.prepared import Steps
from kscreen.preprocess.scaling import Scaling
from kscreen.screening.fitted import Fitted


def lock_rules(rules: PairRules, row: int, specificity: float | None) -> Panel:
    """The order within a sample needs no normalisation or logarithm, and so no other feature."""
    if not isinstance(rules, PairRules):
        raise InputError(
            "This takes the result of analyze, screen or top_pairs, not its table or an estimator."
        )
    if row or not rules.model.k_ or rules.scores is None:
        reason = "they vote together, so there is no row to pick" if row else rules.notes[0]
        reason = rules.expectation if rules.scores is None else reason
        raise SettingsError(f"These rules cannot be locked: {reason[0].lower()}{reason[1:]}")
    design = rules.contest.design.changed(normalize=None, log2=False, min_count=0)
    expectation = rules.expectation
    if specificity is not None:
        design = design.changed(specificity=specificity)
        expectation = "No estimate covers this threshold, so only new samples can test it."
    scores, is_positive = rules.scores_at_k, design.samples.is_positive
    threshold = threshold_of(design, scores.ravel(), np.tile(is_positive, len(scores)))
    raw = rules.values_of(rules.model.features_)
    filling = Filling.fit(raw.to_numpy()).coarsened(raw.to_numpy())
    values, steps = filling.transform(raw.to_numpy()), Steps(None, None, rules.members, filling)
    fitted = Fitted(
        rules.members, steps, np.empty(0), Scaling.fit(values), rules.model.model_, threshold
    )
    calibration = calibration_of(scores[0] - threshold, is_positive)
    return panel_of(
        rules.contest.data, design, rules.title, fitted, values, calibration, expectation
    )
