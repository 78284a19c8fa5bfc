"""Naive Bayes' first pass, on the odds table's own rounded terms: eight samples in a word.

Both sides are cut to seven bits, which reverses no order. With the top bit of each byte set on
one side, a subtraction leaves it set just where the sample is sure to be called wrongly.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import cuda

from kscreen.engine.budget import Budget
from kscreen.engine.classifiers.odds_table import OddsTable, Terms, rounded
from kscreen.engine.gpu.lanes import BLOCK, thread_number
from kscreen.engine.gpu.retarget import launch, uploaded

_TOPS = np.uint64(0x8080808080808080)
_RUNS_A_BLOCK, _SCALE, _LARGEST = 8, 16.0, 63.0
_NEVER_WRONG = 127


class _Words(NamedTuple):
    terms: Any  # words x features: each byte is one more than a term
    slots: Any  # words x 8, or -1. A word holds one class.
    is_positive: Any


class Sieve:
    def __init__(self, table: OddsTable) -> None:
        terms = table.terms
        sides = [np.arange(*side) for side in sorted((terms.positives, terms.negatives))]
        slots = np.concatenate(
            [np.pad(each, (0, -len(each) % 8), constant_values=-1) for each in sides]
        )
        levels = table.rounded_terms(np.int8, _SCALE, _LARGEST).astype(np.int16) + int(_LARGEST)
        bytes_ = np.where(slots < 0, _NEVER_WRONG, levels[:, slots]) + 1
        words = np.ascontiguousarray(bytes_, np.uint8).view(np.uint64).T
        self._terms = uploaded(terms)
        self._words = uploaded(_Words(words, slots.reshape(-1, 8), terms.signs[slots[::8]] > 0))

    def sift(self, runs: Any, budget: Budget, counter: Any, subsets: Any, room: int) -> None:
        """List the subsets that may be within budget. The counter goes on past the room."""
        needed = cuda.device_array((len(runs), len(self._words.slots)), np.uint64)
        launch(_find_needed, needed.size, self._terms, self._words, runs, needed)
        n_threads = -(-len(runs) // _RUNS_A_BLOCK) * BLOCK
        launch(_sift, n_threads, self._words, needed, runs, budget, counter, subsets, room)


def _find_needed(terms: Terms, words: _Words, runs: Any, needed: Any) -> None:
    run, word = divmod(thread_number(), needed.shape[1])
    if run >= len(runs):
        return
    packed = _TOPS
    for byte in range(8):
        slot, is_exact = max(words.slots[word, byte], 0), True
        rest = -terms.priors[slot]
        for member in range(runs.shape[1] - 2):
            rest -= terms.by_feature[runs[run, member], slot]
            is_exact &= not terms.is_inexact[runs[run, member]]
        level = rounded(terms.signs[slot] * rest, _SCALE, _LARGEST) + int(_LARGEST)
        packed |= np.uint64(level * is_exact) << np.uint64(8 * byte)
    needed[run, word] = packed


def _sift(
    words: _Words, needed: Any, runs: Any, budget: Budget, counter: Any, subsets: Any, room: int
) -> None:
    """A block takes a few runs together, so that a feature's terms come from the cache."""
    last, first_run = runs.shape[1] - 2, cuda.blockIdx.x * _RUNS_A_BLOCK
    own = range(first_run, min(first_run + _RUNS_A_BLOCK, len(runs)))
    start, stop = words.terms.shape[1], 0
    for run in own:
        start, stop = min(start, runs[run, last]), max(stop, runs[run, last] + runs[run, last + 1])
    for feature in range(start + cuda.threadIdx.x, stop, BLOCK):
        for run in own:
            if not runs[run, last] <= feature < runs[run, last] + runs[run, last + 1]:
                continue
            loss, word = np.int64(0), 0
            while word < needed.shape[1] and loss <= budget.limit:
                cost = budget.false_negative if words.is_positive[word] else budget.false_positive
                signs = (needed[run, word] - words.terms[word, feature]) & _TOPS
                loss += cost * np.int64(cuda.popc(signs))
                word += 1
            if loss > budget.limit:
                continue
            place = cuda.atomic.add(counter, 0, 1)
            if place < room:
                for member in range(last):
                    subsets[member, place] = runs[run, member]
                subsets[last, place] = feature
