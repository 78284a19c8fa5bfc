"""Statistics of each class's sum of ranks. Tied values share their mean rank."""

import numpy as np

from kscreen.common.arrays import Floats
from kscreen.common.threads import in_parts
from kscreen.engine.ascending import Entries, ends_a_tie, sample_of
from kscreen.engine.jit import compiled
from kscreen.ranking.methods.scanning import Counts, scan
from kscreen.ranking.task import Labels, Scores, Task

_LARGEST_EXACT_CLASS = 8  # as in scipy


class _RankSums:
    def __init__(self, task: Task) -> None:
        self.counts, n = task.counts, len(task.labels)
        found = scan(task, _add_up, len(self.counts) + 1)
        self.excess = found[:-1] - self.counts[:, None] * (n + 1) / 2
        self.is_tied = found[-1] > 0
        self.variance = (n + 1) / 12 - found[-1] / (12 * n * (n - 1))  # of a rank, over n

    @property
    def n_pairs(self) -> int:
        return int(self.counts.prod())

    def two_sided_p(self) -> Floats:
        from scipy.special import ndtr

        distance = np.abs(self.excess[1])
        p_values = 2 * ndtr((0.5 - distance) / np.sqrt(self.n_pairs * self.variance))
        if self.counts.min() <= _LARGEST_EXACT_CLASS:
            at_most = np.cumsum(_distribution_of_u(*sorted(self.counts.tolist())))
            exact = 2 * at_most[(self.n_pairs / 2 - distance).astype(int)]
            p_values = np.where(self.is_tied, p_values, exact)
        return np.asarray(p_values.clip(max=1))


@compiled
def _add_up(entries: Entries, labels: Labels, counts: Counts, sums: Counts, out: Floats) -> None:
    for feature in range(len(entries)):
        row, start, ties = entries[feature], 0, 0.0
        sums[:] = 0
        for place in range(len(row)):
            if ends_a_tie(row[place]):
                sums[labels[sample_of(row[place])]] += start + place + 2  # twice the mean rank
                if start < place:
                    for entry in row[start:place]:
                        sums[labels[sample_of(entry)]] += start + place + 2
                    ties += (place - start) * (place - start + 1.0) * (place - start + 2)
                start = place + 1
        for label in range(len(counts)):
            out[feature, label] = sums[label] / 2
        out[feature, len(counts)] = ties


def _distribution_of_u(few: int, many: int) -> Floats:
    """The Gaussian binomial coefficient, in whole numbers so that the far tail stays exact."""
    ways = np.zeros(few * many + 1, object)
    ways[0] = 1
    for step in range(1, few + 1):
        ways[many + step :] = ways[many + step :] - ways[: -many - step]
        for first in range(step):
            ways[first::step] = np.cumsum(ways[first::step])
    return np.asarray(ways / ways.sum(), np.float64)


def wilcoxon(task: Task) -> Scores:
    sums = _RankSums(task)
    z = sums.excess[1] / np.sqrt(sums.n_pairs * sums.variance)
    return Scores(z, np.abs(z), sums.two_sided_p)


def auc(task: Task) -> Scores:
    sums = _RankSums(task)
    above_half = sums.excess[1] / sums.n_pairs
    return Scores(0.5 + above_half, np.abs(above_half), sums.two_sided_p)


def kruskal_wallis(task: Task) -> Scores:
    sums = _RankSums(task)
    h = (sums.excess**2 / sums.counts[:, None]).sum(axis=0) / (len(task.labels) * sums.variance)
    return Scores(h, h, lambda: chi_square_tail(h, len(sums.counts) - 1))


def chi_square_tail(statistic: Floats, freedom: int | Floats) -> Floats:
    from scipy.special import chdtrc

    return np.where(
        np.greater(freedom, 0), in_parts(chdtrc, np.maximum(freedom, 1), statistic), 1.0
    )
