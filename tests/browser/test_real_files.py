"""From a user's own files to rankings, in a real browser."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import kscreen as ks

from driving import eventually
from helpers import SHARED, needs_shared, synthetic

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_workbook_of_counts_from_its_questions_to_a_consensus_screen(user, app, tmp_path):
    data = synthetic(n_features=300)
    counts = np.floor(30 * np.exp(1.5 * data.values)).rename(columns={"g0": f"{MARKUP}0"})
    about = pd.DataFrame({MARKUP: data.samples["Class"], "sex": np.resize(["F", "M"], 43), "n": 1})
    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as sheets:
        pd.concat([about, counts], axis=1).rename_axis("Sample").drop(columns=MARKUP).to_excel(
            sheets, sheet_name="Old"
        )
        counts.T.to_excel(sheets, sheet_name=MARKUP)
    about.to_csv(tmp_path / "about.csv")
    user.open(app.url)
    user.upload("data matrix", book)
    user.click(MARKUP, ".ks-banner")
    expect(user.page.locator(".ks-preview")).to_contain_text(MARKUP)
    user.upload("class labels", tmp_path / "about.csv")
    expect(user.summary).to_contain_text("about.csv")  # The banner read the same before it.
    expect(user.banner).to_contain_text("choose the class column")
    user.page.reload()
    user.choose("Class column", MARKUP)
    expect(user.summary).to_contain_text("control (26), case (17)")

    expect(user.page.locator(".ks-effect")).to_contain_text("The values look like")
    user.choose("Normalise samples", "Counts per million")
    expect(user.page.locator(".ks-effect")).to_contain_text("Took log2 of each value plus 1")
    eventually(lambda: 5 < max(user.drawn("samples-before-after", 1, "median"), default=0) < 20)

    user.click("Compare")
    user.click("Rankers")
    user.click("Compare rankers")
    options = {"normalize": "cpm", "log2": True}
    ready = ks.Dataset(counts, data.samples)
    expected = ks.compare_rankers(ready, "case", **options)
    expect(user.page.locator(".ks-top td:nth-child(2)")).to_have_text(
        list(expected.top()["consensus"])
    )
    eventually(lambda: len(user.drawn("volcano")) == 300)
    user.choose("Full ranking by", "limma")
    exported = pd.read_csv(io.BytesIO(user.download("Export CSV", ".ks-ranking")), index_col=0)
    pd.testing.assert_frame_equal(exported, expected.rankings["limma"])
    assert user.download("Save SVG", ".ks-volcano").count(b"<path") > 300

    user.click("Plan a study")
    user.type("Samples in each class", "20, 40")
    user.click("Simulate")
    expect(user.page.locator(".ks-chances tbody tr")).to_have_count(2)

    user.click("Rankers")
    user.click("Screen with this ranking")
    user.click("Analyze")
    expect(user.outcome).to_contain_text(
        ks.screen(ready, "case", ranker="limma", **options).headline
    )
    expect(user.page.locator(".ks-app img")).to_have_count(0)


@needs_shared
def test_real_metabolomics_run_from_upload_to_table_by_default(user, app):
    user.open(app.url)
    for stem, positive in (("bile_acids", "high_fat_diet"), ("ibd_lcms", "IBD")):
        files = [
            SHARED / f"data/metabolomics/{stem}_{end}" for end in ("matrix.csv.gz", "labels.csv")
        ]
        user.click("Data")
        user.upload("data matrix", files[0])
        user.upload("class labels", files[1])
        expect(user.summary).to_contain_text(positive)
        user.click("Next: screen panels")
        user.click("Analyze")
        expect(user.outcome).to_contain_text(ks.screen(ks.load(*files), positive).headline)
        expect(user.rows).to_have_count(10)
