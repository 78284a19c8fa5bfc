"""Top scoring pairs: TSP, k-TSP and M-k-TSP."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.common.checks import as_switch, as_word, whole_within
from kscreen.comparing.estimators import BinaryClassifier, Training, filled
from kscreen.engine.classifiers.logistic import fit_logistic
from kscreen.engine.pairs.pool import Pool
from kscreen.engine.pairs.scan import DELTA, FIRST, GAMMA, MOST_FOLDS, Whole
from kscreen.engine.pairs.search import search_pairs
from kscreen.engine.pairs.votes import RELATIONS, PairVotes
from kscreen.errors import InputError, SettingsError
from kscreen.preprocess.filling import Filling
from kscreen.preprocess.scaling import Scaling
from kscreen.settings import DEVICES

MOST_FEATURES, MOST_RULES, USUAL_RULES = 300_000, 99, 9
INNER_FOLDS = MOST_FOLDS
SHARED_FOLDS = range(4, INNER_FOLDS + 1)
_PAIRS_AT_ONCE = 500


class KTSP(BinaryClassifier):
    """The best disjoint pairs of all features vote by which of the two is greater.

    Values are compared as they are, so the features must share a scale. Two that are -inf, below
    a detection limit, are equal. A gap counts as the feature's median in the search for pairs, and
    makes its pair abstain in a vote.

    Args:
        k: The number of pairs; 1 is TSP. "auto" takes the best odd number up to 9 by inner
            cross-validation, and the smallest of equals.
        modified: Treat "=" as a relation of its own (M-k-TSP), which matters with many zeros.
        clinical: Columns that join the net vote in a logistic regression, and are in no pair.
        seed: Fixes the inner folds.
        workers: Threads; by default one for each core.
        device: "cpu" or "cuda".

    Attributes:
        k_: The number of pairs.
        rules_: A row for each: `first`, `second`, the criteria `delta` and `gamma`, and the `rule`.
        equally_good_: The same for all pairs that score as well as the weakest rule, best first;
            10,000 at most. `n_equally_good_` counts them all, and `n_best_` those that tie for
            the top score.
        accuracy_by_k_: From the inner folds. It chose k, so it is optimistic.

    Example:
        >>> data = ks.example("ALL1")
        >>> ks.KTSP(k=3).fit(data.values, data.samples["Class"]).rules_.shape[0]
        3
    """

    kind = "pairs"

    def __init__(
        self,
        k: Any = "auto",
        *,
        modified: bool = False,
        clinical: Any = (),
        seed: int = 0,
        workers: int | None = None,
        device: str = "cpu",
    ) -> None:
        self._keep(locals())

    @property
    def _most_rules(self) -> int:
        k = whole_within("k", self.k, 1, MOST_RULES, "auto")
        return USUAL_RULES if k == "auto" else int(k)

    def _cross_validates(self, training: Training) -> bool:
        return isinstance(self.k, str) or bool(training.is_clinical.any())

    def _fit(self, training: Training) -> None:
        folds = training.folds(INNER_FOLDS, self.seed) if self._cross_validates(training) else None
        n_folds = 0 if folds is None else int(folds.max()) + 1
        left_out = [(fold,) for fold in range(n_folds)]
        search = _Search(self, training, folds, left_out, lists=True)
        self._learn(search, (), range(n_folds))
        pairs, counts = search.pool.listed()
        weakest = search.pool.picks(0)[: self.k_, DELTA].min(initial=np.iinfo(np.int64).max)
        self.n_equally_good_ = sum(n for delta, n in counts.items() if delta >= weakest)
        self.n_best_ = counts[max(counts, default=0)]
        self._listed = search.described(pairs[pairs[:, DELTA] >= weakest], ())

    def fit_folds(self, X: Any, y: Any, folds: Any) -> list["KTSP"]:
        """Return a model for each of 4 to 10 folds, fitted without it, in one pass over the pairs.

        Each equals `fit` on its training samples with their folds as `groups`.
        """
        whole = clone(self)
        training = whole._checked(X, y, folds)
        numbers = np.unique(np.asarray(folds), return_inverse=True)[1]
        every = range(numbers.max() + 1)
        has_both = all(0 < training.is_positive[numbers == fold].mean() < 1 for fold in every)
        if len(every) not in SHARED_FOLDS or not has_both or np.isnan(training.values).any():
            raise SettingsError("One pass takes 4 to 10 folds with both classes, and no gaps.")
        inner = list(combinations(every, 2)) if self._cross_validates(training) else []
        search = _Search(self, training, numbers, [*((fold,) for fold in every), *inner], False)
        models = [clone(self) for _ in every]
        for fold, model in enumerate(models):
            model.__dict__.update(whole.__dict__)
            model._learn(search, (fold,), [other for other in every if inner and other != fold])
        return models

    def _learn(self, search: "_Search", out: tuple[int, ...], inner: Any) -> None:
        training, is_in = search.training, search.is_in(out)
        (rules, self._described), labels = search.rules(out), training.is_positive[is_in]
        most = max(1, len(rules.pairs))
        net = np.zeros((len(is_in), most))  # out of fold, with the first 1, 2, … rules
        for fold in inner:
            tested = search.folds == fold
            cast = search.rules(tuple(sorted((*out, fold))))[0].cast(training.values[tested])
            net[tested] = np.pad(cast, ((0, 0), (0, most)))[:, :most].cumsum(axis=1)
        net, k = net[is_in], len(rules.pairs)
        accuracies = ((rules.decision(net) > 0) == labels[:, None]).mean(axis=0)
        self._accuracies = accuracies[::2] if len(inner) else np.empty(0)
        if isinstance(self.k, str):
            k = min(k, 1 + 2 * int(self._accuracies.argmax()) if len(inner) else 1)
        self.k_, pairs = k, rules.pairs[:k].astype(np.intp)
        clinical = np.flatnonzero(training.is_clinical)
        self.support_ = np.concatenate([pairs.ravel(), clinical])
        self._described = self._described[:k]
        places = np.arange(2.0 * k).reshape(k, 2)
        self._rules = replace(rules, pairs=places, votes=rules.votes[:k])
        self._stack: Callable[[Floats, Floats], Floats] | None = None
        if len(clinical):
            values = training.values[:, self.support_][is_in]
            votes = net[:, k - 1] if len(inner) else self._rules.cast(values).sum(axis=1)
            self._stack = _Stack(votes, values[:, 2 * k :], labels)

    def _decide(self, values: Floats) -> Floats:
        own = values[:, self.support_]
        net = self._rules.cast(own).sum(axis=1)
        return self._stack(net, own[:, 2 * self.k_ :]) if self._stack else self._rules.decision(net)

    @property
    def model_(self) -> PairVotes:
        """The rules on the columns of `support_`."""
        return self._rules

    @property
    def rules_(self) -> pd.DataFrame:
        return self._table(self._described)

    @property
    def equally_good_(self) -> pd.DataFrame:
        return self._table(self._listed)

    @property
    def accuracy_by_k_(self) -> pd.Series:
        index = pd.RangeIndex(1, 2 * len(self._accuracies), 2, name="k")
        return pd.Series(self._accuracies, index, name="Acc")

    def _table(self, described: Floats) -> pd.DataFrame:
        names, (negative, positive) = self.names_, map(str, self.classes_)
        pairs = described[:, :2].astype(np.intp)
        table = pd.DataFrame({"first": names[pairs[:, 0]], "second": names[pairs[:, 1]]})
        table[["delta", "gamma", *(f"vote_{sign}" for sign in RELATIONS)]] = described[:, 2:]
        rules = PairVotes(described[:, :2], described[:, 4:], 0)
        return table.assign(rule=rules.in_words(names.tolist(), negative, positive))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # It sees no values, only their order.
        return tags


class _Search:
    """The best pairs of a training set, and of its parts."""

    def __init__(
        self,
        model: KTSP,
        training: Training,
        folds: Places | None,
        left_out: Sequence[tuple[int, ...]],
        lists: bool,
    ) -> None:
        self._columns = np.flatnonzero(~training.is_clinical)
        if not 2 <= len(self._columns) <= MOST_FEATURES:
            raise InputError(
                f"Top scoring pairs take 2 to {MOST_FEATURES:,} features, and there are "
                f"{len(self._columns):,} (n_features={len(self._columns)})."
            )
        values = (
            training.values[:, self._columns] if training.is_clinical.any() else training.values
        )
        self.training = training
        self._values = _without_gaps(values)
        self._is_modified = as_switch("modified", model.modified)
        self.folds = np.zeros(len(values), np.intp) if folds is None else folds
        self._sets = {out: at for at, out in enumerate([(), *left_out])}
        self.pool: Pool = search_pairs(
            self._values,
            training.is_positive,
            self.folds,
            left_out,
            model._most_rules,
            self._is_modified,
            lists,
            model.workers,
            str(as_word("device", model.device, DEVICES)),
        )

    def is_in(self, out: tuple[int, ...]) -> Mask:
        return np.asarray((self.folds[:, None] != np.array(out)).all(axis=1))

    def rules(self, out: tuple[int, ...]) -> tuple[PairVotes, Floats]:
        """Return a set's rules, on the columns of X, and their description."""
        described = self.described(self.pool.picks(self._sets[out]), out)
        leans = 0.5 if self.training.is_positive[self.is_in(out)].mean() > 0.5 else -0.5
        return PairVotes(described[:, :2], described[:, 4:], leans), described

    def described(self, pairs: Whole, out: tuple[int, ...]) -> Floats:
        """Return a row for each pair: its columns of X, both criteria, and its three votes."""
        is_positive, is_in = self.training.is_positive, self.is_in(out)
        n_positive, n_negative = (is_in & is_positive).sum(), (is_in & ~is_positive).sum()
        weights = np.where(is_positive, n_negative, -n_positive) * is_in.astype(float)
        leads = np.empty((len(pairs), len(RELATIONS)))
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            first, second = (self._values[:, side] for side in pairs[part, FIRST:].T)
            less, greater = weights @ (first < second), weights @ (first > second)
            leads[part] = np.column_stack([less, -less - greater, greater])
        votes = np.sign(leads)
        if not self._is_modified:  # The better of "<" and ">" stands against the rest.
            # Of equals, the one that means the positive class.
            is_less = (
                np.abs(leads[:, :1]) + votes[:, :1] / 4 > np.abs(leads[:, 2:]) + votes[:, 2:] / 4
            )
            votes = np.where(is_less, votes[:, :1] * [1, -1, -1], votes[:, 2:] * [-1, -1, 1])
        criteria = pairs[:, [DELTA, GAMMA]] / [1, 2] / (n_positive * n_negative)
        return np.column_stack([self._columns[pairs[:, FIRST:]], criteria, votes])


def _without_gaps(values: Floats) -> Floats:
    if not (is_gap := np.isnan(values)).any():
        return values
    return np.where(is_gap, Filling.fit(values).for_missing, values)


class _Stack:
    """A logistic regression on the net vote and clinical columns."""

    def __init__(self, votes: Floats, columns: Floats, is_positive: Mask) -> None:
        inputs = np.column_stack([votes, filled(columns)])
        self._filling, self._scaling = Filling.fit(columns), Scaling.fit(inputs)
        self._model = fit_logistic(self._scaling.transform(inputs), is_positive, 0)

    def __call__(self, votes: Floats, columns: Floats) -> Floats:
        inputs = np.column_stack([votes, self._filling.transform(columns)])
        return self._model.decide(self._scaling.transform(inputs))
