"""The best single threshold of each feature, as a decision tree would choose it."""

from kscreen.common.arrays import Floats
from kscreen.engine.ascending import Entries, ends_a_tie, sample_of
from kscreen.engine.cuts import best_cuts
from kscreen.engine.information import count_logs
from kscreen.engine.jit import compiled
from kscreen.ranking.methods.scanning import Counts, scan
from kscreen.ranking.task import Labels, Scores, Task

_DECIMALS = 9  # Equal gains, summed in another order, should still tie.


def gini(task: Task) -> Scores:
    n_samples = len(task.labels)
    gain = task.collect(lambda block: best_cuts(block.ascending, task.labels)[0]).clip(0)
    gain *= 2 if len(task.counts) == 2 else 1  # The class that was not counted gains as much.
    impurity = 1 - ((task.counts**2).sum() + gain) / n_samples**2
    return Scores(impurity.clip(0), gain)


def information_gain(task: Task) -> Scores:
    logs = count_logs(len(task.labels))
    gain = logs[-1] - logs[task.counts].sum() - scan(task, _least_entropies, 1, logs)[0]
    return Scores(gain.clip(0), gain.round(_DECIMALS))


@compiled
def _least_entropies(
    entries: Entries, labels: Labels, counts: Counts, left: Counts, out: Floats, logs: Floats
) -> None:
    n_samples = entries.shape[1]
    for feature in range(len(entries)):
        least = logs[n_samples]
        left[:] = 0
        for n_left in range(1, n_samples + 1):
            entry = entries[feature, n_left - 1]
            left[labels[sample_of(entry)]] += 1
            entropy = logs[n_left] + logs[n_samples - n_left]
            for label in range(len(counts)):
                entropy -= logs[left[label]] + logs[counts[label] - left[label]]
            least = min(least, entropy if ends_a_tie(entry) else least)
        out[feature, 0] = least
