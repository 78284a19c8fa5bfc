"""The searches of a screen, one for each size."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from kscreen.engine.gpu import require_device
from kscreen.engine.search import Search
from kscreen.engine.spaces import Exhaustive, Extensions
from kscreen.engine.subsets import Subsets, expand, runs_of
from kscreen.engine.tally import Tally
from kscreen.screening.candidates import Candidates


class Plan:
    def __init__(self, candidates: Candidates, counting_from: float | None = None) -> None:
        """With `counting_from` as its cutoff, it keeps only the best panel, whatever its score."""
        self.settings, self.rules = candidates.settings, candidates.rules
        require_device(self.settings.device, self.settings.classifier)
        self.is_beam = self.settings.search == "beam"
        self._cutoff = self._keep_from = self.settings.least_score
        self._keep = self.settings.keep
        if counting_from is not None:
            self._cutoff, self._keep_from, self._keep = counting_from, -np.inf, 1
        smallest = self.settings.sizes[0]
        if self.is_beam:
            smallest = min(smallest, self.rules.n_forced + 1)
        self.sizes = range(smallest, self.settings.sizes.stop)
        scorer = partial(candidates.scorer, has_details=counting_from is None)
        self._scorer = lru_cache(maxsize=1)(scorer)  # a scorer may hold large tables

    def search(self, size: int, best_smaller: Subsets | None) -> Search:
        """A beam search grows `best_smaller`, the best subsets of the size before, best first."""
        settings, scorer = self.settings, self._scorer(size)
        search = Search(
            scorer,
            Exhaustive(self.rules, size),
            self._cutoff,
            keep_from=self._keep_from,
            keep=self._keep,
            stops_early=settings.early_stopping,
        )
        if not self.is_beam:
            return self._on_device(search)
        keep = max(settings.beam_width, self._keep * (size in settings.sizes))
        search = replace(search, keep_from=-np.inf, keep=keep)
        if best_smaller is not None:
            parents = best_smaller[: settings.beam_width]
            search = replace(search, space=Extensions(self.rules, parents))
        return self._on_device(search)

    def _on_device(self, search: Search) -> Search:
        if self.settings.device == "cpu":
            return search
        from kscreen.engine.gpu.search import FEWEST_WORTH_IT, GpuSearch

        return GpuSearch(**vars(search)) if search.space.n_numbers >= FEWEST_WORTH_IT else search

    def run(
        self, run: Callable[[Search], tuple[Tally, bool]], on_size: Callable[[int, int], None]
    ) -> tuple[Tally, dict[int, float], int, bool]:
        """Run the searches. `on_size` hears the panels that a size had, and those planned.

        Return the tally, the best score of each size, the panels planned, and whether it was cut.
        """
        sizes, best_scores, best_smaller, is_complete = self.settings.sizes, {}, None, True
        found = Tally.empty(self.rules.n_features, sizes[-1])
        for size in self.sizes:
            tally, is_complete = run(self.search(size, best_smaller))
            if self.is_beam:
                tally = tally.in_table_order()
                best_smaller = tally.subsets
                tally = tally.rows(np.flatnonzero(tally.scores >= self._keep_from))
            if size in sizes and tally.n_screened:
                found = found.merged(tally.widened(sizes[-1]), self._keep)
                best_scores[size] = tally.best_score
            if not is_complete:
                break
            on_size(tally.n_screened, self.n_panels(size))
        n_planned = found.n_screened if is_complete else sum(map(self.n_panels, sizes))
        return found.in_table_order(), best_scores, n_planned, not is_complete

    def n_panels(self, size: int) -> int:
        everything = self.rules.count(size)
        if not self.is_beam:
            return everything
        return min(everything, self.settings.beam_width * (self.rules.n_features - size + 1))

    def search_to_time(self, size: int) -> Search:
        """A beam is not known yet, so the first subsets stand in for it."""
        if not self.is_beam or size - 1 not in self.sizes:
            return self.search(size, None)
        count = min(self.settings.beam_width, Exhaustive(self.rules, size - 1).n_numbers)
        return self.search(size, expand(runs_of(range(count), self.rules.n_features, size - 1)))
