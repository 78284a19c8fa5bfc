"""The dashboard's state, without a browser."""

import subprocess
import sys

import pandas as pd
import pytest

import kscreen as ks
from kscreen.app import analysis
from kscreen.app.assay import Assay
from kscreen.app.code import code_for
from kscreen.app.dashboard import Dashboard
from kscreen.app.intake import Intake
from kscreen.app.jobs import Activity
from kscreen.app.loading import Loaded
from kscreen.app.questions import Question, ask
from kscreen.app.session import Session
from kscreen.app.store import Store
from kscreen.settings import RANKING

from helpers import do, synthetic


@pytest.fixture
def session():
    session = ks.dashboard(synthetic()).session
    do(session, analysis.analyze, session)
    assert session.jobs.message is None
    return session


def test_the_rarer_class_is_positive_and_choosing_the_other_swaps_them(session):
    assert session.screened.result.table.equals(ks.screen(synthetic(), "case").table)
    do(session, session.choose_class, "positive", "control")
    assert session.request[1:3] == ("control", "case")


def test_a_result_is_stale_exactly_while_its_settings_or_data_differ(session):
    assert session.staleness is None
    do(session, session.change_settings, seed=1)
    assert "settings" in session.staleness
    do(session, session.change_settings, seed=0)
    assert session.staleness is None
    do(session, session.use, Loaded(synthetic(seed=1)))
    assert "data" in session.staleness


def test_refining_never_goes_below_the_run_and_a_pick_lifts_the_filter(session):
    scores = session.screened.result.scores
    do(session, session.refine, cutoff=0.1)
    assert session.refinement.cutoff == 0.7
    do(session, session.refine, cutoff=scores[3])
    assert len(session.listed_rows()) == (scores >= scores[3]).sum() < len(scores)
    do(session, session.pick, len(scores) - 1)
    assert session.picked in session.listed_rows()
    do(session, session.refine, keyword="no such feature")
    assert (session.picked, len(session.listed_rows()), session.jobs.message) == (None, 0, None)


def test_reduce_can_be_undone_and_its_code_reproduces_it(session):
    before = session.screened
    do(session, session.change_settings, classifier="nb", top_x=6)
    do(session, analysis.analyze, session)
    whole = session.screened.result
    do(session, analysis.reduce_panels, session)
    names = {"data": synthetic()}
    do(session, session.refine, cutoff=round(whole.scores[9], 4), keyword=whole.panel(0)[0])
    exec(code_for(session.screened, session.refinement), names)
    assert names["table"].equals(session.screened.result.rows(session.listed_rows()))
    assert 0 < len(names["table"]) < len(session.screened.result.table)
    assert not whole.table.equals(before.result.table)
    do(session, session.undo_reduce)
    assert session.screened.result is whole


@pytest.mark.parametrize("control", ["Contrôle", "no_relapse", "healthy donor", "0"])
def test_a_control_is_not_the_positive_class_by_default(control):
    data = synthetic()
    labels = data.samples["Class"].map({"case": control, "control": "nodule"})
    assert Loaded(ks.Dataset(data.values, labels)).likely_classes == ("nodule", control)


def test_a_refused_search_can_be_insisted_on(session):
    do(session, analysis.analyze, session, time_limit=0, top_x=5)
    assert session.screened.result.n_screened == 120
    do(session, dict(session.jobs.message.offers)["Run anyway"])
    assert (session.screened.result.n_screened, session.staleness) == (10, None)


def test_a_full_disk_is_reported_and_the_page_goes_on(tmp_path):
    session = Session()
    Store(tmp_path, None).attach(session)
    next(tmp_path.iterdir()).rmdir()
    do(session, session.use, Loaded(synthetic()))
    assert "will not survive a reload" in session.jobs.message.text
    assert session.request.positive == "case"


def test_an_unexpected_error_is_shown_and_the_page_goes_on(session, monkeypatch):
    monkeypatch.setattr("kscreen.app.analysis.reduce", lambda result: 1 / 0)
    do(session, analysis.reduce_panels, session)
    assert "ZeroDivisionError" in session.jobs.message.text
    assert session.jobs.activity is None


def test_each_tab_keeps_its_own_state_and_a_new_tab_starts_from_the_last(tmp_path):
    def open_tab(tab_id):
        session, store = Session(), Store(tmp_path, tab_id)
        store.attach(session)
        Dashboard(session, store)
        return session, store.tab_id

    first, first_id = open_tab(None)
    do(first, first.use, Loaded(synthetic()))
    do(first, analysis.analyze, first)
    second, second_id = open_tab("../elsewhere")
    assert second.screened.result.table.equals(first.screened.result.table)
    do(second, second.use, Loaded(synthetic(n_features=4)))
    assert open_tab(first_id)[0].staleness is None
    assert open_tab(second_id)[0].loaded.data.values.shape[1] == 4


def test_preprocessing_does_not_carry_over_to_another_study(session):
    do(session, session.change_settings, normalize="median", top_x=5)
    do(session, session.use, Loaded(synthetic(seed=1)))
    assert session.request.settings.changed() == {"top_x": 5}


def test_the_code_of_a_comparison_reproduces_it(session):
    do(session, session.change_settings, min_sd=1.0)
    arguments = session.request.arguments(RANKING) | {"methods": ["auc", "mrmr"]}
    do(session, ask, session, "rankers", Question("", ks.compare_rankers, lambda: arguments))
    exec(session.rankers.code, names := {"data": synthetic(), "ks": ks})
    assert names["found"].ranks.equals(session.rankers.found.ranks)
    assert (len(names["found"].ranks) < 12, session.jobs.message) == (True, None)


def test_two_studies_of_one_name_do_not_share_their_tries(session):
    assert session.n_tried == 1
    do(session, session.use, Loaded(synthetic(seed=1)))
    do(session, analysis.analyze, session, top_x=5, verdict=False)
    assert (session.loaded.data.name, session.n_tried) == (synthetic().name, 1)


def test_the_verdict_follows_the_table_and_counts_the_settings_tried(session):
    assert repr(session.screened.result) == repr(ks.analyze(synthetic(), "case"))
    for changes, n_tried in (
        ({"cutoff": 0.6}, 1),
        ({"top_x": 6}, 2),
        ({"top_x": 10}, 2),
        ({"seed": 1}, 3),
    ):
        do(session, analysis.analyze, session, verdict=False, **changes)
        assert (session.n_tried, session.screened.result.verdict) == (n_tried, None)
    do(session, analysis.judge, session)
    assert session.screened.result.verdict.signal


def test_each_panel_tested_on_a_holdout_is_counted(session):
    do(session, analysis.analyze, session, holdout=0.3, verdict=False)
    assay = Assay(session)
    for row, n_looks in ((0, 1), (0, 1), (1, 2)):
        do(session, session.pick, row)
        do(session, assay.lock)
        do(session, assay.test, True)
        assert (session.locked.members, session.cohort_calls.n_looks) == (
            session.screened.result.panel(row),
            n_looks,
        )


def test_a_changed_list_is_asked_about_again(session):
    do(
        session,
        analysis.analyze,
        session,
        candidates=["g0", "g1", "g2", "g3"],
        prior_list=True,
        shuffles=39,
    )
    assert session.screened.result.verdict.n_shuffles == 39
    do(session, analysis.analyze, session, candidates=["g0", "g1", "g2", "g4"])
    assert session.screened.result.verdict.kind == "untestable"


def test_an_opened_result_finds_its_data_and_its_settings(session, tmp_path):
    ks.screen(data := synthetic(seed=2), "control", top_x=5, normalize="median").save(
        tmp_path / "r"
    )
    do(session, Intake(session).open_result, tmp_path / "r", "r.kscreen")
    do(session, Assay(session).lock)
    assert "needs the data" in session.jobs.message.text
    do(session, session.use, Loaded(data))
    do(session, Assay(session).lock)
    assert (session.staleness, session.request.positive, session.request.settings.top_x) == (
        None,
        "control",
        5,
    )
    assert session.locked.members == session.screened.result.panel(0)


def test_lists_that_the_new_data_lack_do_not_carry_over(session):
    do(session, session.change_settings, include="g11", exclude="g1")
    do(session, session.use, Loaded(synthetic(n_features=5)))
    assert session.request.settings.changed() == {"exclude": ("g1",)}


def test_all_others_can_only_be_the_negative_class():
    data = synthetic()
    labels = pd.Series([*"abc" * 14, "a"], data.samples.index)
    session = ks.dashboard(ks.Dataset(data.values, labels)).session
    do(session, session.choose_class, "negative", "others")
    do(session, analysis.analyze, session, verdict=False)
    assert len(session.screened.result.folds) == 43
    do(session, session.choose_class, "negative", session.request.positive)
    assert (session.request[1:3], session.jobs.message) == (("a", "b"), None)


def test_the_first_page_loads_no_compiler_and_no_plots():
    code = "import sys, kscreen; kscreen.dashboard(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numba", "scipy", "sklearn", "plotly.graph_objects"} & set(loaded) == set()
    assert "kscreen.app.views.data.tab" in loaded


def test_what_is_asked_for_during_a_screen_goes_before_its_verdict(session):
    seen = []
    with session.jobs.changing():
        analysis.analyze(session, shuffles=39, outer_repeats=1)
        session.jobs.start(
            Activity(""), lambda: lambda: seen.append(session.screened.result.verdict)
        )
    session.jobs.wait()
    assert (seen, session.screened.result.verdict.n_shuffles) == ([None], 39)
