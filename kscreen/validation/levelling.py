"""Makes all samples alike in depth, detection and level, without their labels.

Normalising cannot give a shallow sample the reads that it lacks. So here the deep samples lose
theirs, at random. That wastes data, which is why it serves only to test a verdict.
"""

from dataclasses import replace

import numpy as np

from kscreen.common.arrays import Floats, Places
from kscreen.preprocess.blocks import parts_of
from kscreen.preprocess.gathering import Gatherer
from kscreen.preprocess.kinds import Kind, glimpse, kind_of, stand_ins
from kscreen.preprocess.prepared import Prepared
from kscreen.preprocess.ratios import MEDIAN_RATIO, SHALLOW, Ratios, amounts
from kscreen.preprocess.scaling import Scaling, standardize
from kscreen.screening.design import Design
from kscreen.settings import AS_LOADED, Settings

_RANGES_OF_VALUES, _POOR = 12, 0.8
_FEATURES_A_BAND, _MOST_BANDS, _FOLLOWS = 50, 20, 0.4


def levelled(design: Design, kept: Places) -> Design:
    """Return the design on levelled values of the features that were `kept`."""
    settings, matrix = design.settings, design.samples.matrix
    kind = kind_of(matrix, design.samples.rows, settings.scale)
    values, rows = matrix[design.samples.rows], np.arange(len(design.samples.rows))
    random, totals = np.random.default_rng([settings.seed, 13]), Gatherer(values, rows).totals()
    impute, n_detected = settings.impute, totals.n_detected
    if kind is Kind.CYCLES and np.isposinf(values).any():  # undetermined Ct values
        impute = "twice-max"
    if kind.is_logged and _are_logs_of_one_more(values):
        values, kind = np.exp2(values) - 1, Kind.INTENSITIES
    if (kind.wants_log and _restore_counts(values)) or kind.is_counted:
        _thin_reads(values, random)
    else:
        for stand_in in stand_ins(seen := glimpse(values, rows), kind.is_logged):
            impute = "twice-max" if stand_in > np.nanmin(seen) else "half-min"
            values[values == stand_in] = np.nan
            n_detected = _is_detected(values).sum(axis=1)
        _thin_detections(values, not kind.wants_log, impute == "twice-max", random)
    depths = [np.log1p(totals.depth), n_detected]
    steps = Settings(
        normalize=MEDIAN_RATIO,
        log2=kind.wants_log,
        scale="linear" if kind.wants_log else "log",
        impute=impute,
        min_count=0,
        workers=settings.workers,
    )
    abundance = _is_detected(values).sum(axis=0)
    prepared = Prepared(values, rows, steps)
    kept = np.intersect1d(kept, prepared.kept)
    for part in parts_of(len(kept), len(rows)):
        values[:, kept[part]] = prepared.values_of(kept[part])
    values[:, np.setdiff1d(np.arange(values.shape[1]), kept)] = 0
    _remove_trends(values, kept[np.lexsort((values.mean(axis=0)[kept], abundance[kept]))], depths)
    unfiltered = {"max_missing": 1, "min_present": 0, "min_sd": 0, "scale": "log"}
    return replace(
        design.changed(**AS_LOADED | unfiltered),
        samples=replace(design.samples, matrix=values, rows=rows),
    )


def _is_detected(values: Floats) -> np.ndarray:
    return np.asarray(np.isfinite(values) & (values != 0))


def _are_logs_of_one_more(logs: Floats) -> bool:
    return bool(np.fmin.reduce(logs, axis=None) == 0 and (logs == 0).mean() > 0.005)


def _restore_counts(shares: Floats) -> bool:
    """Turn shares or counts per million back into reads, if each is a multiple of the least."""
    units = np.array([sample[sample > 0].min(initial=np.inf) for sample in shares])[:, None]
    reads = shares[:20] / units[:20]
    few = reads[(reads > 1) & (reads < 10)]
    if not len(few) or (np.abs(few - np.rint(few)) < 0.05).mean() < 0.8:
        return False
    np.rint(shares / units, out=shares)
    return True


def _thin_reads(counts: Floats, random: np.random.Generator) -> None:
    """Keep each read with the chance that brings its sample down to the shallowest."""
    depths = np.array([amounts(sample).sum() for sample in counts])
    target = np.percentile(depths[depths > 0], SHALLOW)
    for sample, depth in zip(counts, depths, strict=True):
        reads = sample[is_read := amounts(sample) > 0]
        whole = (reads + random.random(len(reads))).astype(np.int64)
        sample[is_read] = random.binomial(whole, target / max(depth, target))


def _thin_detections(
    values: Floats, is_logged: bool, are_cycles: bool, random: np.random.Generator
) -> None:
    """In each range of values, keep only as many as the samples that detect the fewest do."""
    is_detected, rows = _is_detected(values), np.arange(len(values))
    if is_detected.all():
        return
    blanks = {np.nan: np.isnan(values).sum(), -np.inf: np.isneginf(values).sum()}
    blanks[np.inf] = np.isposinf(values).sum() if are_cycles else 0
    blanks[0.0] = (values == 0).sum()
    blank, ratios = max(blanks, key=blanks.__getitem__), Ratios.fit(is_logged, values, rows)
    sizes = ratios.sizes(values, rows)

    def normalized(row: int) -> Floats:
        """Higher is more abundant."""
        own = ratios.resized(values[[row]], sizes[[row]])[0, is_detected[row]]
        return np.asarray(-own if are_cycles else own)

    order = np.argsort(is_detected.sum(axis=1), kind="stable")
    edges = np.quantile(normalized(order[-1]), np.linspace(0, 1, _RANGES_OF_VALUES + 1)[1:-1])
    counts = np.array(
        [
            np.bincount(edges.searchsorted(normalized(row)), minlength=len(edges) + 1)
            for row in order
        ]
    )
    # One sample's counts are too noisy, so each is judged with those next to it in depth.
    reach = max(1, len(rows) * SHALLOW // 100)
    target = np.median(counts[: 2 * reach + 1], axis=0)
    limit = np.median([normalized(row).min(initial=edges[-1]) for row in order[: 2 * reach + 1]])
    # Where the shallowest miss much, chance does not even things out, so those low values all go.
    is_poor = target + 0.5 < _POOR * (np.median(counts[-2 * reach - 1 :], axis=0) + 0.5)
    limit = max([limit, *edges[: min(np.argmin([*is_poor, False]), len(edges) // 2 + 1)]])
    for place, row in enumerate(order):
        alike = np.median(counts[max(0, place - reach // 2) : place + reach // 2 + 1], axis=0)
        chances = np.maximum.accumulate(((target + 0.5) / (alike + 0.5)).clip(max=1))
        own = normalized(row)
        is_lost = (own < limit) | (random.random(len(own)) > chances[edges.searchsorted(own)])
        values[row, np.flatnonzero(is_detected[row])[is_lost]] = blank


def _remove_trends(values: Floats, by_abundance: Places, depths: list[Floats]) -> None:
    """Take out what a sample's features of like abundance share. A marker stands out from them.

    Weak features whose mean or spread still follows a measure of depth are past help, and go.
    """
    n_bands = int(np.clip(len(by_abundance) // _FEATURES_A_BAND, 1, _MOST_BANDS))
    for place, band in enumerate(np.array_split(by_abundance, n_bands)):
        scaling = Scaling.fit(own := values[:, band])
        scaled = scaling.transform(own).clip(-3, 3)
        shared = np.column_stack([scaled.mean(axis=1), scaled.std(axis=1)])
        correlations = standardize(shared).T @ standardize(np.column_stack(depths)) / len(values)
        is_lost = place < n_bands // 2 and np.abs(correlations).max() > _FOLLOWS
        values[:, band] = 0 if is_lost else own - shared[:, :1] * scaling.deviations
