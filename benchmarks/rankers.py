"""Each ranker against scipy's vectorised call, or a scikit-learn loop, on ALL and ten times ALL."""

import warnings
from statistics import median

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

import kscreen as ks
from kscreen.data.samples import Samples
from kscreen.ranking.design import RankingDesign
from kscreen.ranking.methods import RANKERS
from kscreen.ranking.task import Task

from harness import print_header, print_machine, print_row, timed
from naive_rankers import nnfeat

LOOPED_FEATURES = 200


def of_classes(test, **options):
    return lambda values, y: test(values[y], values[~y], **options)


def stump(criterion):
    return lambda x, y: DecisionTreeClassifier(criterion=criterion, max_depth=1).fit(x[:, None], y)


VECTORISED = {
    "student": of_classes(stats.ttest_ind),
    "welch": of_classes(stats.ttest_ind, equal_var=False),
    "f": of_classes(stats.f_oneway),
    "correlation": lambda values, y: stats.pearsonr(values, y[:, None].astype(float), axis=0),
    "wilcoxon": of_classes(stats.mannwhitneyu),
    "auc": of_classes(stats.mannwhitneyu),
    "kruswal": of_classes(stats.kruskal),
    "kolsmir": of_classes(stats.ks_2samp),
}
LOOPED = {"dtgini": stump("gini"), "dtinfg": stump("entropy"), "nnfeat": nnfeat}


def peer_seconds(name, values, y):
    if name in VECTORISED:
        with warnings.catch_warnings(action="ignore"):
            return timed(lambda: VECTORISED[name](values, y), 1 if name == "kolsmir" else 5)[0]
    if name in LOOPED:
        some = values.T[:LOOPED_FEATURES]
        return timed(lambda: [LOOPED[name](x, y) for x in some])[0] * values.shape[1] / len(some)
    return None


def measure(name, data):
    def seconds_to_score():
        """Like the peer, start from a clean matrix that is not sorted yet."""
        task = RankingDesign.of(data, "T", None, name, {}).task

        def score():
            scores = RANKERS[name].scores(task)
            return scores.p_values and scores.p_values()

        return timed(score, 1)[0]

    task, random = RankingDesign.of(data, "T", None, name, {}).task, np.random.default_rng(0)
    seconds_to_score()
    ours = median(seconds_to_score() for _ in range(5))
    whole = timed(lambda: ks.rank(data, "T", method=name), 5)[0]
    shuffled, _ = timed(
        lambda: RANKERS[name].scores(
            Task(task.features, random.permutation(task.labels), n_wanted=10)
        )
    )
    samples = Samples.of_two_classes(data, "T")
    theirs = peer_seconds(name, samples.matrix[samples.rows], samples.outcome.is_positive)
    ratios = (
        [f"{theirs * 1e3:,.0f}", f"{theirs / ours:,.1f}", f"{theirs / whole:,.1f}"]
        if theirs
        else [""] * 3
    )
    print_row(name, *(f"{seconds * 1e3:,.1f}" for seconds in (ours, whole, shuffled)), *ratios)


def main():
    print_machine()
    small, random = ks.example("ALL1"), np.random.default_rng(0)
    values = np.tile(small.matrix, 10) + random.normal(0, 0.1, (len(small.matrix), 126_250))
    for data in (small, ks.Dataset(pd.DataFrame(values, small.samples.index), small.samples)):
        print_header(
            f"{data.matrix.shape[1]:,} features",
            "Ranker, ms",
            "ks.rank, ms",
            "A shuffle, ms",
            "Peer, ms",
            "Ratio",
            "Ratio of ks.rank",
        )
        for name in RANKERS:
            measure(name, data)


if __name__ == "__main__":
    main()
