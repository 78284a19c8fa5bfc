"""Several rankers side by side."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape
from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.checks import whole_within
from kscreen.data.dataset import Dataset
from kscreen.data.symbols import beside
from kscreen.errors import InputError
from kscreen.ranking.design import RankingDesign
from kscreen.ranking.methods import RANKERS
from kscreen.ranking.noise import beats, best_of, n_by_chance, thresholds_of
from kscreen.ranking.order import (
    changing_enough,
    consensus,
    names_of,
    places_in,
)
from kscreen.ranking.table import statistics
from kscreen.settings import RANKING, with_options

USUAL_METHODS = ("student", "limma", "wilcoxon", "kolsmir", "dtgini", "extreme")
CONSENSUS = "consensus"


@dataclass(frozen=True, eq=False, repr=False)
class RankerComparison:
    """What each ranker makes of the same features."""

    classes: tuple[str, ...]
    rankings: dict[str, pd.DataFrame]  # as from `rank`, with a column `beats_noise`
    ranks: pd.DataFrame  # features x methods, then the mean rank; best consensus first
    floors: dict[str, float]
    n_by_chance: dict[str, float]  # how many features beat each floor on shuffled labels
    notes: tuple[str, ...]

    @property
    def methods(self) -> list[str]:
        return list(self.rankings)

    def top(self, count: int = 10) -> pd.DataFrame:
        """Return each ranker's best features in a column, after those of the consensus."""
        count = whole_within("count", count, 1, 10**7)
        tables = {CONSENSUS: self.ranks, **self.rankings}
        best = pd.DataFrame({name: table.index[:count] for name, table in tables.items()})
        return best.set_axis(pd.RangeIndex(1, len(best) + 1, name="Rank"))

    def overlap(self, count: int = 50) -> pd.DataFrame:
        """Return the share of their best `count` features that each two rankers have in common."""
        best = self.top(count)[self.methods]
        sets = [set(best[name].tolist()) for name in self.methods]
        shares = [[len(one & other) / len(best) for other in sets] for one in sets]
        return pd.DataFrame(shares, self.methods, self.methods)

    @property
    def agreement(self) -> pd.DataFrame:
        """Spearman's correlation between each two rankers, over all features."""
        return self.ranks[self.methods].corr("spearman")

    @property
    def summary(self) -> pd.DataFrame:
        """For each ranker: its best score, its noise floor, and how many features stand out."""
        rows = {
            name: (
                best_of(name, table["score"].to_numpy()),
                self.floors[name],
                table["beats_noise"].sum(),
                self.n_by_chance[name],
                (table["q_value"] <= 0.05).sum() if table["q_value"].notna().any() else None,
            )
            for name, table in self.rankings.items()
        }
        columns = ["best_score", "noise_floor", "n_above_floor", "n_by_chance", "n_q_under_0.05"]
        return pd.DataFrame(rows.values(), list(rows), columns).astype({columns[-1]: "Int64"})

    def __repr__(self) -> str:
        return "\n\n".join([*self.notes, self.top().to_string(), self.summary.to_string()])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return notes + self.top().to_html() + self.summary.to_html()


@with_options(*RANKING)
def compare_rankers(
    data: Dataset,
    positive: object = None,
    *,
    negative: object = None,
    methods: Iterable[str] | None = None,
    progress: Callable[[int, int], None] | None = None,
    cancel: Event | None = None,
    **options: Any,
) -> RankerComparison:
    """Rank the features in several ways, each with its noise floor.

    Args:
        methods: Names of rankers, or "all" for every one that suits the classes.
        progress: Called with the number of rankers done and their total.
        cancel: Set it from another thread to stop after the ranker that is running.

    The other arguments are those of `rank`.

    Example:
        >>> comparison = ks.compare_rankers(ks.example("ALL1"), "T", methods=["student", "auc"])
        >>> comparison.rankings["student"].index[0]
        '38319_at'
    """
    is_open = methods is None or methods == "all"
    wanted = (RANKERS if methods else USUAL_METHODS) if is_open else methods
    design = RankingDesign.of(data, positive, negative, wanted, options, drops_unsuitable=is_open)
    task, settings, features = design.task, design.settings, design.features
    names = names_of(settings.ranker)
    is_changed, notes = changing_enough(task, settings)
    if is_changed is not None and not is_changed.any():
        raise InputError(f"No feature is left to rank. {notes[0]}")
    is_listed = np.ones(len(features), bool) if is_changed is None else is_changed
    floors = dict(
        zip(names, thresholds_of(names, task.labels, task.seed, settings.workers), strict=True)
    )
    by_chance = {}
    rankings, places, symbols = {}, {}, beside(data.symbols, features)
    for name in names:
        scores = RANKERS[name].scores(task)
        order, places[name] = scores.order(), places_in(scores)
        table = statistics(design, scores).assign(
            beats_noise=beats(name, scores.score, floors[name])
        )
        rankings[name] = table.join(symbols).take(order[is_listed[order]])
        by_chance[name] = n_by_chance(design, name, floors[name])
        notes += scores.notes
        if progress:
            progress(len(rankings), len(names))
        if cancel and cancel.is_set():
            break
    agreed = consensus(list(places.values()))
    order = agreed.order()
    ranks = pd.DataFrame(places | {CONSENSUS: agreed.score}, features).take(order[is_listed[order]])
    return RankerComparison(
        design.classes,
        rankings,
        ranks,
        floors,
        by_chance,
        (*design.notes, *notes),
    )
