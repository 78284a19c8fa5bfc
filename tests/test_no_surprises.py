"""An option is honoured or refused, and nothing is left out or claimed in silence."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import kscreen as ks
from kscreen.cli.commands import commands

import omics
from helpers import QUICK, synthetic, write
from simulations import duplicated, module_study, planted


@pytest.mark.parametrize(
    "call",
    [
        lambda data: ks.screen(data, "case", beam_width=5),
        lambda data: ks.screen(data, "case", candidates=["g0", "g1", "g2"], top_x=5),
        lambda data: ks.compare(data, "case", methods="lda", top_x=5),
        lambda data: ks.compare(data, "case", methods="tsp", n_features=5),
        lambda data: ks.compare(data, "case", methods=[ks.NetworkForest()], network=None),
        lambda data: ks.top_pairs(data, "case", impute="half-min"),
        lambda data: ks.project(data, groups="patient"),
        lambda data: ks.cluster(data, positive="case"),
        lambda data: ks.power(sizes=[30], thresholds={40: 1.0}),
        lambda data: ks.Dataset(data.values, class_column="Group"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(call):
    with pytest.raises(ks.KscreenError):
        call(duplicated(0, 12))


def analyze(tmp_path, *options):
    files = map(str, write(planted(0, 20, (1.5, 1), 80), tmp_path))
    typed = ["analyze", *files, "--positive", "case", *map(str, options)]
    return CliRunner().invoke(commands, typed)


@pytest.mark.parametrize(
    "typed", ["--markers-only", "--sample-names", "--with-samples", "--no-verdict --shuffles 99"]
)
def test_the_command_refuses_an_option_that_would_do_nothing(typed, tmp_path):
    assert "has no effect without" in str(analyze(tmp_path, *typed.split()).exception)


def test_a_specificity_sets_the_locked_threshold_whatever_the_measure(tmp_path):
    path, result = tmp_path / "panel.json", ks.screen(planted(0, 20, (1.5, 1), 80), "case")
    assert analyze(tmp_path, "--specificity", 0.9, "--lock", path, "--no-verdict").exit_code == 0
    expected = ks.lock(result, specificity=0.9).fitted.threshold
    assert ks.load_panel(path).fitted.threshold == pytest.approx(expected)
    assert expected != ks.lock(result).fitted.threshold
    verdict = ks.analyze(result.data, "case", specificity=0.9, **QUICK).verdict
    assert "at a specificity of 0." in verdict.sentence


def test_one_failed_output_stops_no_other(tmp_path):
    paths = [tmp_path / name for name in ("saved", "panels.csv", "panel.json", "report.html")]
    outputs = [
        each
        for pair in zip(("--save", "-o", "--lock", "--report"), paths, strict=True)
        for each in pair
    ]
    run = analyze(tmp_path, "--classifier", "GaussianNB", "--top-x", 3, "--no-verdict", *outputs)
    assert (run.exit_code, "cannot be saved without storing code" in run.output) == (1, True)
    assert [path.exists() for path in paths] == [True, True, False, True]


def test_the_commands_take_values_as_loaded_and_check_quality(tmp_path):
    files = list(map(str, write(data := omics.gene_panel(0), tmp_path)))
    output = ["-o", str(tmp_path / "out.csv")]
    plain = ["--normalize", "none", "--no-log2", "--groups", "none"]
    for typed, options in (([], {}), (plain, {"normalize": None, "log2": False})):
        assert CliRunner().invoke(commands, ["rank", *files, *typed, *output]).exit_code == 0
        assert list(pd.read_csv(output[1])["Feature"]) == list(ks.rank(data, **options).index)
    assert "No sample is flagged" in CliRunner().invoke(commands, ["qc", *files, *output]).output
    assert list(pd.read_csv(output[1])["detected"]) == list(ks.qc(data)["detected"])


def test_chance_is_what_shuffled_labels_give(all2):
    found, counts = ks.noise_floor(all2, "relapse", method="vartest"), []
    for seed in range(12):
        labels = (
            all2.samples["Class"].sample(frac=1, random_state=seed).set_axis(all2.samples.index)
        )
        scores = ks.rank(ks.Dataset(all2.values, labels), "relapse", method="vartest")["score"]
        counts.append((scores < found.threshold).sum())
    assert 20 < np.mean(counts) / 2 < found.n_by_chance < 2 * np.mean(counts)
    summary = ks.compare_rankers(all2, "relapse", methods=["vartest"]).summary
    assert summary["n_by_chance"].item() == found.n_by_chance


def test_classes_too_small_to_rank_are_named_and_own_clusters_get_no_test():
    data = synthetic()
    labels = data.samples["Class"].mask(data.samples.index < "00002", "rare")
    notes = ks.rank(ks.Dataset(data.values, labels), method="f").attrs["notes"]
    assert notes == ("Compared 2 of the 3 classes. Left out, with under 3 samples: 'rare'.",)
    clusters = ks.cluster(data, k=2).as_classes()
    assert ks.rank(clusters)[["p_value", "q_value"]].isna().all(axis=None)
    assert "no evidence of signal" in repr(ks.noise_floor(clusters))


def test_validation_counts_the_samples_that_have_no_label():
    panel, cohort = ks.lock(ks.screen(synthetic(), "case")), synthetic(seed=1)
    found = ks.validate(panel, ks.Dataset(cohort.values, cohort.samples["Class"].iloc[3:]))
    assert "Left out 3 samples with no label: '00000'" in " ".join(found.notes)


def test_swapped_network_files_are_refused():
    _, network, _ = module_study(0, 20, 200)
    with pytest.raises(ks.KscreenError, match="holds targets and not interactions"):
        ks.load_network(network.targets, network.interactions)
    with pytest.raises(ks.KscreenError, match="holds interactions and not targets"):
        ks.load_network("go", network.interactions)


@pytest.mark.parametrize("options", [{"holdout": 0.3}, {"groups": None}])
def test_a_report_refuses_a_comparison_of_other_samples(options, tmp_path):
    data, path = duplicated(0, 12), tmp_path / "report.html"
    result, quick = ks.screen(data, "case", **options), {"methods": "lda", "repeats": 1}
    with pytest.raises(ks.KscreenError, match="same holdout and groups"):
        ks.write_report(result, path, comparison=ks.compare(data, "case", **quick))
    ks.write_report(result, path, comparison=ks.compare(data, "case", **quick, **options))


def test_the_formula_holds_for_negative_values():
    data = planted(0, 20, (2, 2, 2))
    data = ks.Dataset(300 * np.exp(data.values) - 200, data.samples)
    panel = ks.lock(ks.screen(data, "case", classifier="lda", log2=True))
    formula = panel.formula.removeprefix("score = ").replace("[", "").replace("]", "")
    found = eval(formula, {"log2": np.log2, "max": np.maximum}, dict(data.values))
    assert (data.values[panel.members] < 0).any(axis=None)
    np.testing.assert_allclose(found, panel.calls(data)["score"], atol=1e-3)


@pytest.mark.parametrize("is_narrow", [False, True])
def test_a_sample_of_nothing_but_zeros_gets_no_call(all1, is_narrow):
    for data, positive in ((all1, "T"), (omics.rna_seq(0, 10), "case")):
        panel = ks.lock(ks.screen(data, positive), markers_only=is_narrow)
        values = data.values[panel.members] if is_narrow else data.values
        with pytest.warns(UserWarning, match="Made no call"):
            calls = panel.predict(values.mul(np.arange(len(values)) > 0, axis=0))
        assert calls["score"].isna().tolist() == [True] + [False] * (len(values) - 1)


def test_absent_markers_are_a_finding_and_a_few_absent_references_no_obstacle():
    data = omics.proteomics(0, 10)
    panel = ks.lock(ks.screen(data, "case"))
    lacking = data.values.assign(**dict.fromkeys(panel.members, np.nan))
    assert (panel.calls(ks.Dataset(lacking))["predicted"] == "control").all()
    fewer = ks.Dataset(data.values.drop(columns=list(panel.features[-20:])))
    assert panel.calls(fewer)["score"].corr(panel.calls(data)["score"]) > 0.99


def test_a_failed_run_gets_no_call_although_gaps_mean_low():
    data = omics.proteomics(0, 10)
    panel, values = ks.lock(ks.screen(data, "case")), data.values.copy()
    strongest = values.iloc[0].drop(panel.markers).nlargest(25).index
    values.loc[values.index[0], ~values.columns.isin(strongest)] = np.nan
    calls = panel.calls(ks.Dataset(values, data.samples))
    assert calls["predicted"].isna().tolist() == [True] + [False] * 39


def test_a_panel_that_skips_normalising_says_what_that_costs(tmp_path):
    result = ks.screen(omics.gene_panel(0, 10), "case")
    ks.lock(result, markers_only=True).save(path := tmp_path / "panel.json")
    assert "depth or loading" in ks.load_panel(path).notes[-1]
    assert "depth or loading" not in repr(ks.lock(result))


def test_a_report_counts_the_samples_that_were_left_out_before(tmp_path):
    data = omics.gene_panel(0, 10)
    result = ks.screen(data.subset(data.samples.index[2:]), "case")
    ks.write_report(result, path := tmp_path / "report.html")
    assert "Left out before the analysis" in path.read_text("utf-8")
    assert "We had left out 2 other samples." in path.read_text("utf-8")


def test_a_command_names_its_own_options(tmp_path):
    data = omics.gene_panel(0, 10)
    data.values.join(data.samples).to_csv(path := tmp_path / "study.csv")
    said = CliRunner().invoke(commands, ["rank", str(path), "--positive", "case"]).stderr
    assert ("--normalize none --no-log2" in said, "normalize=None" in said) == (True, False)
