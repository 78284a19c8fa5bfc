"""Gene set enrichment analysis (Subramanian et al. 2005), against shuffled labels.

Shuffling genes, as preranked tools do, takes them to be independent. Genes of one set are not,
and hundreds of sets then stand out in noise.
"""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Mask
from kscreen.common.checks import whole_within
from kscreen.common.threads import in_order
from kscreen.data.dataset import Dataset
from kscreen.data.labels import CIRCULAR, are_clusters
from kscreen.engine.running_sums import Memberships, enrichment_scores
from kscreen.errors import Cancelled, SettingsError
from kscreen.explore.enrichment import Collection, Enrichment, genes_of, headline_of
from kscreen.preprocess.scaling import standardize
from kscreen.screening.design import Design
from kscreen.screening.procedure import prepare
from kscreen.settings import AUTO, OF_GSEA, Settings, with_options
from kscreen.validation.shuffling import Shuffler

_AT_ONCE, _MOST_NULL_SCORES = 50, 2 * 10**8


@dataclass(frozen=True, eq=False, repr=False)
class Gsea(Enrichment):
    ranking: pd.Series  # each gene's t, highest in the positive class first
    classes: tuple[str, ...]  # the negative, then the positive
    sets: Collection  # its genes are numbered as in the ranking

    def running_sum(self, name: str) -> pd.DataFrame:
        """Return, down the ranking, the `sum` of one set and whether each gene `is_member`."""
        if name not in self.sets.names:
            raise SettingsError(f"No gene set '{name}' was tested.")
        is_member = np.zeros(len(self.ranking), bool)
        is_member[self.sets.members(self.sets.names.tolist().index(name))] = True
        weights = np.abs(self.ranking.to_numpy()) * is_member
        steps = weights / (weights.sum() or 1) - ~is_member / (~is_member).sum()
        return pd.DataFrame({"sum": steps.cumsum(), "is_member": is_member}, self.ranking.index)


@with_options(*OF_GSEA)
def gsea(
    data: Dataset,
    positive: object,
    *,
    negative: object = None,
    gene_sets: Any = None,
    shuffles: int = 1000,
    progress: Callable[[int, int], None] | None = None,
    cancel: Event | None = None,
    **options: Any,
) -> Gsea:
    """Find gene sets that gather at either end of the ranking of all genes by Student's t.

    Args:
        data: The measurements and labels. A gene's most variable feature stands for it.
        positive: The class in which a positive score is higher.
        negative: The other class; needed only with more than two.
        gene_sets: A GMT file, or a dict of lists. By default, the GO biological processes.
        shuffles: How often to shuffle the labels.
        progress: Called with the number of shuffles done and their total.
        cancel: Set it from another thread to raise `kscreen.errors.Cancelled`.

    Returns:
        Its `table` has each set's `size`, `score`, `normalized` score, `p_value`, `q_value`, the
        class that it is `higher_in`, and the `genes` of its leading edge.

    Example:
        >>> found = ks.gsea(ks.example("ALL1"), "T")
    """
    design = Design.of(data, positive, negative, Settings.of(options, OF_GSEA))
    shuffles = whole_within("shuffles", shuffles, 100, 10**5)
    samples = design.samples
    notes = list(design.notes)
    if are_clusters(samples.outcome.names):
        raise SettingsError(f"{CIRCULAR} Rank its features instead.")
    genes, values = _by_gene(data, design, gene_sets, notes)
    observed = _t(values, design.samples.outcome.is_positive[None])[0]
    order = np.argsort(-observed, kind="stable")
    ranking, values = pd.Series(observed[order], genes[order], name="t"), values[:, order]
    sets = Collection.of(gene_sets, ranking.index)
    if len(sets.names) * shuffles > _MOST_NULL_SCORES:
        raise SettingsError(
            f"With these sets, use {_MOST_NULL_SCORES // len(sets.names):,} shuffles at most."
        )
    by_gene, sizes = sets.holds.tocsc(), sets.holds.sum(axis=1).astype(np.int64)
    memberships = Memberships(
        by_gene.indptr.astype(np.int64), by_gene.indices.astype(np.uint32), sizes
    )
    shuffler, random = Shuffler(design.samples), np.random.default_rng([design.settings.seed, 10])
    if shuffler.log_arrangements < np.log(100) and design.settings.groups != AUTO:
        raise SettingsError("There are under 100 ways to shuffle these labels, too few for a test.")
    labels = np.array([shuffler.shuffled(random).outcome.is_positive for _ in range(shuffles)])

    def work(part: Mask) -> list[Floats]:
        return [enrichment_scores(row, memberships) for row in _t(values, part)]

    null, n_done = np.empty((shuffles, len(sizes))), 0
    for part in in_order(
        work, np.array_split(labels, shuffles // _AT_ONCE), design.settings.workers
    ):
        null[n_done : n_done + len(part)] = part
        n_done += len(part)
        if cancel and cancel.is_set():
            raise Cancelled
        if progress:
            progress(n_done, shuffles)
    scores = enrichment_scores(ranking.to_numpy(), memberships)
    table = pd.DataFrame({"size": sizes, "score": scores} | _significance(scores, null), sets.names)
    # Half of the labellings have each sign, and the true one is among them.
    table["p_value"] = table["p_value"].clip(lower=2 * np.exp(-shuffler.log_arrangements))
    table["higher_in"] = np.where(scores > 0, samples.outcome.positive, samples.outcome.negative)
    names, weights = ranking.index.to_numpy(), np.abs(ranking.to_numpy())
    table["genes"] = [
        ", ".join(names[_leading_edge(np.sort(sets.members(row)), weights, score > 0)])
        for row, score in enumerate(scores)
    ]
    table = table.take(np.lexsort((-table["normalized"].abs(), table["q_value"])))
    notes.append(f"Tested {sets.description}, against {shuffles:,} shuffles of the labels.")
    how = f"shifted between {samples.outcome.positive} and {samples.outcome.negative}"
    return Gsea(table, headline_of(table, how), tuple(notes), ranking, samples.outcome.names, sets)


def _by_gene(
    data: Dataset, design: Design, gene_sets: Any, notes: list[str]
) -> tuple[pd.Index, Floats]:
    prepared, genes = prepare(design, design.samples), genes_of(data, gene_sets, notes)
    spreads = np.concatenate(list(prepared.map(lambda block: block.values.var(axis=0))))
    best_first = prepared.kept[np.argsort(-spreads, kind="stable")]
    named = pd.Series(genes.reindex(data.features.index[best_first]).to_numpy(), best_first)
    named = named.dropna().drop_duplicates()
    notes += prepared.notes
    return pd.Index(named, name="Gene"), standardize(prepared.values_of(named.index.to_numpy()))


def _t(standardized: Floats, labels: Mask) -> Floats:
    """Student's t for each row of labels, by way of the correlation."""
    correlations = standardize(labels.T.astype(float)).T @ standardized / len(standardized)
    return np.asarray(
        correlations * np.sqrt((len(standardized) - 2) / (1 - correlations**2).clip(1e-12))
    )


def _significance(scores: Floats, null: Floats) -> dict[str, Floats]:
    """Each sign is judged by the shuffles of that sign, and q by those of all sets together."""
    found = {name: np.ones(len(scores)) for name in ("normalized", "p_value", "q_value")}
    same = np.empty_like(null)  # It is large, so one copy serves throughout.
    for sign in (1, -1):
        own = sign * scores > 0
        np.multiply(null, sign, same).clip(0, None, same)
        counts = (same > 0).sum(axis=0)
        means = np.where(counts, same.sum(axis=0) / counts.clip(1), 1)
        found["p_value"][own] = ((1 + (same >= sign * scores).sum(axis=0)) / (1 + counts))[own]
        same /= means
        normalized, pooled = (sign * scores / means)[own], same[same > 0]
        pooled.sort()
        order = np.argsort(normalized)
        by_chance = (1 + len(pooled) - np.searchsorted(pooled, normalized[order])) / (
            1 + len(pooled)
        )
        q_values = np.empty(len(order))
        q_values[order] = np.minimum.accumulate(
            by_chance * len(order) / np.arange(len(order), 0, -1)
        )
        found["normalized"][own], found["q_value"][own] = sign * normalized, q_values.clip(max=1)
    return found


def _leading_edge(places: np.ndarray, weights: Floats, is_up: bool) -> np.ndarray:
    """Return the genes of a set up to the peak of its sum, from their end of the ranking."""
    places = places if is_up else places[::-1]
    before = places if is_up else len(weights) - 1 - places
    misses = (before - np.arange(len(places))) / (len(weights) - len(places))
    gained = weights[places].cumsum()
    return places[: (gained / (gained[-1] or 1) - misses).argmax() + 1]
