"""Confidence intervals, against scipy and by their coverage."""

import numpy as np
import pytest
from scipy import stats

from kscreen.outcomes import intervals
from kscreen.outcomes.performance import auc_of


def test_intervals_are_scipys_and_have_a_width_when_perfect():
    for hits, count in ((0, 9), (7, 20), (30, 30)):
        expected = stats.binomtest(hits, count).proportion_ci(method="wilson")
        assert intervals.wilson(hits / count, count)[1:] == pytest.approx(tuple(expected), abs=1e-6)
    random, n_covered = np.random.default_rng(0), np.zeros(2)
    is_positive, auc, hit, false = (
        np.arange(50) < 20,
        stats.norm.cdf(2**0.5),
        *stats.norm.cdf([1, -1]),
    )
    for _ in range(400):
        scores = random.normal(size=50) + 2 * is_positive - 1
        area = intervals.auc_range(auc_of(scores, is_positive), 20, 30)
        called = [
            intervals.wilson((scores[side] > 0).mean(), side.sum())
            for side in (is_positive, ~is_positive)
        ]
        value = intervals.predictive_value(*called, 0.1)
        n_covered += (
            area.low <= auc <= area.high,
            value.low <= hit / (hit + 9 * false) <= value.high,
        )
    assert (n_covered / 400 > 0.92).all()
    assert intervals.auc_range(1.0, 20, 30).low < 0.99
