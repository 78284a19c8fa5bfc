"""The Explore views and the report: their time, and how often noise fools them.

python benchmarks/exploring.py [api] [dashboard] [noise]
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import kscreen as ks
from kscreen.examples import CLINICAL

from harness import print_header, print_machine, print_row, timed, widened
from helpers import synthetic, write

FOLLOW_UP = "rfs_days", "rfs_event"


def sizes():
    """The copies of a feature stand for other genes, and the samples keep their follow-up."""
    all1 = ks.example("ALL1")
    wide = widened(all1, 10)
    symbols = ks.annotate(list(all1.values.columns), all1)["symbol"]
    return all1, ks.Dataset(
        wide.values, wide.samples, features=pd.DataFrame({"symbol": np.tile(symbols, 10)})
    )


def api():
    columns = []
    for data in sizes():
        result, folder = ks.analyze(data, "T"), Path(tempfile.mkdtemp())
        views = {
            **{
                each.upper(): partial(ks.project, data, each)
                for each in ("pca", "ica", "pls", "isomap")
            },
            "Heat map": partial(ks.heat_map, data),
            **{
                f"Clusters, {each}": partial(ks.cluster, data, each)
                for each in ("consensus", "kmeans", "fuzzy", "nmf", "bicluster")
            },
            "Gene sets of the panels": partial(ks.enrich, result),
            "GSEA": partial(ks.gsea, data, "T"),
            "Features by survival": partial(ks.rank_survival, data, *FOLLOW_UP, clinical=CLINICAL),
            "Survival of risk groups": partial(ks.survival, result, *FOLLOW_UP, clinical=CLINICAL),
            "Report": partial(ks.write_report, result, folder / "report.html"),
        }
        columns.append(
            {
                title: min(timed(view, 1)[0] for _ in range(1 if columns else 2))
                for title, view in views.items()
            }
        )
    print_header("API, seconds", "ALL1", "Ten times its features")
    for title in views:
        print_row(title, *(f"{column[title]:.2f}" for column in columns))


def time_views(user):
    """Return the seconds of each view, and the longest that the kernel took to answer meanwhile."""

    def wait_for(section, button, trait):
        user.click(section)
        user.button(button, f".ks-of-{trait}").wait_for()
        started, longest = time.perf_counter(), 0
        user.click(button, f".ks-of-{trait}")
        while not user.page.locator(f".ks-{trait}-words").text_content().strip():
            assert time.perf_counter() - started < 40, user.banner.text_content()
            for tab, mark in (
                ("Data", user.summary),
                ("Explore", user.page.locator(f".ks-of-{trait}")),
            ):
                clicked = time.perf_counter()
                user.click(tab)
                mark.wait_for()
                longest = max(longest, time.perf_counter() - clicked)
        return f"{time.perf_counter() - started:.1f} ({longest:.1f})"

    user.click("Explore")
    return {view[0]: wait_for(*view) for view in VIEWS}


VIEWS = [
    ("Projection", "Draw", "projection"),
    ("Heat map", "Draw", "heat_map"),
    ("Clusters", "Find clusters", "clusters"),
    ("Gene sets of the panels", "Test gene sets", "enrichment"),
    ("GSEA", "Run GSEA", "gsea"),
    ("Features by survival", "Rank features", "survival_ranking"),
    ("Survival of risk groups", "Compare risk groups", "survival"),
]


def through_the_page(data, browser):
    from playwright.sync_api import expect

    import driving

    with (
        tempfile.TemporaryDirectory() as name,
        driving.start_app(folder := Path(name)) as app,
        driving.new_user(browser) as user,
    ):
        matrix, labels = write(data, folder)
        clinical = pd.read_csv(CLINICAL, index_col=0, dtype=str)
        data.samples[["Class"]].join(clinical[list(FOLLOW_UP)]).to_csv(labels)
        user.open(app.url)
        user.upload("data matrix", matrix)
        user.upload("class labels", labels)
        expect(user.summary).to_contain_text("labelled samples")
        data.symbols.dropna().rename("symbol").rename_axis("id").to_csv(
            genes := folder / "genes.csv"
        )
        user.upload("annotation", genes)
        expect(user.page.locator(".ks-app")).to_contain_text(genes.name)
        user.click("Next: screen panels")
        user.click("Analyze")
        expect(user.page.locator(".ks-verdict")).to_contain_text("Evidence of", timeout=300_000)
        seconds = time_views(user)
        for button in ("Save report", "Save zip for submission"):
            seconds[button] = f"{timed(partial(user.download, button), 1)[0]:.1f}"
        return seconds


def dashboard():
    from playwright.sync_api import sync_playwright

    import driving

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=driving.find_chromium(), args=driving.CHROMIUM_FLAGS
        )
        columns = [through_the_page(data, browser) for data in sizes()]
    print_header("Dashboard, seconds (slowest change of tab meanwhile)", "ALL1", "Ten times")
    for title in columns[0]:
        print_row(title, *(column[title] for column in columns))


def noise():
    all1, random = ks.example("ALL1"), np.random.default_rng(0)
    n_sets, is_stable, p_values = [], [], []
    for _ in range(20):
        labels = (
            all1.samples["Class"].sample(frac=1, random_state=random).set_axis(all1.samples.index)
        )
        n_sets.append((ks.gsea(ks.Dataset(all1.values, labels), "T").table["q_value"] < 0.05).sum())
    for seed in range(40):
        is_stable.append(ks.cluster(synthetic(seed=seed, n_features=300, shift=0)).is_stable)
    for seed in range(100):
        data = synthetic(seed=seed, n_cases=30, n_controls=30, n_features=300, shift=0)
        event = data.samples["Class"] == "case"
        times = np.where(event, random.uniform(1, 500, 60), random.uniform(500, 1000, 60))
        data = ks.Dataset(data.values, data.samples.assign(days=times, event=event.astype(int)))
        found = ks.survival(ks.analyze(data, "case", shuffles=39), "days", "event")
        p_values.append((found.log_rank_p, found.p_value))
    alone, p = np.array(p_values).T
    print_header("On noise", "Runs", "Fooled")
    print_row("GSEA, any set at q < 0.05", len(n_sets), np.count_nonzero(n_sets))
    print_row("Clusters called stable", len(is_stable), sum(is_stable))
    print_row("Risk groups, by the log-rank test alone", len(p), (alone <= 0.05).sum())
    print_row("Risk groups, by the p that is shown", len(p), (p <= 0.05).sum())


if __name__ == "__main__":
    print_machine()
    for part in sys.argv[1:] or ["api", "dashboard", "noise"]:
        globals()[part]()
