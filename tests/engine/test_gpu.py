"""The GPU gives the CPU's results. Without a card, numba's simulator runs the same tests, small."""

import os
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import kscreen as ks
from kscreen.engine.search import Reached
from kscreen.errors import InputError, SettingsError
from kscreen.screening.plan import Plan

from helpers import KINDS, all_found, candidates_of, synthetic

pytest.importorskip("numba_cuda")
from numba import cuda
from numba.cuda.typing.typeof import typeof

from kscreen.engine.gpu import classifiers_on, lanes, passes, retarget, search
from kscreen.engine.pairs import on_gpu

# Lanes go on through a division by zero, which the simulator would warn of.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
on_a_device = pytest.mark.skipif(not cuda.is_available(), reason="no GPU; the simulator runs it")
without_a_device = pytest.mark.skipif(cuda.is_available(), reason="a GPU is at hand")
N_FEATURES, N_CASES, N_CONTROLS = (6, 6, 9) if lanes.IS_SIMULATED else (40, 35, 48)


def data_of(kind="plain", n_features=N_FEATURES):
    return synthetic(kind, 1, N_CASES, N_CONTROLS, n_features, shift=0.5)


@pytest.fixture
def assert_same(monkeypatch):
    """Send the smallest search to the device, and check that it did most of the work."""
    monkeypatch.setattr(search, "FEWEST_WORTH_IT", 1)
    tally, n_left = search._Device.tally, []

    def counted(*arguments):
        n_left.append(len((found := tally(*arguments))[1]))
        return found

    monkeypatch.setattr(search._Device, "tally", counted)

    def check(data, most_left=0.2, **options):
        options = {"top_x": "all", "folds": 3, "time_limit": None, **options}
        n_left.clear()
        found = ks.screen(data, "case", device="cuda", **options)
        assert all_found(found) == all_found(ks.screen(data, "case", **options))
        assert len(found.table)
        assert n_left
        assert sum(n_left) <= most_left * found.n_screened
        return found

    return check


@on_a_device
@pytest.mark.parametrize("classifier", classifiers_on("cuda"))
def test_each_classifier_with_and_without_early_stopping(classifier, assert_same):
    whole = assert_same(data_of(), classifier=classifier, cutoff=0)
    assert_same(data_of(), classifier=classifier, cutoff=whole.scores[5], keep=3)


@on_a_device
@pytest.mark.parametrize(
    "options",
    [
        {"metric": "bacc", "size": (1, 2)},
        {"metric": "mcc", "repeats": 2, "size": 2},
        {"metric": "auc", "size": 2},
        {"metric": "sens", "specificity": 0.8, "repeats": 2, "size": 2},
        {"folds": "loo", "size": 2},
        {"search": "beam", "beam_width": 2, "size": 4, "include": "g3"},
    ],
    ids=str,
)
@pytest.mark.parametrize("classifier", ["nb"] if lanes.IS_SIMULATED else classifiers_on("cuda"))
def test_each_measure_and_search(classifier, options, assert_same):
    assert_same(data_of(), classifier=classifier, cutoff=0.2, **options)


@on_a_device
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("classifier", ["nb"] if lanes.IS_SIMULATED else classifiers_on("cuda"))
def test_awkward_values(classifier, kind, assert_same):
    assert_same(data_of(kind), most_left=1, classifier=classifier, size=2, cutoff=0.55)


@on_a_device
@pytest.mark.parametrize("classifier", ["lda", "nb"])
def test_more_subsets_than_there_is_room_for(classifier, assert_same, monkeypatch):
    monkeypatch.setattr(search, "ROOM", N_FEATURES**2 // 12)
    assert_same(data_of(), classifier=classifier, cutoff=0.4)


@on_a_device
@pytest.mark.parametrize("modified", [False, True])
@pytest.mark.parametrize("kind", ["plain", "zero-heavy"])
def test_the_pair_scores(kind, modified, monkeypatch):
    data = data_of(kind, 9 if lanes.IS_SIMULATED else 900)
    monkeypatch.setattr(on_gpu, "ROOM", 1)
    expected = ks.top_pairs(data, "case", modified=modified)
    found = ks.top_pairs(data, "case", modified=modified, device="cuda")
    pd.testing.assert_frame_equal(found.rules, expected.rules)


@on_a_device
@pytest.mark.skipif(lanes.IS_SIMULATED, reason="too large to simulate")
@pytest.mark.parametrize("classifier", classifiers_on("cuda"))
def test_all2_with_its_verdict(classifier, all2):
    options = {"classifier": classifier, "top_x": 100, "time_limit": None}
    found, expected = (ks.analyze(all2, "relapse", device=on, **options) for on in ("cuda", "cpu"))
    assert all_found(found) == all_found(expected)
    assert str(found.verdict) == str(expected.verdict)


@pytest.mark.slow
@without_a_device
def test_the_simulator_passes_the_tests_above():
    command = [sys.executable, "-m", "pytest", "-n0", "-q", "-p", "no:cacheprovider", __file__]
    run = subprocess.run(
        command, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
    assert "no GPU" not in run.stdout


@pytest.mark.slow
@without_a_device
def test_every_kernel_compiles_to_ptx(monkeypatch):
    """Each launch compiles its kernel for the types that it is given, and runs nothing."""
    compiled = {}

    def compile_only(function, n_threads, *arguments, dtype=np.float64):
        if function is passes._sort_out:
            arguments[-2].counters[passes.N_DOUBTFUL] = 1  # so that the next pass is launched
        if (key := (function.__module__, function.__name__, dtype)) not in compiled:
            compiled[key], _ = cuda.compile_ptx(
                retarget.retargeted(function, dtype),
                tuple(typeof(plain(each)) for each in arguments),
                cc=(9, 0),
                **retarget.options_for(dtype),
            )

    for module in ("gpu.passes", "pairs.on_gpu", "gpu.search", "gpu.sieve"):
        monkeypatch.setattr(f"kscreen.engine.{module}.launch", compile_only)
    h100 = SimpleNamespace(compute_capability=(9, 0))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: h100)
    monkeypatch.setattr(cuda, "is_available", lambda: True)
    monkeypatch.setattr(cuda, "to_device", lambda array: array.copy().view(OnHost))
    monkeypatch.setattr(cuda, "device_array", OnHost.allocate)
    monkeypatch.setattr(search, "FEWEST_WORTH_IT", 1)
    data = data_of(n_features=6)
    for classifier, metric in zip(
        classifiers_on("cuda"), ["auc", "acc", "sens", "mcc"], strict=True
    ):
        ranked = candidates_of(data, classifier, metric=metric, device="cuda")
        for best in (-np.inf, 0.9):
            Plan(ranked).search(3, None).score_block(range(20), Reached(best=best))
    with suppress(InputError):  # since nothing ran, no pair is found
        ks.KTSP(k=1, device="cuda").fit(data.values, data.samples["Class"])
    assert all(".entry" in ptx for ptx in compiled.values())
    modules = {module.rpartition(".")[2] for module, _, _ in compiled}
    assert modules >= {"elm", "naive_bayes", "lda", "logistic", "measures", "sieve", "on_gpu"}


def plain(value):
    if isinstance(value, tuple):
        return retarget.mapped(plain, value)
    return np.asarray(value) if isinstance(value, OnHost) else value


class OnHost(np.ndarray):
    def copy_to_host(self):
        return np.asarray(self)

    @classmethod
    def allocate(cls, shape, dtype=float, strides=None):
        return np.ndarray.__new__(cls, shape, dtype, np.zeros(shape, dtype), strides=strides)


@without_a_device
def test_asking_for_what_is_not_there_is_a_clear_error():
    with pytest.raises(SettingsError, match="No NVIDIA GPU"):
        ks.screen(data_of(), "case", device="cuda")
    with pytest.raises(SettingsError, match="No NVIDIA GPU"):
        ks.top_pairs(data_of(), "case", device="cuda")
    result = ks.screen(data_of(), "case")
    object.__setattr__(result.settings, "device", "cuda")  # as if the card had gone since
    with pytest.raises(SettingsError, match="No NVIDIA GPU"):
        ks.add_verdict(result)
    with pytest.raises(SettingsError, match=r"'svm' does not run on a GPU.*elm"):
        ks.screen(data_of(), "case", device="cuda", classifier="svm")
