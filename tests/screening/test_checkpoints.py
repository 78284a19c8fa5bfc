import sqlite3
import subprocess
import sys
from contextlib import closing
from threading import Event
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import kscreen as ks
from kscreen.engine.execution import checkpoint as checkpoints
from kscreen.engine.search import Search
from kscreen.errors import InputError
from kscreen.validation import outer, permutation

from helpers import ROOT, all_found, rows_of, synthetic, write

# Writes as often as it can, and kills itself a moment after the given share of the work.
DOOMED = """
import os, signal, sys, threading
import kscreen as ks
from kscreen.engine.execution import checkpoint
checkpoint._SECONDS = checkpoint._PATIENCE = 0
path, share, delay = sys.argv[1], *map(float, sys.argv[2:])
def progress(done, total):
    print(done, flush=True)
    if done > share * total:
        threading.Timer(delay, os.kill, [os.getpid(), signal.SIGKILL]).start()
ks.screen(ks.example("ALL2"), "relapse", checkpoint=path, progress=progress, **{options})
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.checkpoint"


def stopping(when):
    cancel = Event()
    return {"cancel": cancel, "progress": lambda done, total: when(done, total) and cancel.set()}


@pytest.mark.slow
def test_a_run_killed_again_and_again_ends_with_the_same_table(all2, path):
    options, firsts = {"top_x": 180, "cutoff": 0.7, "keep": 300}, []
    for share, delay in zip(
        (0.1, 0.3, 0.5), np.random.default_rng(0).uniform(0, 0.03, 3), strict=True
    ):
        command = [
            sys.executable,
            "-c",
            DOOMED.format(options=options),
            path,
            str(share),
            str(delay),
        ]
        run = subprocess.run(command, capture_output=True, text=True)
        assert run.returncode == -9, run.stderr
        firsts.append(int(run.stdout.split()[0]))
    assert firsts[0] < firsts[1] < firsts[2]
    resumed = ks.screen(all2, "relapse", checkpoint=path, workers=3, **options)
    assert all_found(resumed) == all_found(ks.screen(all2, "relapse", **options))


@pytest.mark.parametrize(
    "options", [{"size": (2, 3)}, {"search": "beam", "size": 5, "beam_width": 300}], ids=str
)
def test_ties_at_the_last_row_survive_many_stops(options, path):
    data = synthetic(n_cases=8, n_controls=9, n_features=90)
    options, seen = options | {"top_x": 90, "keep": 40, "cutoff": 0.5}, [0]

    def is_far_enough(done, _):
        return (
            done > 2 * seen[-1] + 3000 and not cancel["cancel"].is_set() and not seen.append(done)
        )

    for _ in range(20):
        cancel = stopping(is_far_enough)
        if not (found := ks.screen(data, "case", checkpoint=path, **cancel, **options)).partial:
            break
    assert len(seen) > 3
    assert all_found(found) == all_found(ks.screen(data, "case", **options))


def test_a_verdict_goes_on_and_a_finished_run_computes_nothing(path, monkeypatch):
    data = synthetic(shift=1.5)
    expected = ks.analyze(data, "case")
    half_way = stopping(lambda done, total: total > 120 and done > 100)
    assert ks.analyze(data, "case", checkpoint=path, **half_way).verdict is None
    assert str(ks.analyze(data, "case", checkpoint=path).verdict) == str(expected.verdict)
    monkeypatch.delattr(Search, "__call__")
    monkeypatch.delattr(outer, "learn")
    monkeypatch.delattr(permutation, "rank")
    again = ks.analyze(data, "case", checkpoint=path)
    assert (all_found(again), str(again.verdict)) == (all_found(expected), str(expected.verdict))


def test_a_comparison_goes_on(path):
    data, options = synthetic(), {"methods": ["lda", "ktsp", "panel"], "repeats": 2, "cv1": True}
    ks.compare(
        data, "case", checkpoint=path, **stopping(lambda done, total: done > total / 2), **options
    )
    found, expected = (
        ks.compare(data, "case", checkpoint=each, **options) for each in (path, None)
    )
    pd.testing.assert_frame_equal(found.by_fold, expected.by_fold)
    pd.testing.assert_frame_equal(found.cv1, expected.cv1)
    with pytest.raises(InputError, match="is of another run"):
        ks.compare(data, "case", checkpoint=path, **options | {"methods": ["svm", "ktsp", "panel"]})


def test_another_run_is_refused_with_the_reason_and_nothing_is_lost(path):
    ks.screen(data := synthetic(), "case", checkpoint=path)
    content = path.read_bytes()
    relabelled = ks.Dataset(data.values, data.samples["Class"].set_axis(data.samples.index[::-1]))
    for other, positive, options, reason in [
        (synthetic(seed=1), "case", {}, "it has other data"),
        (relabelled, "case", {}, "it has other data"),
        (data, "control", {}, "positive was 'case', and is now 'control'"),
        (data, "case", {"top_x": 11}, "top_x was 10, and is now 11"),
        (data, "case", {"seed": 4}, "seed was 0, and is now 4"),
    ]:
        with pytest.raises(InputError, match=reason):
            ks.screen(other, positive, checkpoint=path, **options)
    assert path.read_bytes() == content


def test_another_file_is_left_alone(path, tmp_path):
    (text := tmp_path / "table.csv").write_text("a,b\n" * 100)
    with closing(sqlite3.connect(base := tmp_path / "other.db")) as file:
        file.execute("CREATE TABLE mine (x)")
    for other in (text, base):
        content = other.read_bytes()
        with pytest.raises(InputError, match="is not a checkpoint"):
            ks.screen(synthetic(), "case", checkpoint=other)
        assert other.read_bytes() == content
    with pytest.raises(InputError, match="cannot be written"):
        ks.screen(synthetic(), "case", checkpoint=tmp_path / "missing" / "run")
    ks.screen(synthetic(), "case", checkpoint=path)
    with closing(sqlite3.connect(path)) as file:
        file.execute(f"PRAGMA user_version = {checkpoints.VERSION + 1}")
    with pytest.raises(InputError, match="newer kscreen"):
        ks.screen(synthetic(), "case", checkpoint=path)


def test_version_1_still_opens(all2, path):
    path.write_bytes((ROOT / "tests/data/run_1.checkpoint").read_bytes())
    seen, options = [], {"top_x": 40, "classifier": "nb", "keep": 20}
    found = ks.screen(
        all2, "relapse", checkpoint=path, progress=lambda done, _: seen.append(done), **options
    )
    assert seen[0] > 1000
    assert all_found(found) == all_found(ks.screen(all2, "relapse", **options))


@pytest.mark.slow
def test_the_command_keeps_a_checkpoint(path, tmp_path):
    files = write(data := synthetic(), tmp_path)
    command = [sys.executable, "-m", "kscreen", "analyze", *files, "--positive", "case"]
    command += ["--checkpoint", path, "-o", tmp_path / "out.csv"]
    for _ in range(2):
        subprocess.run(command, check=True, capture_output=True)
        assert rows_of(pd.read_csv(tmp_path / "out.csv")) == rows_of(ks.screen(data, "case").table)
    refused = subprocess.run([*command, "--seed", "1"], capture_output=True, text=True)
    assert refused.returncode == 1
    assert "seed was 0" in refused.stderr


class Screening(DummyClassifier):
    """A user's method that screens its training set."""

    best: ClassVar = []

    def fit(self, X, y):
        data = ks.Dataset(pd.DataFrame(np.asarray(X)), pd.Series(y).astype(str))
        self.best.append(ks.screen(data, data.samples["Class"].max()).best_score)
        return super().fit(X, y)


def test_a_screen_inside_a_method_does_not_share_the_checkpoint(path):
    options = {"methods": [Screening()], "folds": 4, "repeats": 1, "workers": 1}
    ks.compare(synthetic(), "case", checkpoint=path, **options, **stopping(lambda done, _: done))
    resumed = ks.compare(synthetic(), "case", checkpoint=path, **options)
    ks.compare(synthetic(), "case", **options)
    assert Screening.best[:4] == Screening.best[4:]
    assert len(set(Screening.best)) > 1
    assert resumed.table["Seconds"].isna().all()


def test_another_annotation_is_another_comparison(path):
    data, options = synthetic(), {"methods": ["lda"], "repeats": 1, "checkpoint": path}
    ks.compare(data, "case", **options)
    genes = pd.DataFrame({"symbol": list("ABCDEFGHIJKL")})
    with pytest.raises(InputError, match="other annotation"):
        ks.compare(ks.Dataset(data.values, data.samples, features=genes), "case", **options)


def test_a_run_outlives_its_checkpoint(path):
    with pytest.warns(UserWarning, match="cannot be written"):
        found = ks.screen(
            synthetic(), "case", checkpoint=path, progress=lambda *_: path.unlink(True)
        )
    assert all_found(found) == all_found(ks.screen(synthetic(), "case"))
