"""What real studies bring: several classes, protein groups, typed names, gaps in covariates."""

import numpy as np
import pandas as pd
import pytest

import kscreen as ks
from kscreen import plots
from kscreen.data.labels import OTHERS
from kscreen.data.symbols import brief, briefs
from kscreen.io.export import table_bytes, write_bytes

from helpers import QUICK, SHARED, all_found, needs_shared, synthetic
from simulations import duplicated, noise


def three_classes(seed):
    data = synthetic(seed=seed, n_controls=40, shift=2)
    others = np.resize(["mild", "none"], len(data.samples))
    return data, ks.Dataset(data.values, data.samples["Class"].where(lambda c: c == "case", others))


def test_one_class_against_all_others_is_the_merged_study(tmp_path):
    (merged, parted), (merged_cohort, parted_cohort) = three_classes(0), three_classes(1)
    expected = ks.analyze(merged, "case", **QUICK)
    found = ks.analyze(parted, "case", negative=OTHERS, **QUICK)
    assert all_found(found) == all_found(expected)
    assert found.verdict.sentence == expected.verdict.sentence
    pd.testing.assert_frame_equal(
        ks.validate(ks.lock(found), parted_cohort).table,
        ks.validate(ks.lock(expected), merged_cohort).table,
    )
    ks.write_report(found, tmp_path / "report.html")
    assert "another class" not in (tmp_path / "report.html").read_text("utf-8")


def test_a_class_that_is_named_others_is_that_class():
    _, data = three_classes(0)
    data = ks.Dataset(data.values, data.samples["Class"].replace("mild", OTHERS))
    assert len(ks.screen(data, "case", negative=OTHERS).folds) == 17 + data.classes[OTHERS] < 57


def test_a_subset_keeps_the_spelling_of_its_classes():
    data = synthetic()
    data = ks.Dataset(data.values, pd.Series(np.resize(["AA", "Aa", "aa"], 43), data.samples.index))
    assert data.subset(data.samples.index[:4]).classes == {"AA": 2, "Aa": 1, "aa": 1}


def test_listed_genes_stand_for_their_features(all1):
    probes = all1.symbols[all1.symbols == "ABL1"].index
    result = ks.screen(all1, "T", candidates=["abl1", "38147_AT"], include="CD3D", cutoff=0)
    assert set(result.candidates) == {*probes, "38147_at", "38319_at"}
    with pytest.raises(ks.KscreenError, match=f"'ABL1' could be '{probes[0]}'"):
        ks.screen(all1, "T", include="ABL1")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("sp|P07288|KLK3_HUMAN;tr|M0R1T3|M0R1T3_HUMAN", "P07288;…"),
        ("sp|Q07507|DERM_HUMAN", "Q07507"),
        ("A0A024R8G3-2;P41222", "A0A024R8G3-2;…"),
        ("Cer 18:1;O2/16:0", "Cer 18:1;O2/16:0"),
        ("P07288|S15", "P07288|S15"),
        ("P07288;Q546G3_S15", "P07288;Q546G3_S15"),
        ("TP53|7157", "TP53|7157"),
    ],
)
def test_only_protein_groups_are_shown_by_their_first_accession(name, shown):
    assert brief(name) == shown


def test_protein_groups_that_begin_alike_stay_apart():
    names = ["P07288;O95989;Q9NZJ9", "P07288;Q9NZJ9", "Q07507;P41222"]
    assert briefs(names) == [*names[:2], "Q07507;…"]


@needs_shared
def test_maxquant_from_its_own_titles_to_a_short_report(tmp_path):
    path = SHARED / "inputs/proteinGroups.txt.gz"
    data = ks.load(path, {f"LFQ intensity {name}": name[:2] for name in ks.load(path).listed})
    result = ks.analyze(data, "UT", log2=True, include="KLK3", prior_list=True, **QUICK)
    assert result.panel(0)[0].startswith("sp|P07288|KLK3_HUMAN;")
    ks.write_report(result, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8").split("<script>")[0]
    assert max(len(name) for name in data.values) > 80_000
    assert "KLK3_HUMAN" not in f"{result}{ks.lock(result)}{page}"
    assert ks.gsea(data, "UT", log2=True).table["p_value"].min() >= 2 / 252 - 1e-12


def test_a_screens_groups_hold_for_its_holdout_however_it_is_given(tmp_path):
    result = ks.screen(duplicated(0, 30), "case", groups="patient", holdout=0.3, cutoff=0)
    ks.lock(result).save(tmp_path / "panel.json")
    found = ks.validate(ks.load_panel(tmp_path / "panel.json"), result.holdout)
    assert found.table.equals(ks.validate(ks.lock(result), groups="patient").table)
    assert "count each patient once" in " ".join(found.notes)


def test_gaps_in_a_covariate_are_stated_in_the_verdict_and_the_methods(tmp_path):
    data = noise(0, 20)
    age = pd.Series(np.arange(60.0), data.samples.index).sample(frac=1, random_state=0)
    data = ks.Dataset(data.values, data.samples.assign(Age=age.drop(["s0", "s58", "s59"])))
    result = ks.analyze(data, "case", include="age", cutoff=0, **QUICK)
    assert "beyond Age where it is known" in result.verdict.sentence
    assert "missing for 1 case and 2 control samples" in result.verdict.warnings[0]
    ks.write_report(result, tmp_path / "report.html")
    assert "Age was missing for 3 samples" in (tmp_path / "report.html").read_text("utf-8")


def test_a_panel_that_cannot_be_locked_still_gets_its_report(tmp_path):
    result = ks.screen(noise(0, 20), "case", metric="sens", classifier="tree", cutoff=0)
    ks.write_report(result, tmp_path / "report.html")
    assert "No panel was locked" in (tmp_path / "report.html").read_text("utf-8")


def test_options_that_would_be_ignored_are_refused():
    with pytest.raises(ks.KscreenError, match="no option 'batch'"):
        ks.compare(synthetic(), "case", batch="plate")
    with pytest.raises(ks.KscreenError, match="not of reduced panels"):
        ks.added_value(ks.reduce(ks.screen(synthetic(), "case")))


def test_unlabelled_data_have_a_histogram():
    assert sum(plots.histogram(ks.Dataset(synthetic().values), "g0").data[0].y) == 43


def test_an_export_keeps_its_permissions_and_starts_no_row_with_a_formula(tmp_path):
    (path := tmp_path / "table.csv").touch(0o600)
    before = path.stat().st_mode
    write_bytes(table_bytes(pd.DataFrame({"name": ["x\r=1+1", pd.NA], "n": 1}), "csv"), path)
    assert path.stat().st_mode == before
    assert pd.read_csv(path)["name"].fillna("").tolist() == ["x\n=1+1", ""]
