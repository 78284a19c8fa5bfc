"""An instrument's export, and the user's last word on it, in a real browser."""

from playwright.sync_api import expect

from helpers import ROOT

CASES = ROOT / "tests/data/cases"
MARKUP = "<img src=x onerror=alert(1)>"


def test_roles_and_measures_are_changed_and_files_removed(user, app, tmp_path):
    roles, facts = user.page.locator(".ks-roles"), user.page.locator(".ks-facts")
    user.open(app.url)
    text = (CASES / "somascan.adat").read_text().replace("PlateId", MARKUP)
    (adat := tmp_path / "somascan.adat").write_text(text)
    user.upload("data matrix", adat)
    expect(facts).to_contain_text("5features12labelled samples")
    for title in ("NormScale_20", MARKUP, "Left out as controls", "Cal1"):
        expect(roles).to_contain_text(title)

    user.type("Make this row or column", "NormScale_20")
    user.choose("Its role", "a feature")
    user.click("Change role")
    expect(facts).to_contain_text("6features")
    user.type("Make this row or column", "S03")
    user.choose("Its role", "ignored")
    user.click("Change role")
    expect(roles).to_contain_text("Left out by your choiceS03")
    user.page.reload()
    expect(facts).to_contain_text("6features11labelled samples")
    user.click("Undo my changes")
    expect(facts).to_contain_text("5features12labelled samples")

    user.upload("data matrix", CASES / "fragpipe.tsv")
    expect(user.banner).to_contain_text("Until then, somascan.adat stays in use")
    expect(user.button("Next: screen panels")).to_be_hidden()
    user.click("Remove")
    expect(user.button("Next: screen panels")).to_be_visible()

    user.upload("data matrix", CASES / "fragpipe.tsv")
    user.upload("class labels", CASES / "labels.csv")
    expect(user.page.locator(".ks-preview")).to_contain_text("289900")
    user.choose("Measure of each sample", "Intensity")
    expect(user.page.locator(".ks-preview")).to_contain_text("216256")
    other_study = (CASES / "luminex.csv").read_text().replace("case", "ill")
    (tmp_path / "luminex.csv").write_text(other_study)
    user.upload("data matrix", tmp_path / "luminex.csv")
    expect(user.banner).to_contain_text("has labels of its own, so labels.csv is not used")
    expect(user.page.locator(".ks-preview")).to_contain_text("> limit")
    user.click("Undo")
    expect(user.page.locator(".ks-preview")).to_contain_text("216256")
    expect(user.page.locator(".ks-app img")).to_have_count(0)
