"""Settles the options that are left to the data. No label is used."""

from dataclasses import replace
from typing import Any

import numpy as np

from kscreen.common.remedies import FILL_WITH_MEDIANS, TAKE_AS_LOADED
from kscreen.common.words import listed
from kscreen.data.dataset import Dataset
from kscreen.preprocess.blocks import parts_of
from kscreen.preprocess.gathering import Gatherer
from kscreen.preprocess.kinds import Kind, Matrix, Rows, glimpse, kind_of, looks_logged
from kscreen.preprocess.ratios import MEDIAN_RATIO, SHALLOW
from kscreen.settings import AUTO, PREPROCESSING, Settings

_MIN_COUNTS, _FEWEST_LEFT = (10, 1), 20
_LEAST_EXCESS, _SURE, _TOO_FEW_TO_TELL = 0.05, 3, 0.1
_LOGGED_INTENSITY, _LOWEST_QUARTER = 5, 0.25


def resolved(data: Dataset, rows: Rows, settings: Settings, notes: list[str]) -> Settings:
    """Return the settings with a value for each step that was left to these samples."""
    open_options = [name for name in PREPROCESSING if getattr(settings, name) == AUTO]
    if not open_options:
        return settings
    matrix, scale = data.matrix, "linear" if settings.log2 is True else settings.scale
    kinds = [kind_of(assay, rows, scale) for assay in np.split(matrix, data.assay_starts, axis=1)]
    kind = min(kinds, key=lambda each: each.wants_log)
    if len(kinds) > 1 and settings.normalize == AUTO:
        open_options.remove("normalize")
        settings = replace(settings, normalize=None)
        if any(each.wants_normalizing for each in kinds):
            notes.append(
                "Samples were not normalised, since that cannot be done over two assays at once. "
                "Load matrices that are each normalised."
            )
    is_logged = kind.is_logged if settings.log2 == AUTO else looks_logged(matrix, rows)
    choices: dict[str, Any] = {
        "normalize": MEDIAN_RATIO if kind.wants_normalizing else None,
        "log2": kind.wants_log,
        "scale": "log" if is_logged else "linear",
    }
    choices = {name: value for name, value in choices.items() if name in open_options}
    if "min_count" in open_options:
        by_ratios = choices.get("normalize", settings.normalize) == MEDIAN_RATIO
        choices["min_count"] = _min_count(matrix, rows, kind) if by_ratios else 0
    if "impute" in open_options:
        choices["impute"] = _meaning_of_gaps(matrix, rows, kind)
    notes += _about(kind, choices)
    return replace(settings, **choices)


def _about(kind: Kind, choices: dict[str, Any]) -> list[str]:
    steps = {"min_count": "filtered", "normalize": "normalised", "log2": "logged"}
    notes, done = [], [word for name, word in steps.items() if choices.get(name)]
    if done:
        notes.append(
            f"The values look like {kind.value}, so they were {listed(done)}; to take them as "
            f"loaded, {TAKE_AS_LOADED.python}."
        )
    if choices.get("impute") in ("half-min", "twice-max"):
        notes.append(
            "A gap was taken to mean too little to detect; if gaps fall at random, "
            f"{FILL_WITH_MEDIANS.python}."
        )
    return notes


def is_well_counted(counts: Matrix, depths: Matrix, min_count: float) -> np.ndarray:
    """Mark the features that would have enough reads at the depth of the shallowest samples.

    That is on average or, so that a marker of rare cases stays, five times over in three samples.
    """
    thinning = np.percentile(depths, SHALLOW) / np.where(depths > 0, depths, np.inf)
    reads = np.fmax(counts, 0) * thinning[:, None]
    return np.asarray(
        (reads.mean(axis=0) >= min_count) | ((reads >= 5 * min_count).sum(axis=0) > 2)
    )


def _min_count(matrix: Matrix, rows: Rows, kind: Kind) -> float:
    """The highest of the usual limits that leaves a fair part of the features."""
    if not kind.is_counted:
        return 0
    seen = glimpse(matrix, rows)
    depths = np.nansum(seen, axis=1)
    limits = _MIN_COUNTS if kind is Kind.COUNTS else _MIN_COUNTS[1:]
    enough = max(_FEWEST_LEFT, 0.1 * seen.shape[1])
    return next((each for each in limits if is_well_counted(seen, depths, each).sum() >= enough), 0)


def _meaning_of_gaps(matrix: Matrix, rows: Rows, kind: Kind) -> str:
    """Gaps are values too low to detect if they gather in the features of low abundance."""
    gatherer = Gatherer(matrix, rows)
    gaps, counts, sums = np.zeros((3, matrix.shape[1]))
    for part in parts_of(matrix.shape[1], len(rows)):
        values, _, _, has_gaps = gatherer.take(part)
        if has_gaps:
            gaps[part] = np.isnan(values).sum(axis=0)
        is_measured = np.isfinite(values)
        counts[part], sums[part] = is_measured.sum(axis=0), values.sum(axis=0, where=is_measured)
    gaps, means = gaps[counts > 0], sums[counts > 0] / counts[counts > 0]
    if not gaps.any():
        return "median-or-low"
    # By how much, as a share of all features, those with gaps rank lower than the rest.
    ranks, share = np.argsort(np.argsort(means)) / len(means), gaps.mean() / len(rows)
    weights = (gaps - gaps.mean()) / (gaps.sum() * (1 - share))
    excess, error = -weights @ ranks, np.sqrt(weights @ weights / 12)
    if abs(excess) > max(_LEAST_EXCESS, _SURE * error):
        # More cycles mean less template.
        are_cycles = kind.is_logged and np.median(means) > 15
        return "half-min" if excess > 0 else "twice-max" if are_cycles else "median-or-low"
    # Where a few features have nearly all the gaps, the ranks cannot tell. An instrument leaves
    # blank what it does not see.
    are_gathered = gaps.max() > 2 and gaps.var() > 3 * gaps.mean() * (1 - share)
    is_raw = kind in (Kind.INTENSITIES, Kind.CONCENTRATIONS)
    is_faint = kind.is_logged and np.median(means) > _LOGGED_INTENSITY and excess > _LOWEST_QUARTER
    are_low = (is_raw or is_faint) and are_gathered and error > _TOO_FEW_TO_TELL
    return "half-min" if are_low else "median-or-low"
