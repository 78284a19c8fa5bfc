import csv
import io
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.pipeline import make_pipeline

import kscreen as ks
from kscreen.report import write as writing

from helpers import MARKUP, awkwardly_named, synthetic, write

QUICK = {"shuffles": 39, "outer_repeats": 2}


def page(result, tmp_path, **arguments):
    ks.write_report(result, tmp_path / "report.html", **arguments)
    return BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")


def cells(soup, name):
    return [[cell.text for cell in row("td")] for row in soup.select(f"#{name} tbody tr")]


def test_the_report_says_what_was_done_and_what_came_of_it(tmp_path):
    data = synthetic("zero-heavy", n_cases=40, n_controls=50, shift=2)
    labels = data.samples["Class"].mask(data.samples.index < "00003", "other")[:-2]
    data = ks.Dataset(data.values, labels)
    options = {
        "holdout": 0.3,
        "log2": True,
        "ranker": "wilcoxon",
        "classifier": "lda",
        "folds": 5,
        "seed": 7,
        "metric": "auc",
    }
    result = ks.analyze(data, "case", negative="control", **options, **QUICK)
    soup, n_held = page(result, tmp_path, row=1), len(result.holdout.samples)
    assert cells(soup, "flow")[:5] == [
        ["In the matrix", "90"],
        ["Left out: no label", "2"],
        ["Left out: of another class", "3"],
        ["Held out for validation", str(n_held)],
        ["Analysed", str(85 - n_held)],
    ]
    assert result.verdict.sentence in soup.select_one("#verdict").text
    assert cells(soup, "panels")[1][1:5] == [*result.panel(1), f"{result.scores[1]:.4f}"]
    assert cells(soup, "validation")[0][1] == f"{ks.validate(ks.lock(result, 1)).auc:.2f}"
    assert "No verdict covers this panel" in soup.text
    methods = soup.select_one("#methods-text").text
    said = [
        "log2",
        "Wilcoxon",
        "linear discriminant",
        "5-fold",
        "seed 7",
        "ROC curve",
        data.hash,
        "39 shuffles",
        "row 2",
        "[2]",
    ]
    assert [each for each in said if each not in methods] == []
    plain = (
        page(ks.screen(data, "case", negative="control", cutoff=0, log2=False), tmp_path)
        .select_one("#methods-text")
        .text
    )
    assert [each for each in said if each in plain] == [data.hash, "[2]"]
    assert "no unbiased estimate" in plain


def test_a_report_without_panels_or_with_the_wrong_validation(tmp_path):
    result = ks.screen(synthetic(shift=0), "case", cutoff=1)
    assert "No panel of 120 reached" in page(result, tmp_path).text
    result = ks.screen(synthetic(), "case", cutoff=0)
    other = ks.validate(ks.lock(result, 5), synthetic(seed=1))
    stricter = ks.validate(ks.lock(result, specificity=0.5), synthetic(seed=1))
    for arguments in (
        {"cohort": other},
        {"cohort": stricter},
        {"panel": ks.lock(result, 5)},
        {"comparison": ks.compare(synthetic(seed=1), "case", methods="panel", folds=2)},
        {"survival": result.table},
    ):
        with pytest.raises(ks.KscreenError, match="panel|same data"):
            page(result, tmp_path, **arguments)


def reproduce(result, folder):
    ks.write_report(result, folder / "all.zip", figures=False)
    zipfile.ZipFile(folder / "all.zip").extractall(folder / "all")
    return subprocess.run(
        [sys.executable, "all/reproduce.py"], cwd=folder, capture_output=True, text=True
    )


def test_names_stay_text_in_the_zip_and_its_script_reproduces_the_table(tmp_path):
    data = ks.load(*write(awkwardly_named(), tmp_path))
    data = data.subset(data.samples.index[3:])
    result = ks.analyze(data, f"<b>{MARKUP}", size=(1, 2), exclude=data.values.columns[0], **QUICK)
    run = reproduce(result, tmp_path)
    assert "has exactly the panels" in run.stdout, run.stderr
    assert (tmp_path / "reproduced.csv").read_bytes() == (
        tmp_path / "all/tables/panels.csv"
    ).read_bytes()
    for table in (tmp_path / "all/tables").iterdir():
        for row in csv.reader(io.StringIO(table.read_text("utf-8-sig"))):
            assert not any(cell.startswith(("=", "+", "@")) for cell in row)
    nested = pd.read_csv(tmp_path / "all/tables/nested_predictions.csv", index_col=0)
    is_right = nested.iloc[:, 1:].gt(0).eq(nested["actual"].str.startswith("<b>"), axis=0)
    assert is_right.to_numpy().mean() == pytest.approx(result.verdict.nested_score)
    assert ks.load_panel(tmp_path / "all/panel.json").members == result.panel(0)


@pytest.mark.slow
def test_the_script_fails_on_other_data(tmp_path):
    classifier = make_pipeline(SelectKBest(f_regression, k=1), RandomForestClassifier(2))
    result = ks.reduce(
        ks.screen(synthetic(), "case", top_x=3, folds=3, cutoff=0, classifier=classifier)
    )
    write(synthetic(), tmp_path)
    assert reproduce(result, tmp_path).returncode == 0
    write(synthetic(seed=1), tmp_path)
    run = reproduce(result, tmp_path)
    assert "These data differ" in run.stdout
    assert "differs from tables/panels.csv" in run.stderr


def test_a_zip_without_kaleido_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "find_spec", lambda name: None)
    with pytest.raises(ks.KscreenError, match=r"pip install \"kscreen\[kaleido\]\""):
        ks.write_report(ks.screen(synthetic(), "case"), tmp_path / "all.zip")
