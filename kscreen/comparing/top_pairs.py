"""Rules of pairs on all samples, with their honest estimate, and locked as a panel."""

from functools import cached_property
from threading import Event
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from kscreen.common.arrays import Floats
from kscreen.common.progress import Progress
from kscreen.common.words import counted, shortened
from kscreen.comparing.catalogue import FOLDS, REPEATS
from kscreen.comparing.findings import Findings
from kscreen.comparing.ktsp import KTSP
from kscreen.comparing.methods import as_method
from kscreen.comparing.outer_folds import design_of, running
from kscreen.data.dataset import Dataset
from kscreen.errors import SettingsError
from kscreen.locking.lock import calibration_of, panel_of, threshold_of
from kscreen.locking.panel import Panel
from kscreen.preprocess.filling import Filling
from kscreen.preprocess.prepared import Steps
from kscreen.preprocess.scaling import Scaling
from kscreen.screening.fitted import Fitted
from kscreen.settings import OF_PAIRS, Settings, with_options
from kscreen.validation.outer import cross_validate


class PairRules(Findings):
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
        assert self.tested
        method = as_method(clone(self.model).set_params(k=self.model.k_), self.data)
        with running(stop := Event()):
            return cross_validate(method, self.design, self.tested.splits, stop).scores

    def as_panel(self, row: int, specificity: float | None) -> Panel:
        """The order within a sample needs no normalisation, and so no other feature."""
        if row or not self.model.k_ or not self.tested:
            reason = "they vote together, so there is no row to pick" if row else self.notes[0]
            reason = reason if self.tested else self.expectation
            raise SettingsError(f"These rules cannot be locked: {reason[0].lower()}{reason[1:]}")
        design, expectation = (
            self.design.changed(normalize=None, log2=False, min_count=0),
            self.expectation,
        )
        if specificity is not None:
            design = design.changed(specificity=specificity)
            expectation = "No estimate covers this threshold, so only new samples can test it."
        scores = self.scores_at_k
        outcome, places = design.samples.outcome, np.indices(scores.shape)[1].ravel()
        threshold = threshold_of(design, scores.ravel(), outcome.take(places))
        raw = self.values_of(self.model.features_).to_numpy()
        filling = Filling.fit(raw).coarsened(raw)
        values, steps = filling.transform(raw), Steps(None, None, self.members, filling)
        fitted = Fitted(
            self.members, steps, np.empty(0), Scaling.fit(values), self.model.model_, threshold
        )
        calibration = calibration_of(scores[0] - threshold, outcome)
        return panel_of(self.data, design, self.title, fitted, values, calibration, expectation)

    def _with_symbols(self, table: pd.DataFrame) -> pd.DataFrame:
        symbols = self.data.symbols
        found = {f"{side}_symbol": symbols[table[side]].to_numpy() for side in ("first", "second")}
        return table.assign(**found).dropna(axis=1, how="all") if len(table) else table

    @property
    def sentences(self) -> list[str]:
        """The rules in words, with gene symbols."""
        names = [shortened(name, 40) for name in self.named(self.model.features_)]
        return list(self.model.model_.in_words(names, *self.design.samples.outcome.names))

    @property
    def actual(self) -> pd.Series:
        samples = self.design.samples
        return pd.Series(samples.outcome.by_name, samples.names, name="actual")

    def values_of(self, features: list[str]) -> pd.DataFrame:
        """Samples x features as measured, with -inf below a detection limit."""
        samples = self.design.samples
        places = np.ix_(samples.rows, self.design.features.get_indexer(pd.Index(features)))
        return pd.DataFrame(samples.matrix[places], samples.names, features)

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
        ties = f"; {model.n_best_:,} tie for the best score" if model.n_best_ > 1 else ""
        found = (
            f"{counted(model.k_, 'pair')} {'vote' if model.k_ > 1 else 'decides'}. "
            f"Pairs that score at least as well: {model.n_equally_good_ - model.k_:,} more{ties}. "
            "Unlike the estimate above, a pair's own score is optimistic."
        )
        return (found, *super().notes)

    def _shown(self) -> pd.DataFrame:
        return self.rules[["delta", "gamma"]].assign(rule=self.sentences)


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
    design = design_of(data, positive, negative, repeats, settings)
    model = KTSP(k, modified=modified, seed=settings.seed)
    title = f"{'M-' if modified else ''}{'k-' if k != 1 else ''}TSP"
    return PairRules.of(data, design, folds, title, (model, model), progress, cancel)
