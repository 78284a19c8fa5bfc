"""Searches that judge a subset by cross-validating it, on the screen's own kernels."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from kscreen.common.arrays import Floats, Places
from kscreen.common.checks import LARGEST_SIZE, whole_within
from kscreen.common.progress import check_stop
from kscreen.common.words import some_of
from kscreen.comparing.estimators import Standardizing, Training
from kscreen.comparing.filtered import best_ranked
from kscreen.engine.classifiers import classifier_for
from kscreen.engine.spaces import Rules
from kscreen.errors import SettingsError
from kscreen.outcomes.outcome import Classes
from kscreen.screening.candidates import Candidates
from kscreen.settings import Settings

INNER_FOLDS, POPULATION, GENERATIONS, MUTATION = 10, 100, 40, 0.15

Subset = tuple[int, ...]  # in ascending order


class Judge:
    """Scores subsets of the free candidates, each beside the forced ones."""

    def __init__(self, pool: Candidates) -> None:
        self._scorer, self._n_forced = (
            cache(partial(pool.scorer, has_details=False)),
            pool.rules.n_forced,
        )
        self.candidates = np.arange(self._n_forced, len(pool))

    def scores(self, subsets: Places) -> Floats:
        check_stop()
        forced = np.broadcast_to(np.arange(self._n_forced), (len(subsets), self._n_forced))
        whole = np.hstack([forced, np.sort(subsets)]).astype(np.int32)
        return self._scorer(whole.shape[1]).measure(whole, np.inf)[:, 0]

    def best(self, subsets: Places) -> tuple[float, Subset]:
        """Return the best with its score; the first of equals."""
        scores = self.scores(subsets)
        return float(scores.max()), tuple(sorted(subsets[scores.argmax()].tolist()))

    def best_with_one_more(self, subset: Subset) -> tuple[float, Subset]:
        others = np.setdiff1d(self.candidates, subset)
        return self.best(np.column_stack([np.tile(subset, (len(others), 1)), others]).astype(int))


def forward(judge: Judge, size: int, seed: int, floats: bool = False) -> Subset:
    """Add the best feature. If it `floats`, drop one whenever that beats the best of that size."""
    records: dict[int, tuple[float, Subset]] = {0: (-np.inf, ())}
    subset: Subset = ()
    while len(subset) < size:
        found = judge.best_with_one_more(subset)
        if found[0] > records.setdefault(len(subset) + 1, found)[0]:
            records[len(subset) + 1] = found
        subset = records[len(subset) + 1][1]
        while floats and len(subset) > 2:
            found = judge.best(np.array([np.delete(subset, at) for at in range(len(subset))][::-1]))
            if found[0] <= records[len(subset) - 1][0]:
                break
            records[len(subset) - 1], subset = found, found[1]
    return max(records.values(), key=lambda record: record[0])[1]


def floating(judge: Judge, size: int, seed: int) -> Subset:
    return forward(judge, size, seed, floats=True)


def genetic(judge: Judge, size: int, seed: int) -> Subset:
    """Tournaments of two choose the parents; a child draws from both, and the best survives."""
    random, candidates = np.random.default_rng([seed, 9]), judge.candidates
    population = np.array([random.choice(candidates, size, False) for _ in range(POPULATION)])
    for _ in range(GENERATIONS):
        scores = judge.scores(population)
        rivals = random.integers(POPULATION, size=(2, POPULATION, 2))
        parents = np.where(scores[rivals[0]] >= scores[rivals[1]], rivals[0], rivals[1])
        genes = random.permuted(population[parents].reshape(POPULATION, -1), axis=1)
        mutates = random.random(genes.shape) < MUTATION
        genes[mutates] = random.choice(candidates, mutates.sum())
        # A parent's own members follow, in case the child's repeat each other.
        offers = np.hstack([genes, population[parents[:, 0]]]).tolist()
        children = [list(dict.fromkeys(offer))[:size] for offer in offers]
        population = np.array([population[scores.argmax()], *children[1:]])
    return judge.best(population)[1]


SEARCHES: dict[str, Callable[[Judge, int, int], Subset]] = {
    "forward": forward,
    "floating": floating,
    "genetic": genetic,
}


class SubsetSearch(Standardizing):
    """Searches the best-ranked features for the subset with the best inner score.

    Args:
        search: "forward" or "floating", which keep the smallest best subset on their way to
            `size`; or "genetic", whose subsets all have that size.
        classifier: One of the screen's.
        size: The most features.
        top_x: How many of the best-ranked features to search, or "all".
        metric: As in the screen.
        ranker: As in `kscreen.rank`.
        clinical: Columns that every subset holds.
        seed: Fixes the inner folds and the draws.
    """

    kind = "subset search"

    def __init__(
        self,
        search: str = "forward",
        *,
        classifier: Any = "lda",
        size: int = 5,
        top_x: Any = 200,
        metric: str = "bacc",
        ranker: Any = Settings.ranker,
        clinical: Any = (),
        seed: int = 0,
    ) -> None:
        self._keep(locals())

    def _choose_and_fit(self, training: Training) -> Places:
        if self.search not in SEARCHES:
            raise SettingsError(f"search must be one of {some_of(SEARCHES)}, not {self.search!r}.")
        settings = Settings(
            top_x=self.top_x, classifier=self.classifier, metric=self.metric, seed=self.seed
        )
        pool = best_ranked(training, settings.top_x, self.ranker, self.seed)
        n_forced, labels = int(training.is_clinical.sum()), training.is_positive
        size = min(whole_within("size", self.size, 1, LARGEST_SIZE), len(pool) - n_forced)
        chosen, folds = pool[: n_forced + size], training.folds(INNER_FOLDS, self.seed)
        if folds is not None and size:
            rules, values = Rules(len(pool), n_forced), training.values[:, pool]
            judge = Judge(
                Candidates.of(settings, pool, values, rules, Classes.of_two(labels), folds[None])
            )
            chosen = pool[[*range(n_forced), *SEARCHES[self.search](judge, size, self.seed)]]
        self._model = classifier_for(settings.classifier).fit(
            training.values[:, chosen], labels, self.seed
        )
        return chosen

    def _decide_chosen(self, values: Floats) -> Floats:
        return self._model.decide(values)
