"""The search for the cut of one feature that lowers Gini impurity most.

With n samples in a node, p of them in a class, a cut that leaves l samples and q of that class on
the left gains (q n - p l)^2 / (l (n - l)), summed over the classes. That is one division of whole
numbers, so equal cuts tie exactly; the lowest wins. Of two classes, one is enough to count.
Lanes run over cuts. The tree kernel, the network forest and the ranker all search with `best_cut`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.ascending import Entries, ends_a_tie, sample_of
from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import maximum
from kscreen.engine.lanes import (
    Cells,
    allocate,
    full,
    lane_count,
    largest,
    load,
    numbered,
    where,
)

NO_CUT = -1.0
_WIDTH = lane_count(np.float64)
IN_CLASS = 1 << 32

# For each sample: 0 outside the node, 1 inside, and 1 + IN_CLASS if it is of the counted class.
Steps = NDArray[np.int64]


class Cuts(NamedTuple):
    """Scratch with a place for each cut."""

    lefts: Cells  # 1, 2, 3, ...
    on_left: Cells  # for one class after another: its samples left of the cut, or NO_CUT

    @classmethod
    def of(cls, n_samples: int, n_counted: int = 1) -> "Cuts":
        n_cells = n_samples // _WIDTH + 1
        cuts = cls(numbered(n_cells, np.float64), allocate(n_counted * n_cells))
        cuts.lefts[:] += 1
        cuts.on_left[:] = 0
        return cuts


@inlined
def best_cut(cuts: Cuts, count: int, class_sizes: Any) -> tuple[float, int]:
    """Return the greatest gain, or NO_CUT, and how many samples go left."""
    best, best_left = full(cuts.lefts, NO_CUT), full(cuts.lefts, 0.0)
    for cell in range((count - 2) // _WIDTH + 1):
        left, on_left = load(cuts.lefts, cell), load(cuts.on_left, cell)
        excess = on_left * count - left * class_sizes[0]
        squares = excess * excess
        for other in range(1, len(class_sizes)):
            others = load(cuts.on_left, other * len(cuts.lefts) + cell)
            excess = others * count - left * class_sizes[other]
            squares += excess * excess
        is_cut = (on_left - NO_CUT) * (count - left) > 0.0
        gain = where(is_cut, squares / (left * (count - left)), NO_CUT)
        best_left = where(gain > best, left, best_left)
        best = maximum(gain, best)
    most = largest(best)
    return most, int(-largest(where(best < most, -np.inf, 0.0 - best_left)))


@inlined
def count_left(entries: Entries, steps: Steps, count: int, least: int, on_left: Cells) -> None:
    """Fill one class's places for a node of `count` samples, whose leaves need `least` each."""
    for place in range(count):
        on_left.flat[place] = NO_CUT
    running = 0
    for place in range(len(entries)):
        running += steps[sample_of(entries[place])]
        n_left = running % IN_CLASS
        # A place past the last cut takes what is no cut, which spares a branch.
        target = n_left - 1 if ends_a_tie(entries[place]) & (n_left > 0) else count
        on_left.flat[np.uint64(target)] = running >> 32
    for place in range(min(least - 1, count - 1)):
        on_left.flat[place] = on_left.flat[count - 2 - place] = NO_CUT


def best_cuts(entries: Entries, labels: NDArray[Any], least: int = 1) -> NDArray[np.float64]:
    """Return each feature's greatest gain over all samples, and how many of them go left."""
    sizes = np.bincount(labels, minlength=2)
    counted = np.arange(len(sizes) == 2, len(sizes))
    steps = 1 + IN_CLASS * (labels == counted[:, None]).astype(np.int64)
    found = np.empty((2, len(entries)))
    _best_cuts(entries, steps, sizes[counted], least, Cuts.of(len(labels), len(counted)), found)
    return found


@compiled
def _best_cuts(
    entries: Entries, steps: Steps, sizes: Steps, least: int, cuts: Cuts, out: NDArray[np.float64]
) -> None:
    count = entries.shape[1]
    for feature in range(len(entries)):
        for at in range(len(sizes)):
            own = cuts.on_left[at * len(cuts.lefts) :]
            count_left(entries[feature], steps[at], count, least, own)
        out[0, feature], out[1, feature] = best_cut(cuts, count, sizes)
