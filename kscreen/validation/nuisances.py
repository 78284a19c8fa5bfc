"""Whatever goes with the class and could pass for signal: depth, level, batches, the run order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.outcomes.intervals import LEVEL
from kscreen.preprocess.gathering import Gatherer
from kscreen.preprocess.kinds import kind_of, spaced, stand_ins
from kscreen.preprocess.prepared import Prepared
from kscreen.preprocess.ratios import amounts
from kscreen.preprocess.scaling import standardize
from kscreen.sampling.confounding import by_ranks, strata_of
from kscreen.screening.design import Design

DEPTH, DETECTION, OVERALL_LEVEL = "sequencing depth", "number of detected features", "overall level"
LOADING = "the amount loaded"
OF_THE_VALUES = (DEPTH, DETECTION, OVERALL_LEVEL, LOADING)
_FEWEST_FEATURES, _MOST_FEATURES, _MOST_CELLS = 8, 2000, 2**23
_MARKERS = 10
_LEAST_T = 0.25  # what a level must add to the t of the average feature, to matter
_STANDS_OUT = 1.65  # in t


@dataclass(frozen=True, eq=False)
class Nuisances:
    suspects: tuple[str, ...]
    names: tuple[str, ...]  # those of them that the markers do not explain
    needs_levelling: bool
    batches: Places | None  # to shuffle within, if some column is among them

    def __bool__(self) -> bool:
        return self.needs_levelling or self.batches is not None


def nuisances_of(
    design: Design, prepared: Prepared, table: pd.DataFrame, columns: pd.DataFrame
) -> Nuisances:
    """`table` holds the sample columns, and `columns` their tests against the class."""
    strata = strata_of(table, columns)
    batches = None
    if strata:
        known = [] if design.samples.batches is None else [design.samples.batches]
        batches = pd.MultiIndex.from_arrays([*strata.values(), *known]).factorize()[0]
    own = _of_the_values(design, prepared)
    names = [name for name, is_unexplained in own.items() if is_unexplained]
    return Nuisances((*own, *strata), (*names, *strata), bool(own), batches)


def _of_the_values(design: Design, prepared: Prepared) -> dict[str, bool]:
    """Return the measures that go with the class, and whether they still do without the markers."""
    matrix, rows, labels = (
        design.samples.matrix,
        design.samples.rows,
        design.samples.outcome.is_positive,
    )
    if len(prepared.kept) < _FEWEST_FEATURES:  # The panel is most of them.
        return {}
    count = int(np.clip(_MOST_CELLS // len(rows), 200, _MOST_FEATURES))
    gatherer, found = Gatherer(matrix, rows), {}
    seen = gatherer.take(spaced(matrix.shape[1], count)).values
    if (kind := kind_of(matrix, rows, design.settings.scale)).is_counted:
        if _differs(gatherer.totals().depth, labels):
            found[DEPTH] = _differs(_without_markers(seen, labels), labels)
    elif design.settings.normalize and _differs(gatherer.totals().depth, labels):
        found[LOADING] = False  # It was taken out, but may have left a trace in the weak features.
    is_detected = np.isfinite(seen) & ~np.isin(seen, [0, *stand_ins(seen, kind.is_logged)])
    if not found.get(DEPTH) and _differs(is_detected.sum(axis=1), labels):
        found[DETECTION] = _differs(_without_markers(is_detected.astype(float), labels), labels)
    scaled = standardize(prepared.columns(spaced(len(prepared.kept), count))).clip(-3, 3)
    if direction := _shift(scaled, labels):
        rest = scaled[:, _moving_together(scaled, labels, direction)]
        found[OVERALL_LEVEL] = _shift(rest, labels) == direction
    return found


def _differs(measure: Floats, is_positive: Mask) -> bool:
    return bool(np.ptp(measure) and by_ranks(measure, is_positive)[1] <= LEVEL)


def _t(scaled: Floats, is_positive: Mask) -> Floats:
    """Each standardised feature's z against the class."""
    labels = standardize(is_positive[:, None].astype(float))[:, 0]
    return np.asarray(labels @ scaled / np.sqrt(len(scaled)))


def _without_markers(values: Floats, is_positive: Mask) -> Floats:
    """Return each sample's sum over all but the features that differ most."""
    values = amounts(values)
    order = np.argsort(np.abs(_t(standardize(values), is_positive)))
    return np.asarray(values[:, order[: -min(_MARKERS, len(order) // 3)]].sum(axis=1))


def _shift(scaled: Floats, is_positive: Mask) -> int:
    """Return 1 if the positive class lies higher overall, -1 if lower, and otherwise 0."""
    t = _t(scaled, is_positive).mean()
    is_shifted = abs(t) >= _LEAST_T and _differs(scaled.mean(axis=1), is_positive)
    return int(np.sign(t)) if is_shifted else 0


def _moving_together(scaled: Floats, is_positive: Mask, direction: int) -> Mask:
    """Mark the features that are left once those that outrun the level are taken out, in turn."""
    is_left = np.ones(scaled.shape[1], bool)
    for _ in range(5):
        level = scaled[:, is_left].mean(axis=1, keepdims=True)
        is_left = direction * _t(standardize(scaled - level), is_positive) < _STANDS_OUT
    return is_left
