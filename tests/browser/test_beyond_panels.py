"""The Compare and Explore tabs and the report, in a real browser."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import kscreen as ks
from kscreen import plots
from kscreen.examples import CLINICAL

from driving import eventually
from helpers import FORMULA, MARKUP, awkwardly_named, write
from simulations import module_study


def test_methods_rules_and_the_forest(user, app, tmp_path):
    whole, network, module = module_study(0, 60, 200, 2)
    genes = whole.values.filter(regex="^G").add_prefix("probe_")
    files = {
        "miRNA matrix": whole.values.filter(like="miR").T,
        "annotation": pd.Series(genes.columns.str[6:], genes.columns, name="symbol"),
        "interactions": network.interactions.set_index(0),
        "miRNA targets": network.targets.set_index(0),
    }
    data, text = ks.Dataset(genes, whole.samples), user.page.locator
    user.open(app.url)
    for kind, path in zip(("data matrix", "class labels"), write(data, tmp_path), strict=True):
        user.upload(kind, path)
    expect(user.summary).to_contain_text("labelled samples")
    user.click("Compare")
    user.click("Tick none")
    for title in ("Panel screen", "k-TSP", "Network forest"):
        user.page.get_by_label(title, exact=True).check()
    user.page.get_by_label("Show the bias of selecting first").check()
    user.type("Repeats", 1)
    user.click("Compare methods")
    found = ks.compare(data, "case", methods=["panel", "ktsp"], repeats=1, cv1=True)
    expect(text(".ks-methods-words")).to_contain_text("Network forest failed: The network and the")
    eventually(lambda: user.drawn("method-boxes", 0, "y") == found.by_fold["bAcc"].tolist())
    table = pd.read_csv(io.BytesIO(user.download("Export table")), index_col=0)
    np.testing.assert_allclose(table["CV1 AUC"], found.cv1["AUC"])

    def upload(kind):
        files[kind].to_csv(path := tmp_path / f"{kind}.csv")
        user.upload(kind, path)
        expect(text(".ks-app")).to_contain_text(path.name)

    user.click("Data")
    upload("annotation")
    user.click("Compare")
    user.click("Network forest")
    for kind in ("miRNA matrix", "interactions", "miRNA targets"):
        upload(kind)
    (tmp_path / "genes.txt").write_text("G0\n")
    user.upload("candidate genes", tmp_path / "genes.txt")
    expect(text(".ks-of-forest")).to_contain_text("genes.txt")
    user.click("Grow the forest")
    expect(text(".ks-forest-words")).to_contain_text("start from 1 candidate gene")
    eventually(lambda: len(set(user.drawn("interactions", 3, "text")) & set(module)) > 0)
    assert len(user.drawn("walk-length")) == 9

    user.click("Top scoring pairs")
    user.click("Find rules")
    rules = ks.top_pairs(data, "case")
    with_symbols = re.sub(r"probe_(\w+)", r"\g<0> (\1)", rules.sentences[0])
    expect(text(".ks-rules-words li").first).to_have_text(with_symbols)
    eventually(lambda: len(user.drawn("pair")) == 30)
    user.page.reload()
    user.click("Lock these rules")
    expect(text(".ks-locked")).to_contain_text(rules.rules["rule"][0])
    user.click("Screen")
    user.choose("Class Positive", "control (30)")
    user.click("Compare")
    expect(text(".ks-of-rules .ks-warning")).to_be_visible()


def test_each_view_of_explore_and_the_zip(user, app):
    data, text = ks.example("ALL1"), user.page.locator
    user.open(app.url)
    user.click("Example ALL1")
    user.click("Next: screen panels")
    user.click("Explore")
    user.click("Gene sets of the panels")
    user.click("Test gene sets")
    expect(user.banner).to_contain_text("Click Analyze on the Screen tab first")
    user.click("Screen")
    user.click("Analyze")
    expect(user.rows.first).to_contain_text("38319_at (CD3D)")
    user.click("Panel")
    expect(text(".ks-genes a").first).to_have_attribute(
        "href", ks.annotate("CD3D")["GeneCards"].item()
    )
    user.click("Explore")
    user.click("Test gene sets")
    expect(text(".ks-enrichment td").nth(1)).to_have_text("adaptive immune response")
    user.click("GSEA")
    user.click("Run GSEA")
    expect(text(".ks-gsea-words")).to_contain_text("led by antigen processing")
    eventually(lambda: min(user.drawn("running-sum", 0, "y"), default=0) < -0.8)

    user.click("Projection")
    user.choose("Method", "PLS")
    user.click("Draw", ".ks-of-projection")
    expect(text(".ks-projection-words")).to_contain_text("used the class labels")
    user.choose("Colour by", "sex")
    expected = plots.sample_map(ks.project(data, "pls"), "sex").data[1].x
    eventually(lambda: user.drawn("projection", 1) == pytest.approx(expected.tolist()))
    user.click("Heat map")
    user.choose("Features", "The picked panel")
    user.click("Draw", ".ks-of-heat_map")
    expect(user.plot("heat-map")).to_contain_text("38147_at (SH2D1A)")

    user.click("Features by survival")
    user.click("Rank features")
    best = ks.rank_survival(data, "rfs_days", "rfs_event", clinical=CLINICAL)["symbol"].iloc[0]
    expect(text(".ks-cox td").nth(2)).to_have_text(best)
    user.click("Survival of risk groups")
    user.field("Covariates (Ctrl-click)").locator("select").select_option(label="age")
    user.click("Compare risk groups")
    expect(text(".ks-hazards")).to_contain_text("age, per unit")
    expect(user.plot("kaplan-meier")).to_contain_text("Called T")

    archive = zipfile.ZipFile(io.BytesIO(user.download("Save zip for submission")))
    assert archive.read("figures/survival.svg").count(b"<path") > 20
    assert len(pd.read_csv(archive.open("tables/panels.csv"))) == 120
    assert b"CD3 delta subunit" in user.download("Save report")

    user.click("Clusters")
    user.click("Find clusters")
    expect(text(".ks-clusters-words")).to_contain_text("2 clusters (samples in each: 95, 33)")
    eventually(lambda: len(user.drawn("clusters", 1)) == 33)
    user.click("Use as the classes")
    user.click("Back to the former classes")
    expect(user.field("Class Positive")).to_contain_text("T (33)")
    user.click("Explore")
    user.click("Use as the classes")
    user.click("Analyze")
    expect(text(".ks-verdict")).to_contain_text("circular")
    assert all(
        address.startswith((app.url.split("?")[0], "blob:", "data:")) for address in user.requests
    )


def test_a_report_keeps_names_as_text_and_asks_for_nothing(user, tmp_path):
    result = ks.analyze(awkwardly_named(), f"<b>{MARKUP}", size=2, shuffles=39, outer_repeats=1)
    ks.write_report(result, tmp_path / "all.zip")
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        svg = archive.read("figures/marker-space.svg").decode()
        report = archive.extract("report.html", tmp_path)
    assert "<img" not in svg
    assert svg.count("<path") > 43
    refused = []
    user.page.on(
        "console", lambda message: message.type == "error" and refused.append(message.text)
    )
    user.page.goto(f"file://{report}")
    expect(user.page.locator("figure .main-svg").last).to_be_attached()
    assert user.page.locator("figure").count() == user.page.locator(".js-plotly-plot").count() > 2
    expect(user.page.locator("h1")).to_contain_text(f"<b>{MARKUP} against +{FORMULA}")
    expect(user.page.locator("#panels")).to_contain_text(result.panel(0)[0])
    assert user.page.locator("img, b, i").count() == 0
    assert (user.requests, user.crashes, refused) == ([f"file://{report}"], [], [])
