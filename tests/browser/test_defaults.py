"""Raw counts with a failed sample, from the check of quality to the files that are shared."""

import io
import zipfile

from playwright.sync_api import expect

import kscreen as ks

import omics
from helpers import write


def test_counts_are_checked_prepared_and_shared_without_names(user, app, tmp_path):
    data = omics.gene_panel(0, 10)
    values = data.values.copy()
    values.iloc[3] //= 200
    names = [f"Smith{number}" for number in range(40)]
    data = ks.Dataset(values.set_axis(names), data.samples.set_axis(names))
    user.open(app.url)
    for kind, path in zip(("data matrix", "class labels"), write(data, tmp_path), strict=True):
        user.upload(kind, path)
    expect(user.page.locator(".ks-quality")).to_contain_text("Smith3: low depth")
    expect(user.page.locator(".ks-effect")).to_contain_text("The values look like read counts")
    user.click("Leave out 1 sample")
    expect(user.page.locator(".ks-quality")).to_contain_text("No sample is flagged")
    user.click("Put them back")
    user.click("Leave out 1 sample")
    expect(user.page.locator(".ks-summary")).to_contain_text("Left out 1 other sample.")

    user.click("Next: screen panels")
    user.choose("Classifier", "kNN")
    user.click("Analyze")
    result = ks.analyze(data.subset(names[:3] + names[4:]), "case", classifier="knn")
    assert "sequencing depth" in result.verdict.sentence
    expect(user.page.locator(".ks-verdict")).to_contain_text(result.verdict.sentence)
    expect(user.page.locator(".ks-result pre")).to_contain_text("normalize='median-ratio'")

    for label, expected in (
        ("Save zip for submission", (False, False)),
        ("Save with patients' values", (True, False)),
        ("Save with sample names", (True, True)),
    ):
        files = zipfile.ZipFile(io.BytesIO(user.download(label)))
        has_names = b"Smith1" in files.read("tables/samples.csv")
        assert ("panel.json" in files.namelist(), has_names) == expected

    user.click("Next: look at the panel")
    user.click("2. Lock and validate")
    user.click("Lock the picked panel")
    user.click("Save panel")
    assert b'"model_kind": "Knn"' in user.download("Save it with patients' values")
