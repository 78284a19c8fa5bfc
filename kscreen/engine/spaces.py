"""The sets of subsets that a search goes through. Each numbers its own, and hands out runs."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.subsets import Runs, Subsets, as_runs, one_per_group, runs_of


@dataclass(frozen=True, eq=False)
class Rules:
    """Every subset holds the first `n_forced` features, and no two of one group."""

    n_features: int
    n_forced: int = 0
    groups: NDArray[np.int64] | None = None  # numbered from 0; a forced feature is alone in its own

    def allowed(self, runs: Runs) -> Runs:
        return runs if self.groups is None else one_per_group(runs, self.groups)

    def count(self, size: int) -> int:
        n_chosen = size - self.n_forced
        if self.groups is None:
            return comb(self.n_features - self.n_forced, n_chosen)
        ways = [1] + [0] * n_chosen
        for members in np.bincount(self.groups[self.n_forced :]).tolist():
            for chosen in range(n_chosen, 0, -1):
                ways[chosen] += members * ways[chosen - 1]
        return ways[-1]


class Space(Protocol):
    in_table_order: bool

    @property
    def n_numbers(self) -> int:
        """How far its numbers go. Some may stand for no subset."""

    def runs(self, numbers: range) -> Runs: ...


@dataclass(eq=False)
class Exhaustive:
    rules: Rules
    size: int
    in_table_order: bool = True

    @property
    def n_numbers(self) -> int:
        # In lexicographic order, the subsets that hold the forced features come first.
        return comb(self.rules.n_features - self.rules.n_forced, self.size - self.rules.n_forced)

    def runs(self, numbers: range) -> Runs:
        return self.rules.allowed(runs_of(numbers, self.rules.n_features, self.size))


@dataclass(eq=False)
class Extensions:
    """One step of a beam search: each parent with each other feature, and no subset twice."""

    rules: Rules
    parents: Subsets
    in_table_order: bool = False

    @property
    def n_numbers(self) -> int:
        return len(self.parents) * self.rules.n_features

    def runs(self, numbers: range) -> Runs:
        numbers_ = np.arange(numbers.start, numbers.stop)
        parent, added = np.divmod(
            numbers_[~np.isin(numbers_, self._repeats)], self.rules.n_features
        )
        subsets = np.column_stack([self.parents.take(parent, axis=0), added.astype(np.int32)])
        return self.rules.allowed(as_runs(np.sort(subsets, axis=1)))

    @cached_property
    def _repeats(self) -> NDArray[np.int64]:
        """Numbers that add a parent's own member, or give what an earlier parent gave."""
        repeats: list[int] = []
        completions: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        for place, parent in enumerate(self.parents.tolist()):
            taken = list(parent)
            for rest, member in zip(
                combinations(parent, len(parent) - 1), parent[::-1], strict=True
            ):
                taken += completions[rest]
                completions[rest].append(member)
            repeats += [place * self.rules.n_features + feature for feature in taken]
        return np.unique(repeats)
