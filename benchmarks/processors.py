"""Whether results are the same when numba compiles for other processors. Each compiles afresh."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

import kscreen as ks
from kscreen.engine.classifiers import CLASSIFIERS
from kscreen.ranking.methods import RANKERS

from harness import print_header, print_machine, print_row, studies

TARGETS = {"haswell": "+avx2,+fma", "generic": ""}


def results():
    found = {}
    for name, data, positive in studies():
        for classifier in CLASSIFIERS:
            for metric in ("acc", "auc"):
                result = ks.screen(data, positive, classifier=classifier, metric=metric, top_x=30)
                found["Screens", name, classifier, metric] = result.table
            verdict = ks.analyze(data, positive, classifier=classifier, shuffles=39).verdict
            figures = [verdict.p_value, verdict.nested_score, *verdict.shuffled_best]
            found["Verdicts", name, classifier] = pd.Series(figures)
        for ranker in RANKERS:
            best = ks.rank(data, positive, method=ranker).index[:200]
            found["The best 200 of a ranking", name, ranker] = best
        found["Rules of pairs", name] = ks.top_pairs(data, positive, repeats=1).rules
    forest = ks.network_forest(ks.example("ALL2"), "relapse", folds=5)
    found["Forest"] = forest.importances.round(12)
    return found


def results_for(target, folder):
    settings = {"NUMBA_CPU_NAME": target, "NUMBA_CPU_FEATURES": TARGETS[target]}
    environment = os.environ | settings | {"NUMBA_CACHE_DIR": folder}
    subprocess.run([sys.executable, __file__, folder], env=environment, check=True)
    return pickle.loads(Path(folder, "results").read_bytes())


def main():
    print_machine()
    expected = results()
    print_header("Target", "Results", "The same", "Differ")
    for target in TARGETS:
        with tempfile.TemporaryDirectory() as folder:
            found = results_for(target, folder)
        differ = [key for key in expected if not expected[key].equals(found[key])]
        print_row(target, len(expected), len(expected) - len(differ), differ)


if __name__ == "__main__":
    if sys.argv[1:]:
        Path(sys.argv[1], "results").write_bytes(pickle.dumps(results()))
    else:
        main()
