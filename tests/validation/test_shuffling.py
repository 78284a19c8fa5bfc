"""Shuffled labels, and the p-value that they give."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kscreen as ks
from kscreen.outcomes.folds import assign_folds
from kscreen.outcomes.outcome import Classes
from kscreen.validation.permutation import Labelling, Permutations
from kscreen.validation.shuffling import Shuffler

import simulations
from helpers import QUICK, design_of, synthetic


def test_each_shuffle_is_a_whole_new_screen_whatever_the_threads():
    data = synthetic(n_features=60, shift=0.3)
    options = {"top_x": 14, "size": (2, 3), "cutoff": 0.6}
    verdict = ks.analyze(data, "case", workers=3, **options, **QUICK).verdict
    design = design_of(data)
    shuffler, screens = Shuffler(design.samples), []
    for number in range(39):
        labels = shuffler.shuffled(np.random.default_rng([0, 8, number])).outcome.is_positive
        shuffled = pd.Series(np.where(labels, "case", "control"), design.samples.names)
        screens.append(ks.screen(ks.Dataset(data.values, shuffled), "case", **options))
    assert verdict.shuffled_best == tuple(screen.best_score for screen in screens)
    for cutoff, band in verdict.noise_counts.iloc[::3].iterrows():
        counts = [screen.n_passed_at(cutoff) for screen in screens]
        np.testing.assert_allclose(band, np.percentile(counts, [5, 50, 95]))
    assert repr(ks.analyze(data, "case", workers=1, **options, **QUICK).verdict) == repr(verdict)


def test_the_combined_p_is_calibrated_on_the_same_shuffles():
    statistics = np.random.default_rng(0).integers(0, 30, (100, 2))
    labellings = [Labelling(tuple(row), 0, *[np.arange(0)] * 2) for row in statistics]
    smaller = [min((statistics >= row).mean(axis=0)) for row in statistics]
    p_values = [
        Permutations(labellings[at], labellings[:at] + labellings[at + 1 :]).p_value
        for at in range(100)
    ]
    assert p_values == [np.mean(np.less_equal(smaller, own)) for own in smaller]
    assert all(np.mean(np.less_equal(p_values, level)) <= level for level in (0.05, 0.2, 0.5))


@pytest.mark.parametrize("seed", range(8))
def test_subjects_stay_whole_in_folds_and_shuffles(seed):
    random = np.random.default_rng(seed)
    subjects = random.integers(0, 18, 43)
    is_case = np.where(subjects < 5, random.random(43) < 0.5, subjects % 2 == 0)
    for folds in assign_folds(Classes.of_two(is_case), 10, 3, seed, subjects):
        assert pd.Series(folds).groupby(subjects).nunique().max() == 1
        assert pd.Series(is_case).groupby(folds).nunique().min() == 2
    samples = replace(
        design_of(synthetic()).samples, outcome=Classes.of_two(is_case), subjects=subjects
    )
    shuffles = [Shuffler(samples).shuffled(random).outcome.is_positive for _ in range(20)]
    before = pd.Series(is_case).groupby(subjects).mean()
    is_mixed = (before > 0) & (before < 1)
    for labels in shuffles:
        after = pd.Series(labels).groupby(subjects).mean()
        assert after[is_mixed].equals(before[is_mixed])
        assert sorted(after[~is_mixed]) == sorted(before[~is_mixed])
    assert len({labels.tobytes() for labels in shuffles}) > 15


def test_a_batch_keeps_its_classes_in_shuffles_and_is_left_out_whole():
    data = simulations.in_batches(0, 50)
    design = design_of(data, batch="plate")
    shuffler = Shuffler(design.samples)
    labels = shuffler.shuffled(np.random.default_rng(0)).outcome.is_positive
    batches = design.samples.batches
    assert np.array_equal(
        np.bincount(batches, labels), np.bincount(batches, design.samples.outcome.is_positive)
    )
    verdict = ks.analyze(data, "case", batch="plate", **QUICK).verdict
    assert "Leaving out one plate at a time (4 could be)" in " ".join(verdict.details)
    assert f"{verdict.across_batches:.2f} in a new batch" in verdict.sentence
    assert 0 < verdict.across_batches < verdict.nested_score
    unaware = ks.analyze(data, "case", **QUICK).verdict
    assert (unaware.kind, unaware.confounders[-1]) == ("confounded", "plate")

    confounded = ks.Dataset(data.values, data.samples.assign(plate=data.samples["Class"] + "s"))
    assert "the same plate" in ks.analyze(confounded, "case", batch="plate").verdict.sentence
