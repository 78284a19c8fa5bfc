"""An impatient user. Nothing may crash, hang, go stale unseen, or be lost."""

from playwright.sync_api import expect

import kscreen as ks

from driving import User
from helpers import synthetic, write


def test_wrong_files_double_clicks_cancels_reloads_and_three_tabs(user, app, tmp_path):
    data = synthetic(n_features=150, shift=0.5)
    cutoff = ks.screen(data, "case", top_x=60).reachable_cutoff  # Few points draw quickly.
    matrix, labels = write(ks.Dataset(data.values, data.samples.assign(days=range(43))), tmp_path)
    verdict, progress = user.page.locator(".ks-verdict"), user.page.locator(".ks-progress")
    user.open(app.url)
    user.upload("data matrix", labels)
    expect(user.banner).to_contain_text("may be the class labels")
    user.upload("class labels", matrix)
    expect(user.banner).to_contain_text("If it is the data matrix")
    user.upload("data matrix", matrix)
    user.upload("class labels", labels)
    expect(user.summary).to_contain_text("150")
    user.type("Min. present (0 to 1)", 20)
    expect(user.banner).to_contain_text("from 0 to 1, not 20")

    user.button("Next: screen panels").dblclick()
    expect(user.banner).to_be_hidden()
    user.type("Cutoff", cutoff)
    user.type("Top features (Top_X)", 100)
    user.button("Analyze").dblclick()
    expect(progress).to_contain_text("shuffled labels")
    user.click("Reduce")  # It waits for the verdict.
    user.click("Cancel")
    expect(user.outcome).to_contain_text("reduced panels")

    user.type("Top features (Top_X)", 60)
    user.click("Analyze")
    expect(user.outcome).to_contain_text("of 34,220 panels")
    expect(progress).to_contain_text("shuffled labels")
    user.page.reload()
    expect(verdict).to_contain_text("(p = ")
    headline = ks.screen(data, "case", top_x=60, cutoff=cutoff).headline

    others = [User(user.page.context.new_page()) for _ in range(2)]
    for other in others:
        other.open(app.url)
        expect(other.outcome).to_contain_text(headline)
    others[0].click("Data")
    others[0].button("Example ALL2").dblclick()
    others[0].click("Next: screen panels")
    expect(others[0].page.locator(".ks-app")).to_contain_text("The data have changed")
    expect(others[0].outcome).to_contain_text(headline)
    others[1].page.close()

    user.click("Compare")
    user.page.locator(".ks-of-methods [type=number]").nth(1).fill("1")
    user.click("Compare methods")
    expect(progress).to_contain_text("Comparing methods: ")
    user.page.reload()
    expect(user.page.locator(".ks-methods tbody tr")).to_have_count(6)
    user.click("Screen")
    expect(user.outcome).to_contain_text(headline)
    expect(user.page.locator(".ks-stale")).to_have_count(0)
    assert others[0].crashes == []
