"""Statistics of each class's mean and variance."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from kscreen.common.arrays import Floats, Places
from kscreen.common.threads import in_parts
from kscreen.engine.jit import compiled
from kscreen.preprocess.blocks import Block
from kscreen.ranking.task import Labels, Scores, Task


@dataclass(frozen=True, eq=False)
class Moments:
    counts: NDArray[np.int64]  # classes x 1
    means: Floats  # classes x features
    squares: Floats  # about each class's mean

    @classmethod
    def of(cls, task: Task) -> "Moments":
        if (known := _KNOWN.get(task)) is None:
            known = _KNOWN[task] = cls._measure(task)
        return known

    @classmethod
    def _measure(cls, task: Task) -> "Moments":
        counts, firsts = task.counts[:, None], np.unique(task.labels, return_index=True)[1]

        def sums(block: Block) -> Floats:
            found = np.zeros((3, len(counts), block.width))
            _add_up(block.values, task.labels, firsts, found)
            return found

        origins, totals, squares = task.collect(sums)
        return cls(counts, origins + totals / counts, (squares - totals**2 / counts).clip(0))

    @property
    def n_samples(self) -> int:
        return int(self.counts.sum())

    @property
    def freedom(self) -> int:
        return self.n_samples - len(self.counts)

    @property
    def difference(self) -> Floats:
        return np.asarray(self.means[1] - self.means[0])

    @property
    def variances(self) -> Floats:
        return self.squares / (self.counts - 1)

    @property
    def within(self) -> Floats:
        return np.asarray(self.squares.sum(axis=0))

    @property
    def between(self) -> Floats:
        shifts = self.means - self.means[0]
        overall = (self.counts * shifts).sum(axis=0) / self.n_samples
        return np.asarray((self.counts * (shifts - overall) ** 2).sum(axis=0))

    def t(self, variance: Floats) -> Floats:
        return ratio(self.difference, np.sqrt(variance * (1 / self.counts).sum()))

    def f(self, variance: Floats) -> Floats:
        return ratio(self.between / (len(self.counts) - 1), variance)


_KNOWN: WeakKeyDictionary[Task, Moments] = WeakKeyDictionary()  # The fold change needs them again.


@compiled
def _add_up(values: Floats, labels: Labels, firsts: Places, out: Floats) -> None:
    """Sum about a sample of the same class, so that a constant class has no spread at all."""
    for sample in range(len(values)):
        label = labels[sample]
        row = values[sample]
        origins = values[firsts[label]]
        totals = out[1, label]
        squares = out[2, label]
        for feature in range(len(row)):
            distance = row[feature] - origins[feature]
            totals[feature] += distance
            squares[feature] += distance * distance
    for label in range(len(firsts)):
        for feature in range(values.shape[1]):
            out[0, label, feature] = values[firsts[label], feature]


def ratio(above: Floats, below: Floats) -> Floats:
    """A feature that is constant within each class scores infinity."""
    with np.errstate(divide="ignore", over="ignore"):
        return np.divide(above, below, out=np.zeros(len(above)), where=above != 0)


def t_test(t: Floats, freedom: float | Floats) -> Callable[[], Floats]:
    def p_values() -> Floats:
        from scipy.special import stdtr

        return 2 * in_parts(stdtr, freedom, -np.abs(t))

    return p_values


def f_test(f: Floats, n_classes: int, freedom: float) -> Callable[[], Floats]:
    def p_values() -> Floats:
        from scipy.special import fdtrc

        return in_parts(fdtrc, n_classes - 1, freedom, f)

    return p_values


def student(task: Task) -> Scores:
    moments = Moments.of(task)
    t = moments.t(moments.within / moments.freedom)
    return Scores(t, np.abs(t), t_test(t, moments.freedom))


def welch(task: Task) -> Scores:
    moments = Moments.of(task)
    errors = moments.variances / moments.counts
    t = ratio(moments.difference, np.sqrt(errors.sum(axis=0)))
    share = ratio(errors[0], errors.sum(axis=0))
    freedom = 1 / (np.array([share, 1 - share]) ** 2 / (moments.counts - 1)).sum(axis=0)
    return Scores(t, np.abs(t), t_test(t, freedom))


def f_ratio(task: Task) -> Scores:
    moments = Moments.of(task)
    f = moments.f(moments.within / moments.freedom)
    return Scores(f, f, f_test(f, len(moments.counts), moments.freedom))


def signal_to_noise(task: Task) -> Scores:
    moments = Moments.of(task)
    score = ratio(moments.difference, np.sqrt(moments.variances).sum(axis=0))
    return Scores(score, np.abs(score))


def correlation(task: Task) -> Scores:
    moments = Moments.of(task)
    between, within = moments.between, moments.within
    r = np.sign(moments.difference) * np.sqrt(ratio(between, between + within))
    return Scores(r, np.abs(r), t_test(moments.t(within / moments.freedom), moments.freedom))


def vartest(task: Task) -> Scores:
    moments = Moments.of(task)
    overall = (moments.between + moments.within) / (moments.n_samples - 1)
    score = moments.n_samples * (moments.variances / moments.counts).sum(axis=0) / overall
    return Scores(score, -score)


def log2_fold_changes(task: Task) -> Floats:
    """Of the positive class over the negative; with more classes, the highest over the lowest."""
    means = Moments.of(task).means
    if not task.features.is_logged:  # A class that is all zeros gets half the least mean there is.
        means = np.log2(np.maximum(means, means[means > 0].min(initial=1e300) / 2))
    return np.asarray(means[1] - means[0] if len(means) == 2 else np.ptp(means, axis=0))
