"""One method fitted to all samples, with an honest estimate of how it will do on new ones."""

from dataclasses import dataclass
from functools import cached_property
from threading import Event
from typing import Any, Self

import pandas as pd

from kscreen.common.arrays import Floats, Places
from kscreen.common.progress import Progress, Ticker
from kscreen.common.summary import Summarized
from kscreen.common.words import counted
from kscreen.comparing.catalogue import FOLDS
from kscreen.comparing.forest.estimator import NetworkForest
from kscreen.comparing.methods import as_method
from kscreen.comparing.outer_folds import STOPS, design_of, running, warnings_on, with_splits
from kscreen.data.dataset import Dataset
from kscreen.outcomes.intervals import Range
from kscreen.screening.design import Design
from kscreen.settings import SHARED_BY_METHODS, Settings, with_options
from kscreen.validation.outer import CrossValidation, cross_validate


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Summarized):
    data: Dataset
    design: Design
    title: str
    model: Any  # the estimator, fitted to all samples
    members: Places
    tested: CrossValidation | None  # None if it was cancelled
    warnings: list[str]

    @classmethod
    def of(
        cls,
        data: Dataset,
        design: Design,
        folds: int,
        title: str,
        estimators: tuple[Any, Any],
        progress: Progress | None,
        cancel: Event | None,
    ) -> Self:
        """`estimators` are that for all samples, and that for the folds."""
        (design, splits), stop, tested = with_splits(design, folds), cancel or Event(), None
        whole, in_folds = (as_method(each, data) for each in estimators)
        with running(Event()):
            found = whole.test(design, design.samples, design.samples)
        try:
            with running(stop):
                step = Ticker(len(splits), progress).step
                tested = cross_validate(in_folds, design, splits, stop, step)
        except STOPS:
            stop.set()
        return cls(
            data, design, title, found.model, found.members, tested, warnings_on(data, design)
        )

    @property
    def scores(self) -> Floats | None:
        """Repeats x samples, out of fold."""
        return self.tested.scores if self.tested else None

    @property
    def balanced_accuracy(self) -> Range | None:
        return self.tested.performance.balanced_accuracy if self.tested else None

    @property
    def expectation(self) -> str:
        if not self.balanced_accuracy:
            return "The cross-validation was stopped, so there is no estimate for new samples."
        score, low, high = self.balanced_accuracy
        words = f"Expect a balanced accuracy of about {score:.2f} in new samples like these"
        words += f" (95% interval {low:.2f} to {high:.2f})"
        words += "." if low > 0.5 else ": that is not shown to beat guessing."
        return " ".join([words, *self.warnings])

    @property
    def description(self) -> str:
        return f"{self.title} on {self.data.name}, {self.design.samples.outcome}."

    def named(self, features: Any) -> list[str]:
        return self.data.labels_of(features)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.design.notes

    def summary(self) -> list[str]:
        return [self.expectation, self.description, *self.notes]


class ForestFindings(Findings):
    """The network forest: its `importances`, `interactions` and `curve`."""

    @property
    def importances(self) -> pd.DataFrame:
        return pd.DataFrame(self.model.importances_)

    @cached_property
    def interactions(self) -> pd.DataFrame:
        return pd.DataFrame(self.model.interactions_)

    @property
    def curve(self) -> pd.Series:
        return pd.Series(self.model.curve_)

    @property
    def notes(self) -> tuple[str, ...]:
        walk = f"The walks take {counted(self.model.walk_length_, 'step')}."
        return (" ".join([*self.model.notes_, walk]), *super().notes)

    def _shown(self) -> pd.DataFrame:
        return self.importances


@with_options(*SHARED_BY_METHODS)
def network_forest(
    data: Dataset,
    positive: object,
    network: Any = "go",
    *,
    negative: object = None,
    walk_length: Any = "auto",
    n_trees: int = 1000,
    folds: int = FOLDS,
    repeats: int = 1,
    progress: Progress | None = None,
    cancel: Event | None = None,
    **options: Any,
) -> ForestFindings:
    """Grow the network-constrained forest, and cross-validate that.

    `network`, `walk_length` and `n_trees` are as in `NetworkForest`, and the rest as in `compare`.

    Example:
        >>> forest = ks.network_forest(ks.example("ALL1"), "T", n_trees=50, repeats=1)
    """
    settings = Settings.of(options, SHARED_BY_METHODS)
    design = design_of(data, positive, negative, repeats, settings)
    whole, in_folds = (
        NetworkForest(
            network,
            walk_length=walk_length,
            n_trees=n_trees,
            whole_curve=is_whole,
            seed=settings.seed,
        )
        for is_whole in (True, False)
    )
    return ForestFindings.of(
        data, design, folds, "Network forest", (whole, in_folds), progress, cancel
    )
