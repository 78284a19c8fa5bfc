"""A fully grown Gini tree, with the kernel's rule for equal cuts."""

from dataclasses import dataclass

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.engine.ascending import entries_of
from kscreen.engine.cuts import NO_CUT, best_cuts
from kscreen.engine.kernels.tree import INDISTINCT
from kscreen.models.base import Labels, Model

_LEAF = -1


@dataclass(frozen=True, eq=False)
class Tree(Model):
    # A row is a member, its threshold and the rows of the two children; or _LEAF and a decision.
    nodes: Floats

    @classmethod
    def fit(cls, values: Floats, is_positive: Labels, seed: int) -> "Tree":
        singles, nodes, parts = values.astype(np.float32), [], [np.arange(len(values))]
        for rows in parts:
            if cut := _best_cut(singles[rows], is_positive[rows]):
                nodes.append([*cut, len(parts), len(parts) + 1])
                goes_left = singles[rows, cut[0]].astype(np.float64) <= cut[1]
                parts += [rows[goes_left], rows[~goes_left]]
            else:
                nodes.append([_LEAF, is_positive[rows].mean() - 0.5, 0, 0])
        return cls(np.array(nodes, np.float64))

    def decide_one(self, sample: Floats) -> float:
        row, singles = 0, sample.clip(-1e38, 1e38).astype(np.float32).tolist()
        for _ in self.nodes:  # A damaged file could lead in a circle.
            member, value, left, right = self.nodes[row].tolist()
            if member == _LEAF:
                return float(value)
            row = int(left if singles[int(member)] <= value else right)
        return np.nan


def _best_cut(values: np.ndarray, is_positive: Labels) -> tuple[int, float] | None:
    if not 0 < is_positive.sum() < len(values):
        return None
    gains, lefts = best_cuts(entries_of(values, INDISTINCT), is_positive)
    member = int(gains.argmax())
    if gains[member] == NO_CUT:
        return None
    low, high = np.sort(values[:, member])[int(lefts[member]) - 1 :][:2].tolist()
    return member, low / 2 + high / 2
