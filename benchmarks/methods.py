"""The pair search, the forest and forward search, each against its baseline in the same run."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import comb

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import scale

import kscreen as ks
from kscreen.common.threads import default_workers
from kscreen.comparing.estimators import Training
from kscreen.outcomes.folds import assign_folds
from kscreen.outcomes.outcome import Classes

from harness import (
    NETWORKS,
    peak_megabytes,
    print_header,
    print_machine,
    print_row,
    studies,
    timed,
    widened,
)
from naive_methods import library_trees

BLOCK = 16


def arrays(data, positive):
    return np.ascontiguousarray(data.values), (data.samples["Class"] == positive).to_numpy()


def numpy_top_score(values, labels):
    """Compare a block of features with all later ones, on a thread for each core."""
    classes = values[labels], values[~labels]

    def block(start):
        one, other = (
            (each[:, start : start + BLOCK, None] < each[:, None, start:]).mean(axis=0)
            for each in classes
        )
        return np.abs(one - other).max()

    with ThreadPoolExecutor(default_workers()) as pool:
        return max(pool.map(block, range(0, values.shape[1], BLOCK)))


def pairs():
    print_header(
        "Data",
        "NumPy s",
        "TSP s",
        "Times NumPy",
        "10 folds over one fit",
        "M-k-TSP, k by inner folds: s",
        "Its 10 folds over one fit",
    )
    for name, data, positive in studies():
        values, labels = arrays(data, positive)
        folds, seconds = assign_folds(Classes.of_two(labels), 10, 1, 0)[0], []
        for model in (ks.KTSP(1), ks.KTSP(modified=True)):
            model.fit(values, labels)
            seconds += [timed(partial(model.fit, values, labels), 9)[0]]
            seconds += [timed(partial(model.fit_folds, values, labels, folds), 9)[0] / seconds[-1]]
        baseline, score = timed(partial(numpy_top_score, values, labels))
        assert np.isclose(score, ks.KTSP(1).fit(values, labels).rules_["delta"][0])
        print_row(
            name,
            f"{baseline:.2f}",
            f"{seconds[0]:.3f}",
            f"{baseline / seconds[0]:.0f}",
            *(f"{each:.2f}" for each in seconds[1:]),
        )
    values, labels = arrays(widened(ks.example("ALL2"), 10), "relapse")
    seconds, _ = timed(partial(ks.KTSP(9).fit, values, labels), 1)
    print(
        f"\n{comb(values.shape[1], 2):.1e} pairs: {seconds:.1f} s; peak {peak_megabytes():.0f} MB"
    )


class LibraryForest(ks.NetworkForest):
    """The same walks and draws, with scikit-learn's trees. Ours are grown too, for the rule."""

    def _grow(self, data, seen):
        parts = np.array_split(seen, default_workers())
        grow = delayed(partial(library_trees, data.values.astype(np.float32), data.is_positive))
        Parallel(default_workers())(map(grow, parts))
        return super()._grow(data, seen)


def forest():
    network = ks.load_network(NETWORKS / "ppi_string.tsv.gz")
    print_header("Data", "Walk lengths tried", "Forest s", "With scikit-learn's trees s", "Ratio")
    for name, data, positive in list(studies())[:2]:
        for whole in (False, True):
            fit = partial(
                ks.NetworkForest(network, whole_curve=whole).fit,
                data.values,
                data.samples["Class"] == positive,
            )
            fit()
            seconds, model = timed(fit, 5)
            theirs, _ = timed(partial(LibraryForest(network, whole_curve=whole).fit, *fit.args))
            print_row(
                name,
                len(model.curve_),
                f"{seconds:.2f}",
                f"{theirs:.1f}",
                f"{theirs / seconds:.0f}",
            )


def forward():
    print_header("Data", "Forward search s", "mlxtend s", "Ratio")
    for name, data, positive in studies():
        best = ks.rank(data, positive).index[:200]
        values, labels = scale(data.values[best]), arrays(data, positive)[1]
        fit = partial(ks.method("forward", metric="acc").fit, pd.DataFrame(values), labels)
        fit()
        folds = PredefinedSplit(Training(values, labels, None, None).folds(10, 0))
        peer = partial(
            SequentialFeatureSelector,
            LinearDiscriminantAnalysis(),
            cv=list(folds.split()),
            n_jobs=default_workers(),
        )
        peer(1).fit(values[:, :8], labels)  # starts its worker processes
        ours, theirs = timed(fit, 5)[0], timed(partial(peer(5).fit, values, labels), 1)[0]
        print_row(name, f"{ours:.3f}", f"{theirs:.1f}", f"{theirs / ours:.0f}")


if __name__ == "__main__":
    print_machine()
    pairs()
    if NETWORKS.is_dir():
        forest()
    forward()
