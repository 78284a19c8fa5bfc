"""From a verdict to a validated panel, in a real browser."""

import io

import pandas as pd
from playwright.sync_api import expect

import kscreen as ks

from driving import eventually
from helpers import write
from simulations import planted, study


def test_from_the_verdict_to_a_validated_panel(user, app, tmp_path):
    once = planted(0, 60, (2, 1.5, 1.5), 40)
    twice = pd.concat([once.values, once.values + 0.1 * planted(5, 60, (0,), 40).values])
    data = study(twice.to_numpy(), [True, False] * 40, patient=[f"P{n % 40}" for n in range(80)])
    cohort, verdict = planted(1, 60, (2, 1.5, 1.5)), user.page.locator(".ks-verdict")
    user.open(app.url)
    for kind, path in zip(("data matrix", "class labels"), write(data, tmp_path), strict=True):
        user.upload(kind, path)
    user.click("Next: screen panels")
    user.choose("Classifier", "LDA")
    user.click("More…")
    user.choose("Keep together by", "None")
    user.click("Analyze")
    user.click("Keep each patient together")
    result = ks.analyze(data, "case", classifier="lda", groups="patient")
    expect(verdict).to_contain_text(result.verdict.sentence)
    expect(verdict).to_contain_text("You have tried 2 settings")
    eventually(
        lambda: (
            user.drawn("panels-by-cutoff", 2, "y") == result.verdict.noise_counts["high"].tolist()
        )
    )
    (tmp_path / "saved").write_bytes(user.download("Save result"))

    user.rows.nth(1).click()
    user.click("Next: look at the panel")
    expect(user.page.locator(".ks-picked")).to_contain_text("covers only the winner")
    best = ks.substitutes(result, result.panel(1)[0], 1).index[0]
    expect(user.page.locator(".ks-substitutes td").first).to_have_text(best)
    expect(user.page.locator(".ks-equals")).to_contain_text(f"{len(ks.not_worse(result))} could be")
    eventually(lambda: len(user.drawn("marker-space")) == 40)
    assert user.download("Save SVG", ".ks-marker-space").count(b"<path") > 80

    user.click("Lock with this substitute")
    expect(user.page.locator(".ks-locked")).to_contain_text(f"{best} stands in for")
    user.click("Lock the picked panel")
    panel = ks.lock(result, 1)
    expect(user.page.locator(".ks-locked")).to_contain_text(panel.formula)
    (tmp_path / "panel.json").write_bytes(user.download("Save panel"))
    user.upload("cohort matrix", tmp_path / "matrix.csv")
    user.upload("cohort labels", tmp_path / "labels.csv")
    expect(user.banner).to_contain_text("80 samples that the panel was trained on")
    matrix, labels = write(cohort, tmp_path)
    user.upload("cohort matrix", matrix)
    expect(user.page.locator(".ks-validated")).to_contain_text("Called 60 samples")
    calls = pd.read_csv(io.BytesIO(user.download("Export calls")), index_col=0)
    pd.testing.assert_frame_equal(calls, ks.load_panel(tmp_path / "panel.json").predict(cohort))
    user.upload("cohort labels", labels)
    user.type("Prevalence (%)", 2)
    expect(user.page.locator(".ks-validated")).to_contain_text("prevalence of 2%")
    ppv = ks.validate(panel, cohort, prevalence=0.02).table.loc["PPV", "estimate"]
    expect(user.page.locator(".ks-measures tbody tr").first).to_contain_text(f"{ppv:.2f}")

    user.page.reload()
    user.click("Data")
    user.click("Example ALL1")
    expect(user.summary).to_contain_text("12,625")
    with user.page.expect_file_chooser() as chooser:
        user.click("Open a saved result")
    chooser.value.set_files(tmp_path / "saved")
    expect(user.banner).to_contain_text("Opened without its data")
    expect(verdict).to_contain_text(result.verdict.sentence)
