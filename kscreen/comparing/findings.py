"""One method fitted to all samples, with an honest estimate of how it will do on new ones."""

from dataclasses import dataclass
from functools import cached_property
from threading import Event
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from kscreen.common.arrays import Floats, Places
from kscreen.common.progress import Progress, Ticker
from kscreen.common.summary import Summarized
from kscreen.common.words import counted, shortened
from kscreen.comparing.comparison import estimate_of
from kscreen.comparing.contest import Contest
from kscreen.comparing.entrants import entrant_for
from kscreen.comparing.running import STOPS, run, running
from kscreen.data.dataset import Dataset
from kscreen.learners.catalogue import FOLDS, REPEATS
from kscreen.learners.forest.estimator import NetworkForest
from kscreen.learners.ktsp import KTSP
from kscreen.settings import OF_PAIRS, SHARED_BY_METHODS, Settings, with_options
from kscreen.stats.intervals import Range


@dataclass(frozen=True, eq=False, repr=False)
class _Findings(Summarized):
    contest: Contest
    title: str
    model: Any  # the estimator, fitted to all samples
    members: Places
    scores: Floats | None  # repeats x samples, out of fold; None if it was cancelled
    balanced_accuracy: Range | None

    @property
    def expectation(self) -> str:
        if not self.balanced_accuracy:
            return "The cross-validation was stopped, so there is no estimate for new samples."
        score, low, high = self.balanced_accuracy
        words = f"Expect a balanced accuracy of about {score:.2f} in new samples like these"
        words += f" (95% interval {low:.2f} to {high:.2f})"
        words += "." if low > 0.5 else ": that is not shown to beat guessing."
        return " ".join([words, *self.contest.warnings])

    @property
    def description(self) -> str:
        contrast = self.contest.design.contrast
        classes = f"{contrast.positive} against {contrast.negative}"
        return f"{self.title} on {self.contest.data.name}, {classes}."

    def named(self, features: Any) -> list[str]:
        return self.contest.data.labels_of(features)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.contest.notes

    def summary(self) -> list[str]:
        return [self.expectation, self.description, *self.notes]


class PairRules(_Findings):
    """Top scoring pairs. `kscreen.lock` makes a panel of them."""

    @property
    def rules(self) -> pd.DataFrame:
        return self._with_symbols(self.model.rules_)

    @property
    def equally_good(self) -> pd.DataFrame:
        """All pairs that score as well as the weakest rule, best first; 10,000 at most."""
        return self._with_symbols(self.model.equally_good_)

    @cached_property
    def scores_at_k(self) -> Floats:
        """Out-of-fold net votes of just as many rules, which are on the scale of these."""
        with running(stop := Event()):
            model = clone(self.model).set_params(k=self.model.k_)
            return run(self.contest, entrant_for(model, {})[1], lambda: None, stop).scores

    def _with_symbols(self, table: pd.DataFrame) -> pd.DataFrame:
        symbols = self.contest.data.symbols
        found = {f"{side}_symbol": symbols[table[side]].to_numpy() for side in ("first", "second")}
        return table.assign(**found).dropna(axis=1, how="all") if len(table) else table

    @property
    def sentences(self) -> list[str]:
        """The rules in words, with gene symbols."""
        names = [shortened(name, 40) for name in self.named(self.model.features_)]
        return list(self.model.model_.in_words(names, *self.contest.design.contrast.classes))

    @property
    def actual(self) -> pd.Series:
        contrast = self.contest.design.contrast
        return pd.Series(
            np.array(contrast.classes)[contrast.labels], contrast.samples, name="actual"
        )

    def values_of(self, features: list[str]) -> pd.DataFrame:
        """Samples x features as measured, with -inf below a detection limit."""
        contrast = self.contest.design.contrast
        places = np.ix_(contrast.rows, contrast.features.get_indexer(pd.Index(features)))
        return pd.DataFrame(contrast.matrix[places], contrast.samples, features)

    @property
    def votes(self) -> pd.DataFrame:
        """Samples x rules: 1 for the positive class, -1 for the negative, 0 for neither."""
        values = self.values_of(self.model.features_)
        cast = self.model.model_.cast(values.to_numpy()).astype(int)
        return pd.DataFrame(cast, values.index).rename_axis(columns="Rule")

    @property
    def notes(self) -> tuple[str, ...]:
        model = self.model
        if not model.k_:
            return ("No pair of features differs between the classes.", *super().notes)
        ties = f"; {model.n_best_:,} tie for the best score" * (model.n_best_ > 1)
        found = (
            f"{counted(model.k_, 'pair')} {'vote' if model.k_ > 1 else 'decides'}. "
            f"Pairs that score at least as well: {model.n_equally_good_ - model.k_:,} more{ties}. "
            "Unlike the estimate above, a pair's own score is optimistic."
        )
        return (found, *super().notes)

    def _shown(self) -> pd.DataFrame:
        return self.rules[["delta", "gamma"]].assign(rule=self.sentences)


class ForestFindings(_Findings):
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


@with_options(*OF_PAIRS)
def top_pairs(
    data: Dataset,
    positive: object,
    *,
    negative: object = None,
    k: Any = "auto",
    modified: bool = False,
    folds: int = FOLDS,
    repeats: int = REPEATS,
    progress: Progress | None = None,
    cancel: Event | None = None,
    **options: Any,
) -> PairRules:
    """Find rules such as "A > B means T" among all pairs of features, and cross-validate that.

    `k` and `modified` are as in `KTSP`, and the rest as in `compare`. A pair with a gap casts
    no vote, so there is no `impute`.

    Example:
        >>> rules = ks.top_pairs(ks.example("ALL1"), "T", k=1, repeats=1)
        >>> len(rules.model.rules_)
        1
    """
    settings = Settings.of(options, OF_PAIRS)
    contest = Contest.of(data, positive, negative, folds, repeats, (), settings)
    model = KTSP(k, modified=modified, seed=settings.seed)
    title = f"{'M-' * bool(modified)}{'k-' * (k != 1)}TSP"
    return PairRules(contest, title, *_fit_and_test(contest, model, model, progress, cancel))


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
    contest = Contest.of(data, positive, negative, folds, repeats, (), settings)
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
    found = _fit_and_test(contest, whole, in_folds, progress, cancel)
    return ForestFindings(contest, "Network forest", *found)


def _fit_and_test(
    contest: Contest, whole: Any, in_folds: Any, progress: Progress | None, cancel: Event | None
) -> tuple[Any, Places, Floats | None, Range | None]:
    stop = cancel or Event()
    with running(Event()):
        _, members, model = entrant_for(whole, {})[1].on_all_samples(contest)
    try:
        with running(stop):
            step = Ticker(len(contest.splits), progress).step
            tested = run(contest, entrant_for(in_folds, {})[1], step, stop)
    except STOPS:
        stop.set()
        return model, members, None, None
    return model, members, tested.scores, estimate_of(contest, tested, "bacc")
