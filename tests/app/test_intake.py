"""Which file is used with which in the dashboard, and the user's say in that. No browser."""

import numpy as np
import pandas as pd
import pytest

import kscreen as ks
from kscreen.app import analysis
from kscreen.app.assay import Assay
from kscreen.app.intake import Intake
from kscreen.app.loading import LABELS, MATRIX
from kscreen.app.pairing import Pairing
from kscreen.app.session import Session
from kscreen.app.store import Store

from forms import FORMS, study
from helpers import do, synthetic


@pytest.fixture
def session():
    session = ks.dashboard(synthetic()).session
    do(session, analysis.analyze, session, verdict=False)
    return session


def offers(session):
    return dict(session.jobs.message.offers)


def upload(session, folder, kind, content, name=None):
    (folder / "upload").write_text(content)
    do(session, Intake(session).load_upload, kind, folder / "upload", name or f"{kind}.csv")
    assert not (folder / "upload").exists()


def test_a_new_study_replaces_the_old_only_once_both_files_fit(session, tmp_path):
    old, outcome, new = session.loaded, session.screened, synthetic(seed=5, n_features=5)
    upload(session, tmp_path, MATRIX, new.values.T.to_csv())
    assert "load the class labels" in session.jobs.message.text
    upload(session, tmp_path, LABELS, "id,Class\nP1,a\nP2,b\n")
    assert "No sample name" in session.jobs.message.text
    upload(session, tmp_path, LABELS, "")
    assert "is empty" in session.jobs.message.text
    assert (session.loaded, session.screened) == (old, outcome)
    upload(session, tmp_path, LABELS, new.samples.to_csv())
    assert session.loaded.data.values.shape == (43, 5)
    assert session.waiting == {}


def test_a_file_of_another_study_is_not_paired_with_the_old_one(session, tmp_path):
    old = synthetic()
    upload(session, tmp_path, MATRIX, old.values.T.to_csv())
    upload(session, tmp_path, LABELS, old.samples.to_csv())
    loaded = session.loaded
    upload(session, tmp_path, MATRIX, synthetic(n_cases=5).values.T.to_csv())
    assert session.loaded is loaded
    assert "Only 31 of 43 sample names match" in session.jobs.message.text
    upload(session, tmp_path, MATRIX, (old.values * 2).T.to_csv())
    assert "paired with the class labels loaded before" in session.jobs.message.text


def test_one_files_error_outlasts_the_next_files_success(session, tmp_path):
    (tmp_path / "bad").write_text("")
    with session.jobs.changing():
        Intake(session).load_upload(MATRIX, tmp_path / "bad", "bad.csv")
        Intake(session).load_example("ALL1")
    session.jobs.wait()
    assert "is empty" in session.jobs.message.text


def upload_file(session, folder, kind, path):
    copy = folder / f"upload-{kind}"
    copy.write_bytes(path.read_bytes())
    do(session, Intake(session).load_upload, kind, copy, path.name)


@pytest.mark.parametrize(
    "form", [name for name in FORMS if "frame" not in name and name != "annotated"]
)
def test_every_form_loads_by_upload_and_its_code_reproduces_it(
    session, tmp_path, monkeypatch, form
):
    values, labels = study(0)
    for kind, path in zip((MATRIX, LABELS), FORMS[form](values, labels, tmp_path), strict=False):
        upload_file(session, tmp_path, kind, path)
    assert session.loaded.data.samples["Class"].to_dict() == labels.to_dict()
    assert (session.waiting, session.draft, list(offers(session))) == ({}, None, ["Undo"])
    monkeypatch.chdir(tmp_path)
    exec(session.loaded.code, names := {"ks": ks})
    assert names["data"].values.equals(session.loaded.data.values)


def test_questions_about_a_file_are_answered_by_a_click_and_can_be_changed(
    session, tmp_path, monkeypatch
):
    data, old = synthetic(seed=3), session.loaded
    about = data.samples.rename(columns={"Class": "arm"}).assign(
        sex=["F", "M"] * 21 + ["F"], site=1
    )
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        data.values.T.to_excel(book, sheet_name="Raw")
        (data.values.T + 9).to_excel(book, sheet_name="Scaled")
    about.to_csv(tmp_path / "about.csv")
    upload_file(session, tmp_path, MATRIX, tmp_path / "book.xlsx")
    do(session, dict(session.jobs.message.offers)["Raw"])
    upload_file(session, tmp_path, LABELS, tmp_path / "about.csv")
    assert (session.loaded, session.draft.reading.class_columns) == (old, ("arm", "sex"))
    do(session, Pairing(session).rejoin, class_column="sex")
    do(session, Intake(session).choose_sheet, MATRIX, "Scaled")
    do(session, Pairing(session).rejoin, samples_in="rows")
    assert "No sample name" in session.jobs.message.text
    monkeypatch.chdir(tmp_path)
    exec(session.loaded.code, names := {"ks": ks})
    for found in (session.loaded.data, names["data"]):
        assert found.classes == {"F": 22, "M": 21}
        assert found.values.min(axis=None) > 3


DATA = synthetic(n_features=80)
OTHER_CLASSES = pd.Series(np.resize(["x", "y"], 43), DATA.samples.index, name="Class")


@pytest.fixture
def studying(session, tmp_path):
    """A session on two files, with preprocessing of the user's choice."""
    upload(session, tmp_path, MATRIX, DATA.values.T.to_csv(), "m.csv")
    upload(session, tmp_path, LABELS, DATA.samples.to_csv(), "l.csv")
    do(session, session.change_settings, normalize="median")
    return session


def test_a_matrix_with_its_own_classes_keeps_them(studying, tmp_path):
    upload(studying, tmp_path, MATRIX, (DATA.values + 1).join(OTHER_CLASSES).to_csv())
    assert (set(studying.loaded.data.classes), list(studying.shown_files)) == ({"x", "y"}, [MATRIX])
    assert "Preprocessing is automatic again" in studying.jobs.message.text
    do(studying, offers(studying)["Use l.csv"])
    assert studying.loaded.data.classes == DATA.classes


def test_labels_that_wait_are_in_view_and_neither_block_nor_shrink_a_study(studying, tmp_path):
    other = DATA.values.rename(index="n{}".format)
    few = OTHER_CLASSES[:8].rename("n{}".format).to_csv()
    upload(studying, tmp_path, LABELS, few, "few.csv")
    assert studying.shown_files[LABELS].name == "few.csv"
    upload(studying, tmp_path, MATRIX, other.T.to_csv())
    assert "labels only 8 of 43 samples" in studying.jobs.message.text
    assert (list(studying.waiting), len(studying.draft.data.samples)) == ([MATRIX], 43)
    do(studying, Pairing(studying).remove, MATRIX)
    assert (studying.waiting, studying.shown.data.hash) == ({}, studying.loaded.data.hash)

    upload(studying, tmp_path, LABELS, few, "few.csv")
    values, labels = study(0)
    upload_file(studying, tmp_path, MATRIX, *FORMS["geo"](values, labels, tmp_path))
    assert (studying.loaded.data.values.shape, studying.waiting) == (values.shape, {})
    assert "Removed few.csv" in studying.jobs.message.text


def test_labels_given_as_the_matrix_are_asked_about_and_can_be_undone(studying, tmp_path):
    before, request = studying.loaded, studying.request
    clinical = DATA.values.iloc[:, :3].set_axis(["CRP", "LDH", "PSA"], axis=1).join(OTHER_CLASSES)
    upload(studying, tmp_path, MATRIX, clinical.to_csv())
    assert studying.loaded is before
    do(studying, offers(studying)["Data matrix"])
    assert studying.loaded.data.values.shape == (43, 3)
    do(studying, offers(studying)["Undo"])
    assert (studying.loaded, studying.request) == (before, request)
    upload(studying, tmp_path, MATRIX, clinical.to_csv())
    do(studying, offers(studying)["Class labels"])
    assert (studying.loaded.data.values.shape, "PSA" in studying.loaded.data.samples) == (
        (43, 80),
        True,
    )


def test_the_same_matrix_again_changes_nothing(studying, tmp_path):
    before = studying.loaded, studying.request
    upload(studying, tmp_path, MATRIX, DATA.values.T.to_csv(), "m.csv")
    assert (studying.loaded, studying.request) == before
    assert "in use already" in studying.jobs.message.text


@pytest.mark.parametrize("kind", [MATRIX, LABELS])
def test_either_file_can_be_removed_and_loaded_again_with_every_tab_open(tmp_path, kind):
    session = ks.dashboard().session
    contents = {MATRIX: DATA.values.T.to_csv(), LABELS: DATA.samples.to_csv()}
    for each, content in contents.items():
        upload(session, tmp_path, each, content)
    do(session, analysis.analyze, session, verdict=False)
    for tab in range(5):
        do(session, session.open_tab, tab)
    do(session, Pairing(session).remove, kind)
    assert (session.jobs.message.kind, kind in session.shown_files) == ("info", False)
    assert not session.loaded or not session.loaded.data.classes
    upload(session, tmp_path, kind, contents[kind])
    assert (session.loaded.data.hash, session.waiting) == (DATA.hash, {})


def test_a_time_and_an_event_are_used_without_classes(session, tmp_path):
    outcome = pd.DataFrame(
        {"time": range(1, 44), "event": np.resize([0, 1], 43)}, DATA.samples.index
    )
    upload(session, tmp_path, MATRIX, DATA.values.T.to_csv())
    upload(session, tmp_path, LABELS, outcome.to_csv())
    do(session, Pairing(session).use_draft)
    assert (session.loaded.data.classes, list(session.loaded.data.samples)) == (
        {},
        ["time", "event"],
    )
    do(session, analysis.analyze, session)
    assert "no class labels" in session.jobs.message.text


def test_roles_and_answers_outlast_other_labels_and_are_in_the_code(session, tmp_path, monkeypatch):
    cells = DATA.values.T.astype(object)
    cells.iloc[3, 4] = "ND"
    upload(session, tmp_path, MATRIX, text := cells.to_csv(), "m.csv")
    do(session, offers(session)["Too low to measure"])
    upload(session, tmp_path, LABELS, DATA.samples.to_csv())
    do(session, Pairing(session).rejoin, roles={"g1": "sample column", "00002": "ignored"})
    upload(session, tmp_path, LABELS, OTHER_CLASSES.to_csv(), "l.csv")
    data = session.loaded.data
    assert (data.values.shape, data.below_limit.sum(axis=None), "g1" in data.samples) == (
        (42, 79),
        1,
        True,
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.csv").write_text(text)
    OTHER_CLASSES.to_csv("l.csv")
    exec(session.loaded.code, names := {"ks": ks})
    assert names["data"].hash == data.hash


def upload_cohort(session, folder, kind, table, name):
    table.to_csv(folder / name)
    do(session, Assay(session).load_cohort, kind, folder / name, name)


@pytest.mark.parametrize("prefix", ["second ", "first "])
def test_a_second_cohorts_labels_may_come_before_its_matrix(session, tmp_path, prefix):
    do(session, Assay(session).lock)
    first, second = (
        ks.Dataset(data.values.add_prefix(start, axis=0), data.samples.add_prefix(start, axis=0))
        for data, start in ((synthetic(seed=1), "first "), (synthetic(seed=2), prefix))
    )
    upload_cohort(session, tmp_path, MATRIX, first.values, "m1.csv")
    upload_cohort(session, tmp_path, LABELS, first.samples, "l1.csv")
    upload_cohort(session, tmp_path, LABELS, second.samples, "l2.csv")
    upload_cohort(session, tmp_path, MATRIX, second.values, "m2.csv")
    if prefix == "first ":  # The labels fit both, so only the user can tell.
        assert session.cohort_calls.validation is None
        do(session, offers(session)["Validate with l2.csv"])
    assert session.cohort_calls.validation.auc == ks.validate(session.locked, second).auc


def test_a_new_file_with_groups_of_its_own_is_called(session, tmp_path):
    do(session, Assay(session).lock)
    new = synthetic(seed=1).values.assign(Group=np.resize(["day 1", "day 7", ""], 43))
    upload_cohort(session, tmp_path, MATRIX, new, "new.csv")
    assert session.cohort_calls.calls["predicted"].equals(session.locked.predict(new)["predicted"])
    assert len(session.cohort_calls.calls) == 43


def test_labels_that_are_left_over_do_not_overrule_a_matrixs_own(studying, tmp_path):
    do(studying, Pairing(studying).remove, MATRIX)
    upload(studying, tmp_path, MATRIX, DATA.values.join(OTHER_CLASSES).to_csv())
    assert (set(studying.loaded.data.classes), list(offers(studying))) == (
        {"x", "y"},
        ["Use l.csv"],
    )


def test_other_labels_keep_the_roles_in_the_matrix_and_may_list_more_samples(studying, tmp_path):
    upload(studying, tmp_path, LABELS, DATA.samples.assign(age=50).to_csv())
    upload(studying, tmp_path, LABELS, "id,Class\nP1,a\nP2,b\n")  # These wait for another matrix.
    do(studying, Pairing(studying).rejoin, roles={"g1": "ignored", "age": "ignored"})
    more = pd.concat([OTHER_CLASSES, OTHER_CLASSES.add_prefix("more ")])
    upload(studying, tmp_path, LABELS, more.to_csv())
    assert (studying.loaded.data.values.shape, set(studying.loaded.data.classes)) == (
        (43, 79),
        {"x", "y"},
    )


def test_a_reload_keeps_the_choices_for_a_matrix_that_waits(tmp_path):
    Store(tmp_path, "0" * 12).attach(first := Session())
    upload(first, tmp_path, MATRIX, DATA.values.T.to_csv())
    do(first, Pairing(first).rejoin, roles={"g1": "ignored"})
    Store(tmp_path, "0" * 12).attach(second := Session())
    assert second.draft.data.values.shape == (43, 79)
