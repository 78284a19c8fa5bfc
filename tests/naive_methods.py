"""Plain twins of the pair search and the network forest."""

from fractions import Fraction
from itertools import combinations

import numpy as np
from scipy.stats import rankdata
from sklearn.tree import DecisionTreeClassifier


def scored_pairs(values, labels, modified):
    """Return (delta, gamma, i, j) for every pair with a score, best first."""
    ranks, pairs = (2 * rankdata(values, axis=1)).astype(int), []

    def difference(numbers):
        return Fraction(int(numbers[labels].sum()), int(labels.sum())) - Fraction(
            int(numbers[~labels].sum()), int((~labels).sum())
        )

    for i, j in combinations(range(values.shape[1]), 2):
        a, b = values[:, i], values[:, j]
        less, equal, greater = (abs(difference(each)) for each in (a < b, a == b, a > b))
        delta = (less + equal + greater) / 2 if modified else max(less, greater)
        pairs += [(delta, abs(difference(ranks[:, i] - ranks[:, j])) / 2, i, j)] * (delta > 0)
    return sorted(pairs, key=lambda pair: (-pair[0], -pair[1], *pair[2:]))


def disjoint(pairs, k):
    picks, used = [], set()
    for pair in pairs:
        if len(picks) < k and used.isdisjoint(pair[2:]):
            picks.append(pair)
            used.update(pair[2:])
    return picks


def net_votes(values, labels, picks, new):
    """M-k-TSP: each relation votes for the class in which it is more frequent."""
    net = np.zeros(len(new))
    for *_, i, j in picks:
        for relation in (np.less, np.equal, np.greater):
            holds = relation(values[:, i], values[:, j])
            lead = holds[labels].sum() * (~labels).sum() - holds[~labels].sum() * labels.sum()
            net += np.sign(lead) * relation(new[:, i], new[:, j])
    return net


def library_trees(values, labels, seen, depth=2, leaf=2, seed=0):
    """Return each tree's columns, and scikit-learn's tree on them."""
    return [
        (
            own,
            DecisionTreeClassifier(max_depth=depth, min_samples_leaf=leaf, random_state=seed).fit(
                values[:, own], labels
            ),
        )
        for own in (row[row >= 0] for row in seen)
    ]
