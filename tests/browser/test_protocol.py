"""The paper's protocol in a real browser."""

import io
import re
import struct

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import kscreen as ks
from kscreen.examples import EXAMPLES

from driving import eventually, start_app
from helpers import rows_of, synthetic, write


def analyze_example(user, app, name="ALL2"):
    user.open(app.url)
    user.click(f"Example {name}")
    user.click("Next: screen panels")
    user.click("Analyze")
    expect(user.rows).to_have_count(10)
    expect(user.page.locator(".ks-verdict")).to_contain_text("No evidence of signal")


def exported(user, form):
    content = io.BytesIO(user.download(form))
    table = pd.read_csv(content, sep={"CSV": ",", "TSV": "\t"}[form]).astype(object)
    return rows_of(table.where(table.notna(), None))


def test_from_upload_to_export(user, app, all1):
    user.open(app.url)
    user.upload("data matrix", EXAMPLES["ALL1"].matrix)
    expect(user.banner).to_contain_text("load the class labels")
    user.upload("class labels", EXAMPLES["ALL1"].labels)
    for fact in ("12,625", "128", "B (95), T (33)", "4.4 MB", "Every sample has a label"):
        expect(user.summary).to_contain_text(fact)

    names = user.page.locator(".ks-feature option")
    user.click("Summarize")
    expect(names).to_contain_text(list(all1.values.columns[:20]))
    user.page.get_by_placeholder("A feature or gene").first.fill("8319_")
    user.click("Summarize")
    expect(names).to_have_text(["38319_at (CD3D)"])
    mean = all1.values["38319_at"][all1.samples["Class"] == "T"].mean()
    expect(user.page.locator(".ks-statistics")).to_contain_text(f"{mean:.5g}")
    eventually(lambda: sum(user.drawn("histogram", 1, "y")) == 33)

    user.click("Next: screen panels")
    expect(user.field("Class Positive").locator("select")).to_have_value("T (33)")
    user.type("Cutoff", 0.9)
    user.click("Analyze")
    expect(user.outcome).to_contain_text("120 of 120 panels")
    result = ks.screen(all1, "T", cutoff=0.9)
    n_perfect = int((result.scores == 1).sum())
    eventually(lambda: len(user.drawn("best-panels")) == n_perfect)
    assert len(user.drawn("panels-above-cutoff")) == 120
    assert exported(user, "CSV") == rows_of(result.table)

    user.type("Show scores from", 1)
    eventually(lambda: len(user.drawn("panels-above-cutoff")) == n_perfect)
    user.type("Show scores from", 0.5)
    expect(user.field("Show scores from").locator("input").last).to_have_value("0.9")
    user.type("Best panels to draw", 120)
    eventually(lambda: len(user.drawn("best-panels")) == 120)

    user.click("Reduce")
    expect(user.outcome).to_contain_text("reduced panels")
    assert exported(user, "TSV") == rows_of(ks.reduce(result).table)
    user.click("Undo Reduce")
    expect(user.outcome).to_contain_text("120 of 120 panels")

    local = app.url.split("?")[0], "blob:", "data:"
    assert [url for url in user.requests if not url.startswith(local)] == []
    expect(user.page.locator(".modebar-btn, .jupyter-widgets-error-widget")).to_have_count(0)


def test_table_and_plots_select_each_other(user, app, all2):
    analyze_example(user, app)
    result = ks.screen(all2, "relapse")
    user.rows.nth(4).click()
    eventually(lambda: user.drawn("best-panels", 1, "z") == [result.members[4, 2] + 1])
    eventually(lambda: user.drawn("score-by-place", 1) == [5])

    user.click_at(*user.on_screen("best-panels")[0])
    expect(user.picked.locator("td").first).to_have_text("1")

    point = user.plot("score-by-place").locator(".point").nth(37)
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    user.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(user.picked.locator("td")).to_contain_text(["38", *result.table.iloc[37, :3]])


def test_plots_save_for_print_at_the_current_camera(user, app):
    analyze_example(user, app)
    card = ".ks-best-panels"
    first = user.download("Save SVG", card)
    user.click("3D tuning", card)
    eventually(lambda: user.plot("best-panels").locator("canvas").bounding_box()["width"] > 1000)
    user.wait_until_still("best-panels")
    user.page.mouse.move(600, 400)
    user.page.mouse.down()
    user.page.mouse.move(760, 450, steps=6)
    user.page.mouse.up()
    user.wait_until_still("best-panels")
    turned = user.download("Save SVG", card)
    assert b"<image" not in turned
    assert b"F1 rank" in turned

    def drawn_points(svg):
        found = pd.Series([svg.decode()]).str.extractall(
            r'class="point" transform="translate\(([\d.]+),([\d.]+)\)'
        )
        return found.to_numpy(float)

    def shape(points):
        centred = points - points.mean(axis=0)
        return np.sort(centred / np.linalg.norm(centred), axis=0)

    on_screen = shape(np.array(user.on_screen("best-panels")))
    np.testing.assert_allclose(shape(drawn_points(turned)), on_screen, atol=0.005)
    assert abs(shape(drawn_points(first)) - on_screen).max() > 0.02

    png = user.download("Save PNG", card)
    assert png[1:4] == b"PNG"
    assert struct.unpack(">I", png[16:20])[0] > 4000
    assert png[37:41] == b"pHYs"
    user.click("Back to all plots")
    assert b"<image" not in user.download("Save SVG", ".ks-panels-by-cutoff")


def test_errors_and_changes_keep_the_result_but_never_as_current(user, app, tmp_path):
    analyze_example(user, app)
    headline, stale = user.outcome.inner_text(), user.page.locator(".ks-stale")
    bad_files = [
        ("data matrix", "", "is empty"),
        ("data matrix", "id,a,b\nx,1,2\ny,3,<b>high</b>\n", "'<b>high</b>' in row 'y', column 'b'"),
        ("class labels", "id,Class\nP1,a\nP2,b\n", "No sample name in the matrix matches"),
    ]
    user.click("Data")
    for kind, content, message in bad_files:
        (tmp_path / "bad.csv").write_text(content)
        user.upload(kind, tmp_path / "bad.csv")
        expect(user.banner).to_contain_text(message)
    user.click("Screen")
    expect(user.outcome).to_have_text(headline, use_inner_text=True)
    expect(stale).to_have_count(0)

    user.type("Cutoff", 0.99)
    expect(stale).to_be_visible()
    user.click("Analyze")
    expect(user.outcome).to_contain_text("No panel of 120 reached Acc ≥ 0.99")
    expect(user.page.locator(".ks-result .ks-plots")).to_be_hidden()
    user.page.get_by_role("button", name="Analyze with cutoff").click()
    expect(user.outcome).to_contain_text("of 120 panels reached")
    expect(stale).to_have_count(0)

    user.type("Top features (Top_X)", 1000)
    user.click("Analyze")
    expect(user.banner).to_contain_text("the verdict repeats it 249 times")
    user.click("Screen with no verdict")
    expect(user.page.locator(".ks-progress")).to_contain_text("of 166,167,000")
    user.click("Cancel")
    expect(user.outcome).to_contain_text("Partial result")

    user.click("Data")
    user.click("Remove")  # the matrix with a word among its numbers, which still waits
    expect(user.button("Next: screen panels")).to_be_visible()
    (tmp_path / "few.csv").write_text("id,Class\n01005,a\n01010,b\n03002,b\n04006,b\n")
    user.upload("class labels", tmp_path / "few.csv")
    user.click("Next: screen panels")
    expect(user.field("Class Positive").locator("select")).to_have_value("a (1)")
    user.click("Analyze")
    expect(user.banner).to_contain_text("Class 'a' is too small to cross-validate")


def test_a_refused_search_becomes_a_labelled_beam_with_constraints(user, app, all2, tmp_path):
    analyze_example(user, app)
    groups = dict.fromkeys(["37502_at", "37458_at", "36912_at"], "A")
    pd.Series(groups).to_csv(tmp_path / "groups.csv")
    user.click("More…")
    user.upload("feature groups", tmp_path / "groups.csv")
    expect(user.page.locator(".ks-more")).to_have_text("More (1 set)")
    user.type("Top features (Top_X)", 400)
    smallest, largest = user.field("Panel size").locator("select").all()
    largest.select_option("7")
    smallest.select_option("4")
    user.choose("Classifier", "Naive Bayes")
    user.choose("Measure", "AUC")
    user.field("Always include").locator("textarea").fill("age")
    user.click("Analyze")
    expect(user.banner).to_contain_text("over the limit of 60 minutes")
    expect(user.page.locator(".ks-workload")).to_contain_text("panels, about")
    user.click("Beam search (not exhaustive)")
    expect(user.outcome).to_contain_text("beam search, not exhaustive")
    expect(user.page.locator(".ks-progress")).to_contain_text("Testing on shuffled labels")
    user.click("Cancel")
    expect(user.button("Get the verdict")).to_be_visible()

    options = {"classifier": "nb", "metric": "auc", "include": "age", "one_per": groups}
    result = ks.screen(all2, "relapse", top_x=400, size=(4, 7), search="beam", **options)
    assert exported(user, "CSV") == rows_of(result.for_export())
    eventually(lambda: user.drawn("best-by-size") == [4, 5, 6, 7])
    user.rows.nth(1).click()
    members = re.compile(".* \\+ ".join(result.panel(1)))
    expect(user.page.locator(".ks-members")).to_have_text(members)
    eventually(lambda: user.drawn("best-panels", 1) == [2] * len(result.panel(1)))
    assert b"not exhaustive" in user.download("Save SVG", ".ks-best-panels")


def test_a_200_mb_upload_shows_progress_and_arrives_whole(user, app, tmp_path):
    matrix, labels = write(synthetic(n_cases=100, n_controls=100, n_features=1000), tmp_path)
    header, *rows = matrix.read_text().splitlines(keepends=True)
    with matrix.open("w") as file:
        file.write(header)
        for copy in range(52):
            file.writelines(f"{copy}-{row}" for row in rows)
    assert matrix.stat().st_size > 200e6
    user.open(app.url)
    user.upload("class labels", labels)
    user.upload("data matrix", matrix)
    expect(user.page.locator(".ks-upload").first).to_contain_text("Uploading matrix.csv")
    expect(user.summary).to_contain_text("52,000")
    assert not list(app.temporary.glob("**/kscreen-upload-*"))


def test_on_binder_nothing_is_sent_without_consent(user, tmp_path):
    matrix, labels = write(synthetic(), tmp_path)
    questions = []
    with start_app(tmp_path, BINDER_LAUNCH_HOST="http://127.0.0.1/") as app:
        user.open(app.url)
        user.page.once("dialog", lambda ask: (questions.append(ask.message), ask.dismiss()))
        user.upload("data matrix", matrix)
        eventually(lambda: user.wait_for_frames() or questions)
        assert "public Binder server" in questions[0]
        user.page.once("dialog", lambda ask: ask.accept())
        user.upload("class labels", labels)
        expect(user.banner).to_contain_text("load the data matrix")  # It was never sent.
