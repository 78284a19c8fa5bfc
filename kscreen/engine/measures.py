"""Decision values to scores. A decision above zero calls the sample positive."""

import numpy as np
from numpy.typing import NDArray

from kscreen.engine.jit import compiled, inlined
from kscreen.engine.lane_math import minimum
from kscreen.engine.lanes import Cells, Lanes, absolute, allocate, full, load, store, where
from kscreen.metrics import Weights


def score_decisions(
    decisions: Cells, is_positive: NDArray[np.bool_], weights: Weights
) -> NDArray[np.float64]:
    """Score each lane of `decisions`, which has a cell for each sample of each group of lanes."""
    n_groups = len(decisions) // len(is_positive)
    hits = allocate(2 * n_groups, decisions.dtype)
    _count_hits(decisions, is_positive, hits)
    true_positives, true_negatives = hits.astype(np.float64).reshape(2, -1)
    return np.asarray(weigh(true_positives, true_negatives, weights))


def closest_calls(decisions: Cells, n_samples: int) -> NDArray[np.floating]:
    """Return each lane's smallest absolute decision value."""
    closest = allocate(len(decisions) // n_samples, decisions.dtype)
    _find_closest(decisions, n_samples, closest)
    return closest.ravel()


@inlined
def weigh(true_positives: Lanes, true_negatives: Lanes, weights: Weights) -> Lanes:
    return (weights.positive * true_positives + weights.negative * true_negatives) / weights.total


@compiled
def _find_closest(decisions: Cells, n_samples: int, closest: Cells) -> None:
    for group in range(len(closest)):
        least = full(closest, np.inf)
        for sample in range(n_samples):
            least = minimum(least, absolute(load(decisions, group * n_samples + sample)))
        store(closest, group, least)


@compiled
def _count_hits(decisions: Cells, is_positive: NDArray[np.bool_], hits: Cells) -> None:
    n_groups = len(hits) // 2
    for group in range(n_groups):
        true_positives = true_negatives = full(hits, 0.0)
        for sample in range(len(is_positive)):
            called = load(decisions, group * len(is_positive) + sample) > 0.0
            if is_positive[sample]:
                true_positives += where(called, 1.0, 0.0)
            else:
                true_negatives += where(called, 0.0, 1.0)
        store(hits, group, true_positives)
        store(hits, n_groups + group, true_negatives)
