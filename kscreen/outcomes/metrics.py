"""The measures that a panel is scored by."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from kscreen.common.words import some_of
from kscreen.errors import SettingsError

if TYPE_CHECKING:
    from kscreen.outcomes.intervals import Range
    from kscreen.outcomes.performance import Performance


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
    name: str
    column: str
    title: str  # as it reads within a sentence
    phrase: str  # as it reads after "expect"
    estimate: "Callable[[Performance], Range]"
    by_chance: Callable[[float, float], float]  # from the larger class's share and the specificity
    formula: Callable[[int, int], Formula] | None = None  # from the class sizes, if calls suffice
    compares_pairs: bool = False  # of a positive and a negative sample in one test set
    takes_specificity: bool = False
    favours_larger_class: bool = False
    lowest: float = 0.0

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:]

    def __reduce__(self) -> tuple[object, ...]:
        return metric_named, (self.name,)


ACCURACY = Metric(
    "acc",
    "Acc",
    "accuracy",
    "an accuracy",
    attrgetter("accuracy"),
    by_chance=lambda larger, _: larger,
    formula=lambda p, n: Formula(p, n, 1, 1, p + n),
    favours_larger_class=True,
)
BALANCED_ACCURACY = Metric(
    "bacc",
    "bAcc",
    "balanced accuracy",
    "a balanced accuracy",
    attrgetter("balanced_accuracy"),
    by_chance=lambda *_: 0.5,
    formula=lambda p, n: Formula(p, n, n, p, 2 * p * n),
)
MCC = Metric(
    "mcc",
    "MCC",
    "Matthews correlation",
    "an MCC",
    attrgetter("correlation"),
    by_chance=lambda *_: 0.0,
    formula=lambda p, n: Formula(p, n, n, p, p * n, -p * n, is_correlation=True),
    lowest=-1.0,
)
AUC = Metric(
    "auc",
    "AUC",
    "area under the ROC curve",
    "an AUC",
    attrgetter("auc"),
    by_chance=lambda *_: 0.5,
    compares_pairs=True,
)
SENSITIVITY = Metric(
    "sens",
    "Sens@Spec",
    "sensitivity at a specificity",
    "a sensitivity",
    attrgetter("sensitivity"),
    by_chance=lambda _, specificity: 1 - specificity,
    takes_specificity=True,
)
METRICS = {each.name: each for each in (ACCURACY, BALANCED_ACCURACY, MCC, AUC, SENSITIVITY)}


def metric_named(name: str) -> Metric:
    if name not in METRICS:
        raise SettingsError(f"There is no measure '{name}'. Choose from {some_of(METRICS)}.")
    return METRICS[name]
