import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import recall_score, roc_auc_score

import kscreen as ks
from kscreen.engine.classifiers import CLASSIFIERS, classifier_for

import simulations
from helpers import KINDS, QUICK, ROOT, candidates_of, synthetic


def amounts(seed, n_samples=60):
    data = simulations.planted(seed, 30, (1.5, 1.2, 1), n_samples)
    random = np.random.default_rng([seed, 1])
    values = (200 * np.exp(data.values)).round(3).mask(random.random(data.values.shape) < 0.03)
    return ks.Dataset(values, data.samples.assign(sex=random.choice(["F", "M"], n_samples)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_kept_model_is_the_one_that_the_kernel_cross_validates(classifier, kind):
    ranked = candidates_of(synthetic(kind, seed=2), classifier, seed=4)
    problem, members = ranked.problem, [0, 2, 5]
    expected, found = ranked.decisions(members)[0], []
    for tested in map(problem.splits.tested, range(problem.n_splits)):
        training = np.delete(np.arange(43), tested)
        model = classifier_for(classifier).fit(
            problem.values[training][:, members], problem.is_positive[training], 4
        )
        found += model.decide(problem.values[tested][:, members]).tolist()
    np.testing.assert_allclose(
        found, expected, rtol=1e-4, atol=5e-3 if classifier == "svm" else 1e-4
    )


@pytest.mark.filterwarnings("ignore:Filled missing")
@pytest.mark.parametrize(
    "steps",
    [
        {},
        {
            "normalize": "quantile",
            "log2": True,
            "include": "sex",
            "metric": "sens",
            "specificity": 0.3,
        },
    ],
    ids=str,
)
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_saved_panel_calls_each_sample_the_same_in_any_company(tmp_path, classifier, steps):
    data, cohort = amounts(0), amounts(1)
    panel = ks.lock(ks.screen(data, "case", classifier=classifier, cutoff=0, **steps), row=2)
    panel.save(path := tmp_path / "panel.json", with_samples=True)
    opened, expected = ks.load_panel(path), panel.predict(cohort)
    pd.testing.assert_frame_equal(opened.predict(cohort), expected, check_exact=True)
    table = pd.concat([cohort.values.iloc[:, ::-1], cohort.samples["sex"]], axis=1)
    pd.testing.assert_frame_equal(
        opened.predict(table.iloc[[7]]), expected.iloc[[7]], check_exact=True
    )
    assert expected["score"].nunique() > 1
    assert not [name for name in data.samples.index if f'"{name}"' in path.read_text()]
    assert ("patients' marker values" in repr(opened)) == (classifier in ("knn", "svm"))


@pytest.mark.parametrize("classifier", ["lda", "logistic"])
def test_a_linear_panels_formula_gives_its_score(classifier):
    data = amounts(0)
    panel = ks.lock(
        ks.screen(data, "case", classifier=classifier, log2=True, include="sex"), specificity=0.8
    )
    cohort = amounts(1).subset(amounts(1).values.dropna().index)
    formula = panel.formula.replace("[sex is m]", "(sex == 'M')").replace("[", "").replace("]", "")
    found = pd.concat([cohort.values, cohort.samples], axis=1).eval(
        formula.replace("log2(", "1.442695041 * log(")
    )
    np.testing.assert_allclose(found["score"], panel.predict(cohort)["score"], atol=1e-3)


def test_a_chosen_specificity_holds_in_new_samples():
    found = []
    for seed in range(6):
        result = ks.screen(
            simulations.planted(seed, 3, (1, 1, 1), 200), "case", classifier="lda", cutoff=0
        )
        found.append(
            ks.validate(
                ks.lock(result, specificity=0.95), simulations.planted(99, 3, (1, 1, 1), 2000)
            ).specificity
        )
    assert np.mean(found) == pytest.approx(0.95, abs=0.025)


def test_a_cohort_of_only_the_markers_needs_a_refit_after_normalisation(tmp_path):
    result = ks.analyze(amounts(0), "case", normalize="median", shuffles=39, outer_repeats=1)
    cohort = amounts(1)
    markers = cohort.values[result.panel(0)].dropna()
    with pytest.raises(ks.KscreenError, match="normalises each sample over 30.*markers_only=True"):
        ks.lock(result).predict(markers)
    refitted = ks.lock(result, markers_only=True)
    markers.T.to_csv(tmp_path / "assay.csv")
    assert refitted.predict(tmp_path / "assay.csv").equals(refitted.predict(markers))
    assert ks.lock(result).expectation == result.verdict.sentence
    assert "No verdict" in refitted.expectation == ks.lock(result, row=1).expectation
    with pytest.raises(
        ks.KscreenError, match=f"lacks '{result.panel(0)[1]}', which the panel needs"
    ):
        refitted.predict(markers.drop(columns=result.panel(0)[1]))
    with pytest.raises(ks.KscreenError, match="more than once"):
        refitted.predict(pd.concat([markers, markers.iloc[:, :1]], axis=1))


def test_gaps_in_a_cohort_are_named_and_a_sample_with_no_marker_gets_no_call():
    panel, values = ks.lock(ks.screen(amounts(0), "case")), amounts(1).values.fillna(200)
    values.loc["s0", panel.members], values.loc["s1", panel.members[0]] = np.nan, np.nan
    with pytest.warns(UserWarning, match="Filled missing .* 's1'|no call.* 's0'") as caught:
        calls = panel.predict(values.assign(Class=["a", "b", None] * 20))
    assert (len(caught), calls["predicted"].isna().tolist()) == (2, [True] + [False] * 59)


def test_validation_agrees_with_scikit_learn_and_bayes():
    panel, cohort = ks.lock(ks.screen(amounts(0), "case", log2=True)), amounts(1, 400)
    found = ks.validate(panel, cohort, prevalence=0.02)
    is_case, scores = cohort.samples["Class"] == "case", panel.calls(cohort)["score"]
    sensitivity, specificity = (
        recall_score(is_case, scores > 0, pos_label=side) for side in (True, False)
    )
    ppv = sensitivity * 0.02 / (sensitivity * 0.02 + (1 - specificity) * 0.98)
    npv = specificity * 0.98 / (specificity * 0.98 + (1 - sensitivity) * 0.02)
    expected = [
        roc_auc_score(is_case, scores),
        sensitivity,
        specificity,
        ((scores > 0) == is_case).mean(),
        ppv,
        npv,
    ]
    np.testing.assert_allclose(found.table["estimate"], expected)
    assert ((found.table["low"] < expected) & (found.table["high"] > expected)).all()
    observed, predicted = calibration_curve(
        is_case, found.calls["probability"], n_bins=10, strategy="quantile"
    )
    np.testing.assert_allclose(
        found.calibration[["observed", "probability"]].T, [observed, predicted]
    )
    assert not found.shift["is_large"].any()

    moved = cohort.values.assign(**{panel.members[1]: cohort.values[panel.members[1]] * 1000})
    renamed = ks.Dataset(moved, cohort.samples["Class"].map({"case": "1", "control": "0"}))
    with pytest.raises(ks.KscreenError, match="which means 'case' with positive="):
        ks.validate(panel, renamed)
    shifted = ks.validate(panel, renamed, positive=1)
    assert shifted.shift["is_large"].tolist() == [False, True, False]
    assert f"scale of '{panel.members[1]}' differs" in shifted.notes[0]


@pytest.mark.parametrize(
    "disguise",
    [lambda values, members: values.astype("float32"), lambda values, members: values[members]],
)
def test_training_samples_are_refused_under_any_name_also_from_a_file(tmp_path, disguise):
    data, fresh = amounts(0), amounts(1)
    ks.lock(ks.screen(data, "case")).save(tmp_path / "panel.json")
    panel = ks.load_panel(tmp_path / "panel.json")
    assert (
        ks.validate(panel, ks.Dataset(disguise(fresh.values, panel.members), fresh.samples)).auc
        > 0.7
    )
    values = fresh.values
    values.loc["s9"] = data.values.dropna().iloc[0]
    cohort = ks.Dataset(disguise(values, panel.members), fresh.samples)
    for knowing, options in ((ks.lock(ks.screen(data, "case")), {}), (panel, {"training": data})):
        with pytest.raises(ks.KscreenError, match="1 sample that the panel was trained on: 's9'"):
            ks.validate(knowing, cohort, **options)
    assert "cannot tell that these are all new" in " ".join(ks.validate(panel, cohort).notes)
    renamed = disguise(data.values, panel.members).rename(index=lambda name: f"new {name}")
    with pytest.raises(ks.KscreenError, match="the 60 samples that the panel was trained on"):
        ks.validate(panel, ks.Dataset(renamed, data.samples.set_axis(renamed.index)))


def test_coarse_values_are_not_taken_for_training_samples_by_chance():
    def genotypes(seed):
        data = simulations.planted(seed, 40, (1.5, 1.5, 1.5), 60 + 900 * seed)
        return ks.Dataset(data.values.round().clip(0, 2), data.samples)

    panel, fresh = ks.lock(ks.screen(genotypes(0), "case")), genotypes(1)
    assert (
        ks.validate(panel, fresh).auc
        == ks.validate(panel, ks.Dataset(fresh.values[panel.members], fresh.samples)).auc
    )
    with pytest.raises(ks.KscreenError, match="60 samples that the panel was trained on"):
        ks.validate(panel, genotypes(0))


def test_the_holdout_is_the_default_cohort_and_the_whole_data_are_refused():
    data = amounts(0)
    panel = ks.lock(result := ks.screen(data, "case", holdout=0.3))
    assert list(ks.validate(panel).calls.index) == list(result.holdout.samples.index)
    with pytest.raises(ks.KscreenError, match="42 samples that the panel was trained on"):
        ks.validate(panel, data)


def test_any_classifier_predicts_but_only_ours_are_saved_as_panels(tmp_path):
    forest = RandomForestClassifier(3, max_depth=2)
    result = ks.screen(synthetic(), "case", classifier=forest, top_x=3, cutoff=0)
    assert (
        ks.lock(result).predict(synthetic())["predicted"] == synthetic().samples["Class"]
    ).mean() > 0.7
    with pytest.raises(ks.KscreenError, match="cannot be saved without storing code"):
        ks.lock(result).save(tmp_path / "panel.json")
    result.save(tmp_path / "result")
    assert (
        ks.load_result(tmp_path / "result").settings.classifier.get_params() == forest.get_params()
    )
    assert [path.name for path in tmp_path.iterdir()] == ["result"]


def stored_study():
    data = amounts(0)
    options = {
        "include": "sex",
        "one_per": {"g0": "A", "g1": "A"},
        "log2": True,
        "size": (2, 3),
        "repeats": 2,
    }
    return data, ks.analyze(
        data, "case", classifier="logistic", holdout=0.2, shuffles=39, outer_repeats=1, **options
    )


def test_a_result_reopens_whole_and_only_with_its_own_data(tmp_path):
    data, result = stored_study()
    for saved in (result, ks.reduce(result)):
        saved.save(path := tmp_path / "result.kscreen")
        opened = ks.load_result(path)
        assert (repr(opened), opened.settings) == (repr(saved), saved.settings)
        for name in ("table", "repeated_folds", "cutoff_counts", "feature_counts"):
            assert getattr(opened, name).equals(getattr(saved, name))
        assert ks.not_worse(opened).equals(ks.not_worse(saved))
    assert ks.marker_usage(opened.reduced_from).equals(ks.marker_usage(result))
    assert opened.reduced_from.verdict.noise_counts.equals(result.verdict.noise_counts)
    with pytest.raises(ks.KscreenError, match="needs the data"):
        ks.lock(opened)
    reordered = ks.Dataset(data.values.iloc[::-1], data.samples)
    assert repr(ks.lock(ks.load_result(path, reordered))) == repr(ks.lock(saved))
    for other in (
        ks.Dataset(data.values + 1e-9, data.samples),
        ks.Dataset(data.values, data.samples.assign(sex="F")),
    ):
        with pytest.raises(ks.KscreenError, match="came from other data"):
            ks.load_result(path, other)


@pytest.mark.filterwarnings("ignore:Filled missing")
def test_files_of_the_first_format_still_open():
    data, expected = stored_study()
    result = ks.load_result(ROOT / "tests/data/result_1.kscreen", data)
    assert (result.verdict.n_shuffles, list(result.verdict.winner)) == (39, result.panel(0))
    pd.testing.assert_frame_equal(result.table, expected.table)
    found = ks.load_panel(ROOT / "tests/data/panel_1.json").predict(amounts(1))
    pd.testing.assert_frame_equal(found, ks.lock(expected).predict(amounts(1)))


@pytest.mark.parametrize(
    ("name", "load"), [("panel_1.json", ks.load_panel), ("result_1.kscreen", ks.load_result)]
)
def test_a_damaged_file_is_refused_or_unharmed(tmp_path, name, load):
    random, whole = np.random.default_rng(0), (ROOT / "tests/data" / name).read_bytes()
    expected, n_refused = repr(load(ROOT / "tests/data" / name)), 0
    for trial in range(150):
        damaged = bytearray(whole[: random.integers(len(whole)) + 1] if trial % 4 == 0 else whole)
        damaged[random.integers(len(damaged))] = random.choice(list(b'07"x\xff'))
        (tmp_path / name).write_bytes(damaged)
        try:
            assert repr(load(tmp_path / name)) == expected
        except ks.KscreenError:
            n_refused += 1
    assert n_refused > 100


def test_a_newer_file_and_one_of_the_other_kind_are_named(tmp_path):
    panel, result = ROOT / "tests/data/panel_1.json", ROOT / "tests/data/result_1.kscreen"
    (tmp_path / "panel").write_text(json.dumps(json.loads(panel.read_text()) | {"version": 3}))
    with zipfile.ZipFile(tmp_path / "result", "w") as archive:
        archive.writestr("result.json", json.dumps({"format": "kscreen result", "version": 3}))
    for load, path, message in [
        (ks.load_panel, tmp_path / "panel", "version 3 .* newer kscreen"),
        (ks.load_result, tmp_path / "result", "version 3 .* newer kscreen"),
        (ks.load_panel, result, "not a panel"),
        (ks.load_result, panel, "not a result"),
    ]:
        with pytest.raises(ks.KscreenError, match=message):
            load(path)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "result").write_text("old")
    monkeypatch.setattr("pathlib.Path.replace", fail)
    with pytest.raises(ks.KscreenError, match="No space left"):
        ks.screen(synthetic(), "case").save(tmp_path / "result")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_few_rounded_markers_give_away_the_training_set_and_no_other(size):
    def logs(seed, n_samples):
        data = simulations.planted(seed, 20, (2, 2, 2), n_samples)
        return ks.Dataset(data.values + 7, data.samples)

    panel = ks.lock(ks.screen(data := logs(0, 60), "case", size=size))
    with pytest.raises(ks.KscreenError, match="that the panel was trained on"):
        ks.validate(
            panel,
            ks.Dataset(
                data.values[panel.members].iloc[1:].round(4 if size == 1 else 2), data.samples
            ),
        )
    assert ks.validate(panel, logs(1, 3000)).auc > 0.8


def test_a_class_of_another_name_is_not_taken_for_the_negative():
    panel, cohort = ks.lock(ks.screen(amounts(0), "case")), amounts(1)
    with pytest.raises(ks.KscreenError, match="which means 'control' with negative="):
        ks.validate(
            panel, ks.Dataset(cohort.values, cohort.samples["Class"].replace("control", "benign"))
        )


def test_a_markers_only_table_keeps_every_row_and_its_low_values():
    panel = ks.lock(ks.screen(amounts(0), "case"))
    table = pd.DataFrame([["<LOD"] * 3, [None] * 3, [1, 2, 3]], list("abc"), panel.members, object)
    with pytest.warns(UserWarning, match="no values: 'b'"):
        calls = panel.predict(table)
    assert calls["predicted"].isna().to_dict() == {"a": False, "b": True, "c": False}
    assert panel.predict(table.iloc[:1]).equals(calls.iloc[:1])


def test_a_threshold_that_calls_nobody_is_refused():
    with pytest.raises(ks.KscreenError, match="would call no sample case"):
        ks.lock(ks.screen(amounts(0), "case", classifier="tree", cutoff=0), specificity=0.99)


def test_calls_in_other_units_come_with_a_warning_and_those_in_the_same_do_not():
    panel, cohort = ks.lock(ks.screen(amounts(0), "case", log2=True)), amounts(1).values.dropna()
    cases = cohort[amounts(1).samples["Class"][cohort.index] == "case"]
    for same in (cohort, cases, cases.iloc[:1]):
        assert panel.calls(ks.Dataset(same)).attrs["notes"] == ()
    with pytest.warns(UserWarning, match="The scale of .* differs"):
        panel.predict(cohort * 50)


def test_a_locked_winner_keeps_the_warnings_of_its_verdict():
    result = ks.analyze(simulations.duplicated(1, 50), "case", groups=None, **QUICK)
    assert "'patient' looks like repeated subjects" in ks.lock(result).expectation
