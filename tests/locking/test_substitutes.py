"""A panel that is locked, saved and reported with a substitute."""

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kscreen as ks
from kscreen.app import analysis, reporting
from kscreen.app.assay import Assay
from kscreen.screening.members import substituted

from helpers import do
from simulations import planted

DATA, COHORT = (planted(seed, 260, (2, 1.5, 1.5, 1)) for seed in (0, 1))


@pytest.mark.parametrize("place", [0, 150, 240])
def test_it_is_scikit_learns_model_of_the_new_members(place, tmp_path):
    result = ks.analyze(DATA, "case", classifier="logistic", shuffles=39, outer_repeats=1)
    old, *kept = result.panel(0)
    new = ks.substitutes(result, old, among=260).index[place]
    ks.lock(result, replace={old: new}).save(tmp_path / "panel.json")
    panel = ks.load_panel(tmp_path / "panel.json")
    assert sorted(panel.members) == sorted([*kept, new])
    assert panel.notes == (panel.expectation, f"{new} stands in for {old}.")
    assert "No verdict" in panel.expectation
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
    model.fit(DATA.values[panel.members], DATA.samples["Class"] == "case")
    expected = model.decision_function(COHORT.values[panel.members])
    assert panel.predict(COHORT)["score"].tolist() == pytest.approx(expected, abs=1e-4)

    ks.write_report(result, tmp_path / "report.html", panel=panel, cohort=COHORT)
    report = (tmp_path / "report.html").read_text("utf-8")
    assert f"with {new} in place of {old}" in report
    assert ks.validate(panel, COHORT).headline in report


def test_its_screening_score_is_the_one_that_was_listed():
    result = ks.screen(DATA, "case", ranker="mrmr", cutoff=0.5)  # ELM minds the members' order.
    old = result.panel(3)[1]
    for new, score in ks.substitutes(result, old, 3)["score"][::25].items():
        assert substituted(result, 3, {old: new}).scores[0] == score


@pytest.mark.parametrize(
    ("swaps", "cause"),
    [
        ({"g200": "g5"}, "not in that panel"),
        ({"g0": "g1"}, "in that panel already"),
        ({"g0": "absent"}, "'absent' cannot be a substitute"),
        ({"g0": "g9"}, "'g9' cannot be a substitute"),
        (["g0", "g5"], "maps a marker"),
    ],
)
def test_what_cannot_be_swapped_is_named(swaps, cause):
    with pytest.raises(ks.KscreenError, match=cause):
        ks.lock(ks.screen(DATA, "case", candidates=["g0", "g1", "g2"]), replace=swaps)


def test_the_dashboard_reports_what_was_locked_whichever_row_is_picked():
    session = ks.dashboard(DATA).session
    do(session, analysis.analyze, session, verdict=False, holdout=0.3)
    do(session, session.pick, 2)
    old, assay = session.screened.result.panel(2)[0], Assay(session)
    do(session, assay.lock, replace={old: "g77"})
    do(session, assay.test, True)
    do(session, session.pick, 0)
    content = reporting._content(session)
    assert (content.row, content.panel.replaced) == (2, ((old, "g77"),))
    assert content.validation is session.cohort_calls.validation
