"""The measures that a panel is scored by, from all of its out-of-fold calls pooled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from kscreen.errors import SettingsError
from kscreen.words import some_of


class Weights(NamedTuple):
    """score = (positive * TP + negative * TN) / total.

    All three are whole numbers, so that equal scores are equal to the last bit.
    """

    positive: int
    negative: int
    total: int


@dataclass(frozen=True)
class Metric:
    column: str
    title: str
    weights: Callable[[int, int], Weights]

    def by_guessing(self, n_positive: int, n_negative: int) -> float:
        """Return the score of always naming the same class, whichever does better."""
        weights = self.weights(n_positive, n_negative)
        return max(weights.positive * n_positive, weights.negative * n_negative) / weights.total


METRICS = {
    "acc": Metric("Acc", "Accuracy", lambda p, n: Weights(1, 1, p + n)),
    "bacc": Metric("bAcc", "Balanced accuracy", lambda p, n: Weights(n, p, 2 * p * n)),
}


def metric_named(name: str) -> Metric:
    if name not in METRICS:
        raise SettingsError(f"There is no measure '{name}'. Choose from {some_of(METRICS)}.")
    return METRICS[name]
