"""The measures that a panel is scored by."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from kscreen.common.words import some_of
from kscreen.errors import SettingsError


class Formula(NamedTuple):
    """A score from pooled calls: (positive * TP + negative * TN + offset) / total.

    The terms are whole numbers, so that equal scores are equal to the last bit. For a
    correlation, the divisor is the root of total * calls positive * calls negative.
    """

    n_positive: int
    n_negative: int
    positive: int
    negative: int
    total: int
    offset: int = 0
    is_correlation: bool = False


@dataclass(frozen=True)
class Metric:
    """`formula` is None for a measure that needs decision values, not only calls."""

    column: str
    title: str
    phrase: str  # as it reads after "expect"
    formula: Callable[[int, int], Formula] | None
    guess: Callable[[int, int, float], float]  # from the class sizes and the chosen specificity


METRICS = {
    "acc": Metric(
        "Acc",
        "Accuracy",
        "an accuracy",
        lambda p, n: Formula(p, n, 1, 1, p + n),
        lambda p, n, _: max(p, n) / (p + n),
    ),
    "bacc": Metric(
        "bAcc",
        "Balanced accuracy",
        "a balanced accuracy",
        lambda p, n: Formula(p, n, n, p, 2 * p * n),
        lambda *_: 0.5,
    ),
    "mcc": Metric(
        "MCC",
        "Matthews correlation",
        "an MCC",
        lambda p, n: Formula(p, n, n, p, p * n, -p * n, is_correlation=True),
        lambda *_: 0.0,
    ),
    "auc": Metric("AUC", "Area under the ROC curve", "an AUC", None, lambda *_: 0.5),
    "sens": Metric(
        "Sens@Spec",
        "Sensitivity at a specificity",
        "a sensitivity",
        None,
        lambda p, n, specificity: 1 - specificity,
    ),
}


def metric_named(name: str) -> Metric:
    if name not in METRICS:
        raise SettingsError(f"There is no measure '{name}'. Choose from {some_of(METRICS)}.")
    return METRICS[name]
