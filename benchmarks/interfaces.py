"""How long a user waits for each feature, and the peak memory, through each interface.

python benchmarks/interfaces.py [start] [api] [shell] [dashboard]

It needs Chromium. All of it takes about 25 minutes on two cores.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import kscreen as ks
from kscreen.examples import CLINICAL

from clicking import through_the_dashboard, time_the_start
from harness import measured, print_header, print_machine, print_row, timed, widened

FOLLOW_UP = ["rfs_days", "rfs_event"]
KSCREEN = [sys.executable, "-m", "kscreen"]
FILES = ["matrix.csv", "labels.csv"]


def write_studies(root):
    """Yield folders of files. A feature's copies stand for its gene; a cohort is ALL with noise."""
    all1, random = ks.example("ALL1"), np.random.default_rng(0)
    clinical = pd.read_csv(CLINICAL, index_col=0, dtype=str)[FOLLOW_UP]
    few = all1.samples.groupby("Class").head(20).index
    for title, values in (
        ("1,000 x 40", all1.values.loc[few].iloc[:, :1000]),
        ("12,625 x 128", all1.values),
        ("126,250 x 128", widened(all1, 10).values),
    ):
        (folder := root / title).mkdir()
        cohort = (values + random.normal(0, 0.2, values.shape)).round(4)
        symbols = np.resize(all1.symbols.to_numpy(), values.shape[1])
        for name, table in (("matrix.csv", values.T), ("cohort.csv", cohort.T)):
            table.insert(0, "Symbol", symbols)
            table.rename_axis("Probe").to_csv(folder / name)
        all1.samples[["Class"]].join(clinical).loc[values.index].to_csv(folder / "labels.csv")
        yield folder


def through_the_api(folder):
    os.chdir(folder)
    data = ks.load(*FILES)
    result, wide = ks.analyze(data, "T"), ks.screen(data, "T", top_x=50)
    panel = ks.lock(result)

    def look_at_the_panel():
        for tool in (ks.not_worse, ks.marker_usage, ks.hard_samples, ks.contributions):
            tool(wide)
        ks.substitutes(wide, wide.panel(0)[0])

    calls = {
        "Load": partial(ks.load, *FILES),
        "Screen, Top_X 50": partial(ks.screen, data, "T", top_x=50),
        "Analyze": partial(ks.analyze, data, "T"),
        "Analyze, Top_X 50": partial(ks.analyze, data, "T", top_x=50),
        "Reduce": partial(ks.reduce, wide),
        "Look at a panel": look_at_the_panel,
        "Lock": partial(ks.lock, result),
        "Predict": partial(panel.predict, "cohort.csv"),
        "Validate": lambda: ks.validate(panel, ks.load("cohort.csv", "labels.csv")),
        "Report": partial(ks.write_report, result, "report.html"),
        "Rank": partial(ks.rank, data, "T"),
        "Compare six rankers": partial(ks.compare_rankers, data, "T"),
        "Compare six methods": partial(ks.compare, data, "T"),
        "Top scoring pairs": partial(ks.top_pairs, data, "T"),
        "Network forest": partial(ks.network_forest, data, "T"),
        "Projection": partial(ks.project, data),
        "Heat map": partial(ks.heat_map, data),
        "Clusters": partial(ks.cluster, data),
        "Survival of risk groups": partial(ks.survival, result, *FOLLOW_UP),
        "Features by survival": partial(ks.rank_survival, data, *FOLLOW_UP),
        "Gene sets of the panels": partial(ks.enrich, result),
        "GSEA": partial(ks.gsea, data, "T"),
    }
    return {title: measured(call, os.getpid()) for title, call in calls.items()}


def in_a_new_process(folder):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(through_the_api, folder).result()


def run(command, **options):
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(command, **quiet, **options) as process:
        cell = measured(process.wait, process.pid)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return cell


def through_the_shell(folder):
    study = [*FILES, "--positive", "T"]
    commands = {
        "Screen, Top_X 50": ["analyze", *study, "--top-x", "50", "--no-verdict"],
        "Analyze": ["analyze", *study],
        "Analyze, lock and report": ["analyze", *study, "--lock", "p.json", "--report", "r.html"],
        "Predict": ["predict", "p.json", "cohort.csv"],
        "Validate": ["validate", "p.json", "cohort.csv", "labels.csv"],
        "Rank": ["rank", *study],
        "Compare six methods": ["compare", *study],
    }
    return {title: run([*KSCREEN, *command], cwd=folder) for title, command in commands.items()}


def start(folder):
    print_header("Start", "Seconds (peak MB)")
    for title, command in (
        ("Python alone", [sys.executable, "-c", ""]),
        ("`import kscreen`", [sys.executable, "-c", "import kscreen"]),
        ("`kscreen --help`", [*KSCREEN, "--help"]),
    ):
        print_row(title, f"{timed(partial(run, command))[0]:.2f}")
    with tempfile.TemporaryDirectory() as cache:
        command, cold = [*KSCREEN, "analyze", *FILES, "--positive", "T"], {"NUMBA_CACHE_DIR": cache}
        cell = run(command, cwd=folder, env=os.environ | cold)
        print_row("`kscreen analyze`, with an empty numba cache", cell)
    time_the_start()


def main():
    parts = sys.argv[1:] or ["start", "api", "shell", "dashboard"]
    print_machine()
    with tempfile.TemporaryDirectory() as root:
        folders = list(write_studies(Path(root)))
        if "start" in parts:
            start(folders[1])
        for part, title, through in (
            ("api", "API", in_a_new_process),
            ("shell", "Command line", through_the_shell),
            ("dashboard", "Dashboard", through_the_dashboard),
        ):
            if part in parts:
                through(folders[0])  # It fills numba's cache.
                columns = [through(folder) for folder in folders]
                print_header(title, *(folder.name for folder in folders))
                for feature in columns[0]:
                    print_row(feature, *(column[feature] for column in columns))


if __name__ == "__main__":
    main()
