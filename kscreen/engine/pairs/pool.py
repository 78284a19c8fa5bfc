"""Keeps, of the pairs found so far, the few that could still be among k disjoint best ones.

The first k - 1 picks use 2 (k - 1) features. So a pair is never picked if one of its features has
2 k - 1 better partners, or if 2 k - 1 better pairs are disjoint. What remains is a few hundred
pairs for each training set, in whatever order the pairs arrive.
"""

from collections import Counter
from threading import Lock

import numpy as np

from kscreen.engine.jit import compiled
from kscreen.engine.pairs.scan import DELTA, FIRST, GAMMA, SECOND, SET, Bars, Sets, Whole

MOST_LISTED = 10_000
_DROPPED, _KEPT, _DISJOINT = range(3)


class Pool:
    """With `lists`, it also counts and lists the first set's pairs down to its weakest pick."""

    def __init__(self, sets: Sets, features: Whole, k: int, lists: bool) -> None:
        self._sets, self._features, self._k, self._lists = sets, features, k, lists
        self.bars = Bars(np.ones(len(sets.sizes)), np.zeros(sets.leads.shape))
        self._pairs = self._listed = np.empty((0, SECOND + 1), np.int64)
        self._fates, self._uses = np.empty(0, np.int64), np.zeros((len(features), 2), np.int64)
        self._counts, self._lock = Counter[int](), Lock()

    def __len__(self) -> int:
        return len(self._pairs)

    def add(self, found: Whole) -> None:
        with self._lock:
            if self._lists:
                self._list(found[found[:, SET] == 0])
            pairs = self._best_first(np.concatenate([self._pairs, found]))
            fates = np.empty(len(pairs), np.int64)
            weight, enough = self._sets.gamma_weight, 2 * self._k - 1
            _prune(pairs, enough, weight, self._lists, self._uses, self.bars, fates)
            self._pairs, self._fates = pairs[fates != _DROPPED], fates[fates != _DROPPED]

    def _list(self, found: Whole) -> None:
        deltas, counts = np.unique(found[:, DELTA], return_counts=True)
        self._counts.update(dict(zip(deltas.tolist(), counts.tolist(), strict=True)))
        listed = np.concatenate([self._listed, found])
        listed = listed[listed[:, DELTA] >= self.bars.of_set[0]]
        is_full = len(listed) > 2 * MOST_LISTED
        self._listed = self._best_first(listed)[:MOST_LISTED] if is_full else listed

    def _best_first(self, pairs: Whole) -> Whole:
        """By set, Delta and Gamma; then by the features' places in the file."""
        one, other = self._features[pairs[:, FIRST]], self._features[pairs[:, SECOND]]
        places = np.minimum(one, other) * len(self._features) + np.maximum(one, other)
        # Complex numbers sort by two keys at once, which takes half the passes of a lexsort.
        order = np.argsort(places * 1j - pairs[:, GAMMA])
        major = pairs[:, SET] * self._sets.sizes[0].prod() * 2 - pairs[:, DELTA]
        return pairs.take(order[np.argsort(major[order], kind="stable")], axis=0)

    def picks(self, which: int) -> Whole:
        """Return a set's best disjoint pairs, best first."""
        is_pick = (self._pairs[:, SET] == which) & (self._fates == _DISJOINT)
        return self._in_file(self._pairs[is_pick][: self._k])

    def listed(self) -> tuple[Whole, Counter[int]]:
        """Return the best pairs, and counts by Delta that are exact down to the weakest pick."""
        return self._in_file(self._best_first(self._listed)[:MOST_LISTED]), self._counts

    def _in_file(self, pairs: Whole) -> Whole:
        return np.hstack([pairs[:, :FIRST], np.sort(self._features[pairs[:, FIRST:]])])


@compiled
def _prune(
    pairs: Whole, enough: int, weight: float, lists: bool, uses: Whole, bars: Bars, fates: Whole
) -> None:
    """`uses` counts each feature's better partners and disjoint pairs, and is left at zero."""
    start, n_disjoint = 0, 0
    for at in range(len(pairs)):
        which, members = pairs[at, SET], (pairs[at, FIRST], pairs[at, SECOND])
        one, other = uses[members[0]], uses[members[1]]
        is_listed = lists and which == 0
        key = pairs[at, DELTA] + pairs[at, GAMMA] * weight * (not is_listed)
        fates[at] = _DROPPED
        if n_disjoint < enough and max(one[0], other[0]) < enough:
            fates[at] = _KEPT if one[1] or other[1] else _DISJOINT
        if fates[at] == _DISJOINT:
            one[1], other[1], n_disjoint = 1, 1, n_disjoint + 1
            if n_disjoint == enough:
                bars.of_set[which] = max(bars.of_set[which], key)
        for member in members:
            uses[member, 0] += 1
            if uses[member, 0] == enough and not is_listed:
                bars.of_feature[member, which] = max(bars.of_feature[member, which], key)
        if at + 1 == len(pairs) or pairs[at + 1, SET] != which:
            for done in range(start, at + 1):
                uses[pairs[done, FIRST]][:] = 0
                uses[pairs[done, SECOND]][:] = 0
            start, n_disjoint = at + 1, 0
