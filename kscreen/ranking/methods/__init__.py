"""The ways to rank a feature."""

from collections.abc import Callable
from dataclasses import dataclass

from kscreen.common.words import some_of
from kscreen.errors import SettingsError
from kscreen.ranking.methods import (
    catboot,
    cuts,
    distributions,
    limma,
    moments,
    mrmr,
    nnfeat,
    pairs,
    ranks,
)
from kscreen.ranking.task import Scores, Task


@dataclass(frozen=True)
class Ranker:
    title: str
    finds: str
    scores: Callable[[Task], Scores]
    takes_many_classes: bool = False
    is_alone: bool = True  # whether it judges each feature by itself
    smallest_class: int = 2
    lower_is_better: bool = False
    neutral: float = 0.0  # otherwise, further from this score is better, on either side


_SHIFT, _ANY = "a shift of the mean", "any difference in distribution"
_ROBUST, _CUT = "a shift, whatever the outliers", "one threshold that parts the classes"
RANKERS = {
    "student": Ranker("Student's t", _SHIFT, moments.student),
    "welch": Ranker("Welch's t", f"{_SHIFT}, with unequal spreads", moments.welch),
    "limma": Ranker("Moderated t", f"{_SHIFT}, in small studies", limma.moderated, True),
    "f": Ranker("F ratio", _SHIFT, moments.f_ratio, True),
    "snr": Ranker("Signal to noise", _SHIFT, moments.signal_to_noise),
    "correlation": Ranker("Correlation", _SHIFT, moments.correlation),
    "vartest": Ranker(
        "Variance ratio", "tight classes", moments.vartest, True, lower_is_better=True
    ),
    "wilcoxon": Ranker("Wilcoxon", _ROBUST, ranks.wilcoxon),
    "auc": Ranker("AUC", _ROBUST, ranks.auc, neutral=0.5),
    "kruswal": Ranker("Kruskal-Wallis", _ROBUST, ranks.kruskal_wallis, True),
    "kolsmir": Ranker("Kolmogorov-Smirnov", _ANY, distributions.kolmogorov_smirnov),
    "chisq": Ranker("Chi-square", _ANY, distributions.chi_square, True, smallest_class=10),
    "extreme": Ranker("Extreme run", "a subgroup of one class", distributions.extreme, True),
    "dtgini": Ranker("Gini split", _CUT, cuts.gini, True, lower_is_better=True),
    "dtinfg": Ranker("Information gain", _CUT, cuts.information_gain, True),
    "catboot": Ranker(
        "Bootstrap centroids", "samples near their class's mean", catboot.catboot, True
    ),
    "nnfeat": Ranker("Neural network", "a curved relation", nnfeat.nnfeat, lower_is_better=True),
    "mrmr": Ranker("mRMR", "features that do not repeat each other", mrmr.mrmr, True, False),
    "pairs": Ranker("Pair score", "features that work only together", pairs.pairs, is_alone=False),
}


def ranker_named(name: str) -> Ranker:
    if name not in RANKERS:
        known = some_of(RANKERS, len(RANKERS))
        raise SettingsError(f"There is no ranking '{name}'. Choose from {known}.")
    return RANKERS[name]


def objection_to(name: str, class_sizes: list[int]) -> str | None:
    """Say why a ranker does not suit classes of these sizes, if it does not."""
    ranker = ranker_named(name)
    if len(class_sizes) > 2 and not ranker.takes_many_classes:
        able = [name for name, each in RANKERS.items() if each.takes_many_classes]
        return (
            f"'{name}' compares two classes, and there are {len(class_sizes)}. Name the positive "
            f"and the negative class, or rank by one of {some_of(able, len(able))}."
        )
    if min(class_sizes) < ranker.smallest_class:
        least = ranker.smallest_class
        return f"'{name}' needs {least} samples of each class, but one has {min(class_sizes)}."
    return None
