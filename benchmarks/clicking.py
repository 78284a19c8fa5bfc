"""The dashboard's part of interfaces.py: a script that clicks as soon as it can."""

import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from math import comb
from pathlib import Path
from statistics import median

import nbformat
import psutil
from playwright.sync_api import expect, sync_playwright

from harness import ROOT, measured, print_row

import driving  # isort: skip

PATIENCE_MS = 900_000
# Each section's tab, button, and the name of its answer.
SECTIONS = {
    "Top scoring pairs": ("Compare", "Find rules", "rules"),
    "Network forest": ("Compare", "Grow the forest", "forest"),
    "Projection": ("Explore", "Draw", "projection"),
    "Heat map": ("Explore", "Draw", "heat_map"),
    "Clusters": ("Explore", "Find clusters", "clusters"),
    "Survival of risk groups": ("Explore", "Compare risk groups", "survival"),
    "Features by survival": ("Explore", "Rank features", "survival_ranking"),
    "Gene sets of the panels": ("Explore", "Test gene sets", "enrichment"),
    "GSEA": ("Explore", "Run GSEA", "gsea"),
}


@contextmanager
def serving(start, **environment):
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        start(Path(folder), **environment) as server,
    ):
        flags = driving.CHROMIUM_FLAGS
        yield (
            server,
            playwright.chromium.launch(executable_path=driving.find_chromium(), args=flags),
        )


def start_empty_voila(folder):
    cell = nbformat.v4.new_code_cell("import ipywidgets\nipywidgets.Button(description='Data')")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel})
    nbformat.write(notebook, folder / "empty.ipynb")
    options = ["--no-browser", "--token", "--Voila.ip=127.0.0.1", f"--port={driving.free_port()}"]
    options += ["--template=kscreen"]  # The stock one would wait for fonts from the web.
    return driving.Server([sys.executable, "-m", "voila", "empty.ipynb", *options], folder)


def start_binder(folder, **environment):
    shutil.copytree(ROOT / "notebooks", folder / "notebooks")
    lab = driving.start_lab(
        folder, f"--config={ROOT / 'binder/jupyter_server_config.py'}", **environment
    )
    lab.url = lab.url.replace("/lab?", "/voila/render/notebooks/dashboard.ipynb?")
    return lab


def open_once(server, browser):
    """Return the seconds until a button shows, and the bytes sent by three seconds later."""
    with driving.new_user(browser) as user:
        frames, responses = [], []
        user.page.on("websocket", lambda socket: socket.on("framereceived", frames.append))
        user.page.on("requestfinished", lambda request: responses.append(request))
        started = time.perf_counter()
        user.page.goto(server.url, wait_until="commit")
        user.page.get_by_role("button", name="Data", exact=True).wait_for()
        seconds = time.perf_counter() - started
        user.page.wait_for_timeout(3000)
        sizes = [each.sizes()["responseBodySize"] for each in responses if "http" in each.url[:4]]
        user.page.goto("about:blank")
        return seconds, sum(sizes) + sum(map(len, frames))


def time_the_start():
    for title, start in (
        ("An empty Voila page", start_empty_voila),
        ("Our page", driving.start_app),
    ):
        with serving(start) as served:
            (first, _), *later = (open_once(*served) for _ in range(6))
        seconds, n_bytes = map(median, zip(*later, strict=True))
        print_row(f"{title}, the first time; then", f"{first:.2f}; {seconds:.2f}")
        print_row(f"{title}, MB sent", f"{n_bytes / 1e6:.1f}")
    with (
        tempfile.TemporaryDirectory() as cache,
        serving(driving.start_app, NUMBA_CACHE_DIR=cache) as (app, browser),
        driving.new_user(browser) as user,
    ):
        title = "From opening the page to ALL1's verdict, with an empty numba cache"
        print_row(title, measured(partial(first_verdict, user, app), app.process.pid))
    with tempfile.TemporaryDirectory() as cache:
        for kind, environment in (("a full", {}), ("an empty", {"NUMBA_CACHE_DIR": cache})):
            with (
                serving(start_binder, **environment) as (lab, browser),
                driving.new_user(browser) as user,
            ):
                cell = measured(partial(tour, user, lab), lab.process.pid)
            print_row(f"Binder's server: every tab on ALL1, with {kind} numba cache", cell)


def tour(user, server):
    first_verdict(user, server)
    for step in ("Look at a panel", "Lock", "Report", "Compare six methods", *SECTIONS):
        steps(user)[step]()


def first_verdict(user, server):
    user.open(server.url)
    for button in ("Example ALL1", "Next: screen panels", "Analyze"):
        user.click(button)
    wait_for(user, ".ks-verdict", "Evidence of")


def wait_for(user, selector, text):
    script = "([selector, text]) => document.querySelector(selector)?.innerText.includes(text)"
    user.page.wait_for_function(script, arg=[selector, text], timeout=PATIENCE_MS, polling=50)


def steps(user, folder=None):
    def doing(*buttons, until):
        def step():
            for button in buttons:
                user.click(button)
            wait_for(user, *until)

        return step

    def uploading(*files, until):
        def step():
            for kind, name in files:
                user.upload(kind, folder / name)
            wait_for(user, *until)

        return step

    def screen(top_x):
        user.type("Top features (Top_X)", top_x)
        doing("Analyze", until=(".ks-outcome", f"of {comb(top_x, 3):,} panels"))()

    def analyze():
        user.click("Next: screen panels")
        screen(10)
        wait_for(user, ".ks-verdict", "Evidence of")

    def ask(section, tab, button, answer):
        user.click(tab)
        user.click(section)
        user.click(button, f".ks-of-{answer}")
        expect(user.page.locator(f".ks-{answer}-words")).not_to_be_empty(timeout=PATIENCE_MS)

    files = ("data matrix", "matrix.csv"), ("class labels", "labels.csv")
    return {
        "Load": uploading(*files, until=(".ks-summary", "labelled samples")),
        "Analyze": analyze,
        "Screen, Top_X 50": partial(screen, 50),
        "then its verdict": partial(wait_for, user, ".ks-verdict", "tried 2 settings"),
        "Reduce": doing("Reduce", until=(".ks-outcome", "reduced")),
        "Undo Reduce": doing("Undo Reduce", until=(".ks-verdict", "tried 2 settings")),
        "Look at a panel": doing("Panel", until=(".ks-equals", "as good as")),
        "Lock": doing("2. Lock and validate", "Lock the picked panel", until=(".ks-locked", "+")),
        "Predict": uploading(("cohort matrix", "cohort.csv"), until=(".ks-validated", "Called")),
        "Validate": uploading(("cohort labels", "labels.csv"), until=(".ks-validated", "AUC")),
        "Report": partial(user.download, "Save report"),
        "Zip, with figures": partial(user.download, "Save zip for submission"),
        "Compare six methods": partial(ask, "Methods", "Compare", "Compare methods", "methods"),
        "Compare six rankers": doing("Rankers", "Compare rankers", until=(".ks-top", "consensus")),
        **{section: partial(ask, section, *rest) for section, rest in SECTIONS.items()},
        "Reload": lambda: (user.page.reload(), wait_for(user, ".ks-gsea-words", "gene set")),
    }


def through_the_dashboard(folder):
    with serving(driving.start_app) as (app, browser), driving.new_user(browser) as user:
        user.open(app.url)
        compiler = psutil.Process(app.process.pid).children()[0]
        driving.eventually(lambda: compiler.status() == psutil.STATUS_ZOMBIE, 600)
        return {
            title: measured(step, app.process.pid) for title, step in steps(user, folder).items()
        }
