"""How long a user waits through the API, the command line and the dashboard. It needs Chromium."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from math import comb
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

import kscreen as ks
from kscreen.examples import EXAMPLES

from harness import print_header, print_machine, print_row, timed

ALL1 = EXAMPLES["ALL1"]


def report(interface, step, action, repeats=1):
    print_row(interface, step, f"{timed(action, repeats)[0]:.2f}")


def api():
    report("API", "Load ALL1", partial(ks.example, "ALL1"), 3)
    screen = partial(ks.screen, ks.example("ALL1"), "T")
    for top_x in (10, 50):
        report("API", f"Screen, Top_X {top_x}", partial(screen, top_x=top_x), 5)
    report("API", "Analyze, with the verdict", partial(ks.analyze, ks.example("ALL1"), "T"), 3)
    for title, tool in (("Not shown worse, of 2,000", ks.not_worse), ("Lock", ks.lock)):
        report("API", title, partial(tool, screen(top_x=50)), 3)
    report("API", "Compare six rankers", partial(ks.compare_rankers, ks.example("ALL1"), "T"), 3)
    report("API", "Compare the usual methods", partial(ks.compare, ks.example("ALL1"), "T"))
    report("API", "Reduce 100,000 panels", partial(ks.reduce, screen(top_x=100)), 3)


def command_line(cache):
    command = [sys.executable, "-m", "kscreen", "analyze", ALL1.matrix, ALL1.labels]
    command += ["--positive", "T"]
    environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
    run = partial(subprocess.run, command, env=environment, capture_output=True, check=True)
    report("Command line", "Analyze, first run ever (compiles)", run)
    report("Command line", "Analyze, with the verdict", run, 3)
    command[3] = "compare"
    run()
    report("Command line", "Compare the usual methods", run)


def dashboard(folder):
    import driving

    def load_example():
        user.click("Example ALL1")
        expect(user.summary).to_contain_text("12,625")

    def analyze(top_x):
        user.click("Analyze")
        user.page.wait_for_function(
            "text => document.querySelector('.ks-outcome').innerText.includes(text)",
            arg=f"of {comb(top_x, 3):,} panels",
        )

    def plotted(count):
        driving.eventually(lambda: len(user.drawn("panels-above-cutoff")) == count)

    with (
        sync_playwright() as playwright,
        driving.start_app(folder, NUMBA_CACHE_DIR=str(folder / "cache")) as app,
    ):
        flags = driving.CHROMIUM_FLAGS
        browser = playwright.chromium.launch(executable_path=driving.find_chromium(), args=flags)
        with driving.new_user(browser) as user:
            report("Dashboard", "Open the page, first start ever", partial(user.open, app.url))
            report("Dashboard", "Load ALL1", load_example)
            user.click("Next: screen panels")
            verdict = user.page.locator(".ks-verdict")
            for top_x, step in ((10, "First Analyze, at once"), (50, "Analyze, Top_X 50")):
                user.type("Top features (Top_X)", top_x)
                report("Dashboard", f"{step}: table", partial(analyze, top_x))
                report("Dashboard", "then the plots", partial(plotted, comb(top_x, 3)))
                judged = partial(expect(verdict).to_contain_text, "Evidence of signal")
                report("Dashboard", "then the verdict", judged)
            user.click("Panel")
            surveyed = partial(
                expect(user.page.locator(".ks-equals")).to_contain_text, "as good as"
            )
            report("Dashboard", "Fill the Panel tab", surveyed)
            user.click("Compare")
            user.click("Compare methods")
            compared = partial(expect(user.button("Export table")).to_be_visible, timeout=120_000)
            report("Dashboard", "Compare the usual methods", compared)
            user.click("Screen")
            user.choose("Classifier", "SVM")
            user.type("Top features (Top_X)", 20)
            report("Dashboard", "First SVM, at once (compiles): table", partial(analyze, 20))
            processes = [psutil.Process(app.process.pid), *app.kernels()]
            memory = sum(process.memory_info().rss for process in processes)
            print(f"\nServer and kernel hold {memory / 1e6:.0f} MB.")


def main():
    print_machine()
    print_header("Interface", "Step", "Seconds")
    api()
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as folder:
        command_line(cache)
        dashboard(Path(folder))


if __name__ == "__main__":
    main()
