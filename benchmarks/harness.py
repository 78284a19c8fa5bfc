"""What the benchmarks share: the peer, timing, and the report's form."""

import os
import platform
import resource
import sys
import time
from contextlib import suppress
from importlib.metadata import version
from itertools import count
from math import comb
from pathlib import Path
from statistics import median
from threading import Event, Thread

import psutil

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared/data"
NETWORKS = SHARED / "network"
# The peer runs the tests' plain twins, also in its worker processes.
HELPERS = [str(ROOT / "tests"), str(ROOT / "tests/browser")]
sys.path[:0] = HELPERS
os.environ["PYTHONPATH"] = os.pathsep.join([*HELPERS, os.environ.get("PYTHONPATH", "")])


def studies():
    """Yield each real data set that is at hand, with its name and positive class."""
    import kscreen as ks

    yield "ALL1", ks.example("ALL1"), "T"
    yield "ALL2", ks.example("ALL2"), "relapse"
    golub = SHARED / "golub"
    if golub.is_dir():
        yield "Golub", ks.load(golub / "matrix.csv.gz", golub / "labels.csv"), "AML"


def widened(data, times):
    """Add copies of the features, each with noise and its samples in another order."""
    import numpy as np
    import pandas as pd

    import kscreen as ks

    random, values = np.random.default_rng(0), data.values
    copies = [
        pd.DataFrame(
            (random.permutation(data.matrix) + random.normal(0, 0.1, values.shape)).round(4),
            values.index,
            values.columns + f".{copy}",
        )
        for copy in range(1, times)
    ]
    return ks.Dataset(
        pd.concat([values, *copies], axis=1), data.samples, name=f"{data.name} x {times}"
    )


def timed(action, repeats=3):
    """Return the median seconds of some calls, and what the last one gave."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        value = action()
        seconds.append(time.perf_counter() - started)
    return median(seconds), value


def measured(action, pid):
    """Return a cell: the seconds of a call, and the most that a process and its children held."""
    peak, is_done = 0, Event()

    def watch():
        nonlocal peak
        for turn in count():
            with suppress(psutil.NoSuchProcess):
                if not turn % 20:
                    family = [root, *root.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            if is_done.wait(0.05):
                return

    root = psutil.Process(pid)
    (watcher := Thread(target=watch, daemon=True)).start()
    seconds, _ = timed(action, 1)
    is_done.set()
    watcher.join()
    return f"{seconds:.{2 if seconds < 1 else 1}f} ({peak / 1e6:,.0f})"


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_machine():
    from llvmlite import binding

    from kscreen.common.threads import default_workers
    from kscreen.engine.jit import CELL_BYTES

    libraries = ", ".join(f"{n} {version(n)}" for n in ("numba", "scikit-learn", "mlxtend"))
    cpu = f"{default_workers()} cores of {binding.get_host_cpu_name()}"
    print(f"{cpu}, {8 * CELL_BYTES}-bit vectors; Python {platform.python_version()}, {libraries}")


def peer_rate(result, workers, n_features=14):
    """Return mlxtend's panels a second on the result's best features, classifier and folds."""
    import numpy as np
    from mlxtend.feature_selection import ExhaustiveFeatureSelector
    from sklearn.base import clone

    import naive

    problem, settings = result.ranked.problem, result.settings
    tests = [problem.splits.tested(split) for split in range(problem.n_splits)]
    selector = ExhaustiveFeatureSelector(
        naive.library_model(settings.classifier, settings.size, settings.seed),
        min_features=settings.size,
        max_features=settings.size,
        cv=[(np.delete(np.arange(problem.n_samples), rows), rows) for rows in tests],
        n_jobs=workers,
        print_progress=False,
    )

    def search(n_features):
        return clone(selector).fit(problem.values[:, :n_features], problem.is_positive)

    search(settings.size + 3)  # starts its worker processes
    seconds, _ = timed(lambda: search(n_features), repeats=1)
    return comb(n_features, settings.size) / seconds
