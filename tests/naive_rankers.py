"""Plain twins of the rankers. Each scores one feature `x` against integer labels `y`."""

import warnings
from itertools import groupby

import numpy as np
from scipy import stats
from sklearn.metrics import mutual_info_score, roc_auc_score
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from kscreen.ranking.methods import catboot as catboot_method
from kscreen.ranking.methods import nnfeat as nnfeat_method


def classes(x, y):
    return [x[y == label] for label in np.unique(y)[::-1]]


def stump(x, y, criterion):
    """Return the impurity before and after the best cut. Ranks survive single precision."""
    tree = DecisionTreeClassifier(criterion=criterion, max_depth=1)
    tree = tree.fit(stats.rankdata(x)[:, None], y).tree_
    after = tree.impurity[1:] @ tree.n_node_samples[1:] / len(y)
    return tree.impurity[0], after if tree.node_count > 1 else tree.impurity[0]


def dtinfg(x, y):
    before, after = stump(x, y, "entropy")
    return (before - after) * len(y) * np.log(2)


def ties_in_order(x, y):
    pairs = sorted(zip(x, y, strict=True))
    return [[label for _, label in tie] for _, tie in groupby(pairs, key=lambda pair: pair[0])]


def extreme(x, y):
    def run(ties):
        length = 0
        for tie in ties:
            if set(tie) != {ties[0][0]}:
                break
            length += len(tie)
        return length

    return max(run(ties_in_order(x, y)), run(ties_in_order(x, y)[::-1]))


def chisq(x, y):
    bins, rest = [], []
    for tie in ties_in_order(x, y):
        rest += tie
        if len(rest) * np.bincount(y).min() >= 5 * len(y):
            bins, rest = [*bins, rest], []
    bins[-1] += rest
    table = [np.bincount(labels, minlength=y.max() + 1) for labels in bins]
    return stats.chi2_contingency(table, correction=False)[:2]


def vartest(x, y):
    return len(x) / x.var(ddof=1) * sum(part.var(ddof=1) / len(part) for part in classes(x, y))


def snr(x, y):
    positive, negative = classes(x, y)
    return (positive.mean() - negative.mean()) / (positive.std(ddof=1) + negative.std(ddof=1))


def catboot(x, y):
    chances = [[] for _ in np.unique(y)]
    x = stats.zscore(x)
    for draws in catboot_method.draws_of(y, seed=0):
        centroids = np.array([np.repeat(x, draws * (y == c)).mean() for c in np.unique(y)])
        for value, label in zip(x[draws == 0], y[draws == 0], strict=True):
            nearness = 1 / (np.abs(value - centroids) + catboot_method.NEAREST)
            chances[label].append(nearness[label] / nearness.sum())
    return np.mean([np.mean(each) for each in chances])


class StartedNetwork(MLPClassifier):
    def _init_coef(self, fan_in, fan_out, dtype):
        start = np.array(nnfeat_method.START)
        if fan_in == 1:
            return start[None, 0:4:2].copy(), start[1:4:2].copy()
        return start[4:6, None].copy(), start[6:].copy()


def nnfeat(x, y):
    network = StartedNetwork(
        (2,),
        "logistic",
        solver="sgd",
        alpha=0,
        batch_size=len(y),
        learning_rate_init=nnfeat_method.RATE,
        momentum=nnfeat_method.MOMENTUM,
        nesterovs_momentum=False,
        max_iter=nnfeat_method.EPOCHS,
        n_iter_no_change=nnfeat_method.EPOCHS,
    )
    inputs = stats.zscore(x)[:, None]
    with warnings.catch_warnings(action="ignore"):
        return ((network.fit(inputs, y).predict_proba(inputs)[:, 1] - y) ** 2).mean()


def three_levels(x):
    return (stats.zscore(x) >= -0.5).astype(int) + (stats.zscore(x) > 0.5)


def mrmr_order(values, y):
    levels, order = [three_levels(x) for x in values.T], []

    def gain(at):
        shared = [mutual_info_score(levels[at], levels[other]) for other in order]
        return round(mutual_info_score(levels[at], y) - np.mean(shared or [0]), 11)

    while len(order) < len(levels):
        order.append(max((at for at in range(len(levels)) if at not in order), key=gain))
    return order


def pair_score(pair, y):
    positive, negative = classes(pair, y)
    spread = len(positive) * positive.var(axis=0) + len(negative) * negative.var(axis=0)
    axis = (positive.mean(axis=0) - negative.mean(axis=0)) / spread
    return stats.ttest_ind(positive @ axis, negative @ axis).statistic


def wilcoxon(x, y):
    uncorrected = stats.mannwhitneyu(
        *classes(x, y), method="asymptotic", use_continuity=False, alternative="greater"
    )
    return stats.norm.isf(uncorrected.pvalue), stats.mannwhitneyu(*classes(x, y)).pvalue


def _test(test, **options):
    return lambda x, y: tuple(test(*classes(x, y), **options))[:2]


# Each gives a score, or a score and its p-value.
TWINS = {
    "student": _test(stats.ttest_ind),
    "welch": _test(stats.ttest_ind, equal_var=False),
    "f": _test(stats.f_oneway),
    "snr": snr,
    "correlation": lambda x, y: tuple(stats.pearsonr(x, y.astype(float))),
    "vartest": vartest,
    "wilcoxon": wilcoxon,
    "auc": lambda x, y: (roc_auc_score(y, x), stats.mannwhitneyu(*classes(x, y)).pvalue),
    "kruswal": _test(stats.kruskal),
    "kolsmir": _test(stats.ks_2samp),
    "chisq": chisq,
    "extreme": extreme,
    "dtgini": lambda x, y: stump(x, y, "gini")[1],
    "dtinfg": dtinfg,
    "catboot": catboot,
    "nnfeat": nnfeat,
    "mrmr": lambda x, y: mutual_info_score(three_levels(x), y),
}
