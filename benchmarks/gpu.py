"""On a machine with an NVIDIA card: the GPU's tests, then its speed against the same CPU.

python benchmarks/gpu.py [tests] [speed]
"""

import subprocess
import sys
from functools import partial
from math import comb

import pandas as pd
from numba import cuda

import kscreen as ks
from kscreen.common.threads import default_workers
from kscreen.engine.gpu import classifiers_on

from harness import ROOT, print_header, print_row, timed, widened


def both(run, is_same):
    """Return the cells for the GPU's and the CPU's seconds, and the GPU's result."""
    run("cuda")
    (on_gpu, found), (on_cpu, expected) = (timed(partial(run, on), 1) for on in ("cuda", "cpu"))
    cells = f"{on_gpu:.2f}", f"{on_cpu:.2f}", f"{on_cpu / on_gpu:.1f}"
    return on_gpu, (*cells, "yes" if is_same(found, expected) else "NO")


def same_screen(found, expected):
    return (
        found.table.equals(expected.table)
        and found.feature_counts.equals(expected.feature_counts)
        and str(found.verdict) == str(expected.verdict)
    )


def screens():
    all2, all1 = ks.example("ALL2"), ks.example("ALL1")
    for classifier in classifiers_on("cuda"):
        ks.screen(all2, "relapse", classifier=classifier)
    cases = [(all2, "relapse", {"classifier": "nb", "top_x": "all"})]
    cases += [
        (all2, "relapse", {"classifier": each, "top_x": 600}) for each in classifiers_on("cuda")
    ]
    cases += [
        (all1, "T", {"classifier": "elm", "top_x": 400, "cutoff": 0.99}),
        (all1, "T", {"classifier": "lda", "top_x": 400, "metric": "auc", "cutoff": 0.999}),
    ]
    print_header("Screen", "Million triplets a second", "GPU, s", "CPU, s", "Ratio", "Same")
    for data, positive, options in cases:
        options = {"cutoff": 0.8, "time_limit": None} | options

        def run(device, data=data, positive=positive, options=options):
            return ks.screen(data, positive, device=device, **options)

        seconds, cells = both(run, same_screen)
        n_features = data.matrix.shape[1] if options["top_x"] == "all" else options["top_x"]
        print_row(f"{data.name} {options}", f"{comb(n_features, 3) / seconds / 1e6:,.0f}", *cells)

    options = {"top_x": 150, "time_limit": None}
    _, cells = both(lambda on: ks.analyze(all2, "relapse", device=on, **options), same_screen)
    print_row(f"ALL2 with its verdict {options}", "", *cells)


def pairs():
    print_header("k-TSP, k by inner folds", "GPU, s", "CPU, s", "Ratio", "Same")
    for data in (all1 := ks.example("ALL1"), widened(all1, 10)):
        values, labels = data.values, data.samples["Class"]

        def fit(device, values=values, labels=labels):
            return pd.DataFrame(ks.KTSP(device=device).fit(values, labels).rules_)

        print_row(data.name, *both(fit, pd.DataFrame.equals)[1])


if __name__ == "__main__":
    parts = sys.argv[1:] or ["tests", "speed"]
    if not cuda.is_available():
        sys.exit("No NVIDIA GPU was found.")
    print(f"{cuda.get_current_device().name}, and {default_workers()} cores")
    if "tests" in parts:
        subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "tests/engine/test_gpu.py"], cwd=ROOT, check=True
        )
    if "speed" in parts:
        pairs()
        screens()
