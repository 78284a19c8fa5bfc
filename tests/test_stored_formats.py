"""Results, panels and checkpoints record what decided them, and files of every version open."""

import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import kscreen as ks
from kscreen.engine.classifiers import CLASSIFIERS, classifier_for
from kscreen.engine.pairs.votes import PairVotes
from kscreen.screening.identity import text_of
from kscreen.settings import AS_LOADED, BEFORE_IT_EXISTED, OF_THE_MACHINE, OPTIONS

import omics
from helpers import QUICK, ROOT, all_found, synthetic, write

STORED = ROOT / "tests/data"


def test_files_of_the_second_format_still_open(tmp_path):
    data, cohort = omics.gene_panel(0, 10), omics.gene_panel(0, 5)
    result = ks.load_result(STORED / "result_2.kscreen", data)
    assert (result.settings.normalize, result.verdict.confounders[0]) == (
        "median-ratio",
        "sequencing depth",
    )
    expected = ks.analyze(data, "case", **result.settings.recorded())
    pd.testing.assert_frame_equal(result.table, expected.table)
    found = ks.load_panel(STORED / "panel_2.json").calls(cohort)
    pd.testing.assert_frame_equal(found, ks.lock(expected).calls(cohort))
    (path := tmp_path / "run").write_bytes((STORED / "run_2.checkpoint").read_bytes())
    seen, options = [], {"top_x": 100, "classifier": "nb", "keep": 20}
    resumed = ks.screen(
        data, "case", checkpoint=path, progress=lambda n, _: seen.append(n), **options
    )
    assert seen[0] > 1000
    assert all_found(resumed) == all_found(ks.screen(data, "case", **options))


def as_version_1(path):
    """Store the options as 0.1 did: as they were given, with its defaults."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(files["result.json"]) | {"version": 1}
    index["settings"] |= {"impute": "auto", "scale": "auto", "specificity": 0.9}
    del index["settings"]["min_count"]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (files | {"result.json": json.dumps(index)}).items():
            archive.writestr(name, content)


def test_a_result_of_version_1_locks_with_the_defaults_of_that_time(tmp_path):
    data = omics.proteomics(0, 10)
    values = data.values.copy()
    values.iloc[:5, 0] = -np.inf  # It was read as missing.
    old = ks.screen(ks.Dataset(values.replace(-np.inf, np.nan), data.samples), "case", **AS_LOADED)
    old.save(path := tmp_path / "result")
    as_version_1(path)
    opened = ks.load_result(path, ks.Dataset(values, data.samples))
    assert ks.lock(opened).calls(data).equals(ks.lock(old).calls(data))


def test_a_checkpoint_of_version_1_goes_on_with_the_defaults_of_that_time(tmp_path):
    data, path = omics.proteomics(0, 10), tmp_path / "run"
    expected = ks.screen(data, "case", checkpoint=path, **AS_LOADED)
    with pytest.raises(ks.KscreenError, match="normalize was None, and is now 'median-ratio'"):
        ks.screen(data, "case", checkpoint=path)
    as_given = {"impute": "'auto'", "scale": "'auto'", "specificity": "0.9"}
    edit_identity(path, lambda own: without(own, "min_count", "scoring") | as_given, version=1)
    assert all_found(ks.screen(data, "case", checkpoint=path)) == all_found(expected)


@pytest.mark.slow
@pytest.mark.parametrize("in_memory", ["neither", "labels", "matrix"])
def test_the_script_holds_what_the_data_decided_and_reproduces_the_table(in_memory, tmp_path):
    data = omics.proteomics(0, 10)
    (folder := tmp_path / "given").mkdir()
    matrix, labels = write(data, folder)
    data = ks.load(
        data.values if in_memory == "matrix" else matrix,
        data.samples if in_memory == "labels" else labels,
    )
    ks.write_report(ks.analyze(data, "case", **QUICK), tmp_path / "all.zip", figures=False)
    zipfile.ZipFile(tmp_path / "all.zip").extractall(folder)
    script = (folder / "reproduce.py").read_text("utf-8")
    options = eval(script.split("OPTIONS = ")[1].split("\nDATA_HASH")[0])
    assert "auto" not in options.values()
    assert options.keys() >= {"classifier", "top_x", "metric", *AS_LOADED}
    if in_memory != "neither":  # Do as its comment says.
        advice = [line[2:] for line in script.splitlines() if line.startswith("# data.")]
        exec("\n".join(advice).replace('to_csv("', f'to_csv(r"{folder}/'), {"data": data})
        assert len(advice) == 2
    run = subprocess.run(
        [sys.executable, "reproduce.py"], cwd=folder, capture_output=True, text=True
    )
    assert ("has exactly the panels" in run.stdout, "data differ" in run.stdout) == (True, False), (
        run.stderr
    )


def test_the_changelogs_line_gives_an_old_script_its_old_options():
    line = next(
        line
        for line in (ROOT / "CHANGELOG.md").read_text("utf-8").splitlines()
        if "OPTIONS = " in line
    )
    exec(line.strip(), names := {"OPTIONS": {"positive": "case", "log2": True}})
    data = omics.proteomics(0, 10)
    expected = ks.screen(data, "case", **AS_LOADED | {"log2": True})
    assert ks.screen(data, **names["OPTIONS"]).table.equals(expected.table)


def test_a_checkpoint_of_version_1_goes_on_with_idle_options_and_infinite_gaps(tmp_path):
    data, path = omics.proteomics(0, 10), tmp_path / "run"
    expected = ks.screen(data, "case", checkpoint=path, **AS_LOADED)
    edit_identity(path, lambda own: own | {"beam_width": "50"}, version=1)
    infinite = ks.Dataset(data.values.fillna(-np.inf), data.samples)
    assert ks.screen(infinite, "case", checkpoint=path, beam_width=50).table.equals(expected.table)


def test_each_model_is_stored_under_the_names_that_released_files_have():
    models = [PairVotes, *(classifier_for(name).model for name in CLASSIFIERS)]
    stored = {model.kind: " ".join(each.name for each in fields(model)) for model in models}
    assert stored.items() >= {
        ("Elm", "weights biases output"),
        ("NaiveBayes", "means variances log_priors"),
        ("Svm", "samples weights intercept"),
        ("Knn", "samples labels"),
        ("Tree", "nodes"),
        ("Linear", "weights intercept"),
        ("PairVotes", "pairs votes on_a_tie"),
    }


def without(identity, *keys):
    return {key: text for key, text in identity.items() if key not in keys}


def edit_identity(path, edit, version=2):
    with closing(sqlite3.connect(path)) as file, file:
        (stored,) = file.execute("SELECT content FROM parts WHERE name = 'identity'").fetchone()
        edited = json.dumps(edit(json.loads(stored)))
        file.execute("REPLACE INTO parts VALUES ('identity', ?)", [edited])
        file.execute(f"PRAGMA user_version = {version}")


def test_an_option_that_a_checkpoint_lacks_has_its_value_from_before_it_existed(tmp_path):
    data, path = omics.proteomics(0, 10), tmp_path / "run"
    expected = ks.screen(data, "case", checkpoint=path, **BEFORE_IT_EXISTED)
    edit_identity(path, lambda own: without(own, "scoring", *BEFORE_IT_EXISTED))
    assert ks.screen(data, "case", checkpoint=path, **BEFORE_IT_EXISTED).table.equals(
        expected.table
    )
    with pytest.raises(ks.KscreenError, match="min_count was 0.0, and is now 5.0"):
        ks.screen(data, "case", checkpoint=path, min_count=5)
    edit_identity(path, lambda own: own | {"scoring": "0"})
    with pytest.raises(ks.KscreenError, match="scoring was 0"):
        ks.screen(data, "case", checkpoint=path, **BEFORE_IT_EXISTED)


def test_every_option_since_the_first_release_says_what_older_files_mean():
    with closing(
        sqlite3.connect(f"file:{STORED / 'run_1.checkpoint'}?immutable=1", uri=True)
    ) as file:
        (stored,) = file.execute("SELECT content FROM parts WHERE name = 'identity'").fetchone()
    newer = OPTIONS.keys() - json.loads(stored).keys() - set(OF_THE_MACHINE)
    assert newer == BEFORE_IT_EXISTED.keys()


def test_new_files_have_the_keys_of_their_format(tmp_path):
    def keys_of(content):
        if isinstance(content, dict) and "column_names" not in content:  # A table is a value.
            return {key: keys_of(value) for key, value in content.items()}
        return keys_of(content[0]) if isinstance(content, list) and content else None

    def index_of(path):
        return json.loads(zipfile.ZipFile(path).read("result.json"))

    data = omics.gene_panel(0, 10)
    options = ks.load_result(STORED / "result_2.kscreen").settings.recorded()
    (result := ks.analyze(data, "case", **options)).save(tmp_path / "result")
    assert keys_of(index_of(tmp_path / "result")) == keys_of(index_of(STORED / "result_2.kscreen"))
    assert (
        index_of(tmp_path / "result")["stages"][0]["verdict"].keys() == vars(result.verdict).keys()
    )
    new, old = ks.lock(result).as_bytes(), (STORED / "panel_2.json").read_bytes()
    assert keys_of(json.loads(new)) == keys_of(json.loads(old))


def test_a_comparison_goes_on_from_a_checkpoint_of_version_1(tmp_path):
    (path := tmp_path / "run").write_bytes((STORED / "comparison_1.checkpoint").read_bytes())
    options = {"methods": ["panel", "lda", "ktsp", "pam"], "folds": 3, "repeats": 1}
    resumed = ks.compare(synthetic(), "case", checkpoint=path, **options)
    assert resumed.table["Seconds"].isna().all()
    expected = ks.compare(synthetic(), "case", **options, **AS_LOADED)
    pd.testing.assert_frame_equal(resumed.scores, expected.scores)
    with pytest.raises(ks.KscreenError, match="other methods"):
        ks.compare(synthetic(), "case", checkpoint=path, n_features=5, **options)


def test_a_checkpoint_knows_our_estimators_by_their_parameters_alone():
    assert text_of(ks.method("lda", n_features=5)) == "filtered {'n_features': '5'}"
    networks = ks.load_network(), ks.load_network().shuffled()
    assert len({text_of(ks.NetworkForest(network)) for network in (*networks, networks[0])}) == 2
