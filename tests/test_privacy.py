"""Files that are meant to be shared say nothing about any one patient, unless asked to."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import kscreen as ks

import omics
from helpers import QUICK, ROOT, synthetic, write
from simulations import followed_up, planted, study


def numbers_in(content):
    if isinstance(content, dict | list):
        return sum(map(numbers_in, content.values() if isinstance(content, dict) else content))
    return 1


@pytest.mark.parametrize("classifier", ["elm", "nb", "lda", "logistic"])
def test_a_panel_file_does_not_grow_with_the_samples(classifier, tmp_path):
    sizes = set()
    for n_samples in (40, 400):
        result = ks.screen(planted(0, 30, (2,), n_samples), "case", classifier=classifier)
        ks.lock(result).save(tmp_path / "panel.json")
        sizes.add(numbers_in(json.loads((tmp_path / "panel.json").read_text())))
    assert len(sizes) == 1


@pytest.mark.parametrize("classifier", ["knn", "svm"])
def test_a_panel_of_patients_values_takes_a_yes(classifier, tmp_path):
    result = ks.screen(synthetic(), "case", classifier=classifier)
    with pytest.raises(ks.KscreenError, match="patients' marker values.*with_samples=True"):
        ks.lock(result).save(tmp_path / "panel.json")
    assert list(tmp_path.iterdir()) == []
    with pytest.warns(UserWarning, match="no panel.json"):
        ks.write_report(result, tmp_path / "no.zip", figures=False)
    ks.write_report(result, tmp_path / "yes.zip", figures=False, with_samples=True)
    zips = (zipfile.ZipFile(tmp_path / name).namelist() for name in ("no.zip", "yes.zip"))
    assert ["panel.json" in names for names in zips] == [False, True]


@pytest.mark.parametrize("decimals", [1, 2, 3, 12])
@pytest.mark.parametrize("size", [1, 3])
def test_new_samples_with_narrow_values_are_never_refused(decimals, size):
    def logs(seed, n_samples):
        random, is_case = np.random.default_rng(seed), np.arange(n_samples) % 2 == 0
        values = np.linspace(20, 30, 40) + 0.3 * random.normal(size=(n_samples, 40))
        values[:, :5] += 0.6 * is_case[:, None] + 0.3 * random.normal(size=(n_samples, 1))
        return study(values.round(decimals), is_case)

    panel = ks.lock(ks.screen(logs(0, 300), "case", size=size, holdout=0.3, cutoff=0))
    assert ks.validate(panel).auc > 0.6
    for seed in range(1, 9):
        cohort = logs(seed, 500)
        markers = ks.Dataset(cohort.values[panel.members], cohort.samples)
        assert ks.validate(panel, cohort).auc == ks.validate(panel, markers).auc


def test_new_samples_of_sparse_counts_are_never_refused():
    for seed in range(5):
        data = omics.microbiome(seed, 10)
        assert ks.validate(ks.lock(ks.screen(data, "case", holdout=0.4, cutoff=0))).auc >= 0


def test_an_old_panel_loses_its_hashes_when_saved_again(tmp_path):
    assert "fingerprints" in (old := ROOT / "tests/data/panel_1.json").read_text()
    ks.load_panel(old).save(tmp_path / "panel.json")
    assert "fingerprints" not in (tmp_path / "panel.json").read_text()
    assert repr(ks.load_panel(tmp_path / "panel.json")) == repr(ks.load_panel(old))


def test_no_file_of_the_zip_names_a_sample_unless_asked(tmp_path):
    data = followed_up(n_samples=90)
    names = pd.Index([f"Smith-{number:03}" for number in range(90)])
    values, samples = data.values.set_axis(names).copy(), data.samples.set_axis(names)
    values.iloc[1], values.iloc[2], values.iloc[85, 0] = np.nan, values.iloc[3], np.nan
    samples = samples.assign(Set=np.where(np.arange(90) < 60, "train", "test"))
    samples = samples.rename(index={"Smith-004": "Smith.004", "Smith-005": "Smith-999"})
    samples.loc["Smith-080", "Class"] = None
    values.T.to_csv(tmp_path / "matrix.csv")
    samples.to_csv(tmp_path / "labels.csv")
    data = ks.load(tmp_path / "matrix.csv", tmp_path / "labels.csv")
    result = ks.analyze(data, "case", holdout="Set=test", cutoff=0, **QUICK)
    survival = ks.survival(ks.lock(result), "months", "died")
    for has_names in (False, True):
        path = tmp_path / "all.zip"
        ks.write_report(result, path, figures=False, survival=survival, sample_names=has_names)
        with zipfile.ZipFile(path) as archive:
            naming = {
                name
                for name in archive.namelist()
                if b"Smith-" in archive.read(name) or b"Smith." in archive.read(name)
            }
            quality = pd.read_csv(archive.open("tables/quality.csv"), index_col=0)
        assert ("report.html" in naming, bool(naming)) == (has_names, has_names)
        assert not naming & {"panel.json", "reproduce.py"}
        twins = {"Smith-002": "Smith-003", "Smith-003": "Smith-002"} if has_names else {3: 4, 4: 3}
        assert quality["copy_of"].dropna().to_dict() == twins


def test_no_output_takes_the_place_of_an_input(tmp_path):
    matrix, labels = write(synthetic(), tmp_path)
    (link := tmp_path / "link.html").symlink_to(matrix)
    before, result = matrix.read_bytes(), ks.screen(ks.load(matrix, labels), "case")
    saves = result.save, ks.lock(result).save
    for save, path in [
        (saves[0], matrix),
        (saves[1], labels),
        (lambda to: ks.write_report(result, to), link),
    ]:
        with pytest.raises(ks.KscreenError, match="overwrite your input"):
            save(path)
    assert matrix.read_bytes() == before
    for _ in range(2):
        result.save(tmp_path / "result")
        ks.load_result(tmp_path / "result")


@pytest.mark.parametrize("impute", ["median-or-low", "half-min", "twice-max"])
def test_no_fill_gives_away_a_patients_value(impute, tmp_path):
    data = planted(0, 30, (2, 2), 41)
    data = ks.Dataset(data.values, data.samples.assign(age=data.values.iloc[:, -1] * 10 + 50))
    panel = ks.lock(ks.screen(data, "case", include="age", impute=impute, scale="log"))
    panel.save(path := tmp_path / "panel.json")
    content = json.loads(path.read_text())
    fills = [
        fill for kind in ("missing", "low", "high") for fill in content["filling"][f"for_{kind}"]
    ]
    own = data.values[panel.markers].to_numpy().ravel()
    assert not np.isclose(np.array(fills)[:, None], [*own, *(own - 1), *(own + 1)]).any()
    assert not np.isclose(content["column_fills"], data.samples["age"]).any()
    assert content["column_fills"][0] == pytest.approx(data.samples["age"].median(), abs=1)


@pytest.mark.parametrize("role", ["ignored", "annotation"])
def test_a_sample_that_was_given_a_role_is_not_named_in_a_zip(role, tmp_path):
    data = planted(0, 12, (2, 2), 30)
    names = {data.samples.index[0]: "Jane Roe"}
    files = write(ks.Dataset(data.values.rename(names), data.samples.rename(names)), tmp_path)
    result = ks.screen(ks.load(*files, roles={"Jane Roe": role}), "case")
    ks.write_report(result, path := tmp_path / "all.zip", figures=False)
    with zipfile.ZipFile(path) as archive:
        assert [name for name in archive.namelist() if b"Jane Roe" in archive.read(name)] == []
