"""Preprocessing fitted to some samples of a matrix, a block of features at a time."""

from collections import Counter
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from kscreen.common.threads import in_order
from kscreen.common.words import counted
from kscreen.errors import InputError, SettingsError
from kscreen.preprocess.automatic import is_well_counted
from kscreen.preprocess.blocks import Block, parts_of
from kscreen.preprocess.filling import FEWEST_MEASUREMENTS, Filling
from kscreen.preprocess.gathering import Gatherer
from kscreen.preprocess.kinds import Matrix, Rows, spaced
from kscreen.preprocess.logarithm import Logarithm, detection_limit
from kscreen.preprocess.normalization import TITLES, Normalization
from kscreen.preprocess.ratios import MEDIAN_RATIO, Ratios
from kscreen.preprocess.scaling import standardize
from kscreen.settings import Settings

Found = TypeVar("Found")
_SMALLEST_RANGE = 1e-100  # squares of less than this underflow
MOST_CELLS_KEPT = 2**25  # A larger matrix is worked through afresh each time, to save memory.
_FEATURES_FOR_THE_LIMIT, _MANY_GAPS, _FOLLOWS_DEPTH = 1000, 0.05, 0.25
FILLS = {
    "median": "the feature's median",
    "half-min": "half of the feature's least value",
    "twice-max": "twice the feature's largest value, or one cycle more",
}


@dataclass(frozen=True, eq=False)
class Steps:
    """Turns any samples of the same matrix into the prepared values of some features."""

    normalization: Normalization | Ratios | None
    logarithm: Logarithm | None
    features: Rows
    filling: Filling

    def inputs(self, n_features: int) -> Rows:
        """Return the columns of the matrix that are read."""
        if isinstance(self.normalization, Ratios):
            others = np.setdiff1d(self.normalization.reference, self.features)
            return np.concatenate([self.features, others])
        return np.arange(n_features) if self.normalization else self.features

    def transform(self, matrix: Matrix, rows: Rows) -> Matrix:
        return self.filling.transform(self.unfilled(matrix, rows))

    def unfilled(self, matrix: Matrix, rows: Rows) -> Matrix:
        if self.normalization:
            values = self.normalization.transform(matrix, rows, self.features)
        else:
            values = matrix[np.ix_(rows, self.features)]
        return self.logarithm.transform(values) if self.logarithm else values


class Prepared:
    """The features that pass the filters, transformed and with their gaps filled.

    `kept` holds their columns in the matrix. Rankers number them by their place in `kept`.
    `settings` leave no step to the data: see `automatic.resolved`. Features that a user `listed`
    stay however few their reads.
    """

    def __init__(
        self, matrix: Matrix, rows: Rows, settings: Settings, listed: Rows | None = None
    ) -> None:
        self.settings = settings
        self._matrix, self._rows, self._listed = matrix, rows, () if listed is None else listed
        self._raw = Gatherer(matrix, rows)
        self.n_samples, self.workers = len(rows), settings.workers
        self.is_logged = settings.log2 is True or settings.scale == "log"
        self.normalization: Normalization | Ratios | None = None
        self.logarithm: Logarithm | None = None
        self._normalized: Gatherer | None = None
        self._units: Rows | None = None
        self.limit = 0.0  # of detection, in the features whose gaps follow depth
        self._fit_rescaling()
        is_small = len(rows) * matrix.shape[1] <= MOST_CELLS_KEPT
        self._parts: list[Rows] = []
        self._blocks: list[Block] = []
        self._counts: Counter[str] = Counter()
        parts = parts_of(matrix.shape[1], len(rows))
        for kept, values, counts in in_order(self._filtered, parts, self.workers):
            self._counts.update(counts)
            if len(kept):
                self._parts.append(kept)
                if is_small:
                    self._blocks.append(Block(values))
        if not self._parts:
            raise InputError("No feature is left to analyse. " + " ".join(self.notes))
        self.kept = np.concatenate(self._parts)

    def _fit_rescaling(self) -> None:
        settings, matrix, rows = self.settings, self._matrix, self._rows
        was_logged = settings.scale == "log"
        if settings.log2 and was_logged:
            raise SettingsError(
                "These values look like logarithms already. Turn log2 off or, if they are raw, "
                "set the scale to linear."
            )
        if settings.log2 or settings.min_count:
            self._totals = self._raw.totals()
        if settings.normalize == MEDIAN_RATIO:
            self.normalization = Ratios.fit(was_logged, matrix, rows)
            self._sizes = self.normalization.sizes(matrix, rows)
        elif settings.normalize:
            self.normalization = Normalization.fit(settings.normalize, was_logged, matrix, rows)
            whole = self.normalization.whole(matrix, rows)
            self._normalized = Gatherer(whole, np.arange(len(rows)))
        if not settings.log2:
            return
        totals = self._normalized.totals() if self._normalized else self._totals
        if isinstance(self.normalization, Ratios):
            least = self.normalization.resized(totals.least[:, None], self._sizes)[:, 0]
            some = self._rescaled(spaced(matrix.shape[1], _FEATURES_FOR_THE_LIMIT))
            is_low = (some == -np.inf) | (np.isnan(some) & (settings.impute == "half-min"))
            self.logarithm = Logarithm.fit(totals._replace(least=least))
            if self.logarithm.offset:
                offset = detection_limit(some) or self.logarithm.offset
                self.logarithm = replace(self.logarithm, offset=offset)
            elif is_low.mean() > _MANY_GAPS:
                self.limit = detection_limit(some)
        else:
            self.logarithm = Logarithm.fit(totals)

    def release(self) -> None:
        """Free the copies of the matrix. No values can be read after this."""
        del self._blocks, self._normalized

    def averaged(self, units: Rows) -> "Prepared":
        """Return the features with one row for each unit: the mean of its samples."""
        means = copy(self)
        means._units, means.n_samples = units, int(units.max()) + 1
        means._blocks = [Block(means._by_unit(block.values)) for block in self._blocks]
        return means

    def _by_unit(self, values: Matrix) -> Matrix:
        if self._units is None:
            return values
        counts, order = np.bincount(self._units), np.argsort(self._units, kind="stable")
        return np.add.reduceat(values[order], counts.cumsum() - counts) / counts[:, None]

    def map(self, work: Callable[[Block], Found], workers: int | None = None) -> Iterator[Found]:
        """Apply a function to each block of features, in order."""
        workers = workers or self.workers
        if self._blocks:
            return in_order(work, self._blocks, workers)
        return in_order(lambda part: work(Block(self.values_of(part))), self._parts, workers)

    def columns(self, places: Rows) -> Matrix:
        return self.values_of(self.kept[places])

    def values_of(self, features: Rows) -> Matrix:
        """Return features by their columns in the matrix, whether or not they were kept."""
        return self._by_unit(self._filled(self._rescaled(features)))

    def steps_for(self, features: Rows) -> Steps:
        filling = self._filling(self._rescaled(features))
        return Steps(self.normalization, self.logarithm, features, filling)

    def _filling(self, values: Matrix) -> Filling:
        if not self.limit:
            return Filling.fit(values, self.settings.impute, self.is_logged)
        # A feature that only deep samples find tells their depth, unless its traces count as gaps.
        is_detected, depths = np.isfinite(values), self._totals.n_detected[:, None]
        together = standardize(depths)[:, 0] @ standardize(is_detected.astype(float)) / len(values)
        limits = np.log2(np.where(together > _FOLLOWS_DEPTH, self.limit, np.finfo(float).tiny))
        values = np.where(values < limits, -np.inf, values)
        return replace(Filling.fit(values, self.settings.impute, self.is_logged), limits=limits)

    def transform(self, features: Rows, rows: Rows) -> Matrix:
        """Return some features of other samples, fitting fills only where they have gaps."""
        if self.normalization:
            values = self.normalization.transform(self._matrix, rows, features)
        else:
            values = self._matrix[rows].take(features, axis=1)
        values = self.logarithm.transform(values) if self.logarithm else values
        lowest = np.log2(self.limit) if self.limit else -np.inf
        if (gappy := np.flatnonzero(~((values > lowest) & (values < np.inf)).all(axis=0))).size:
            values[:, gappy] = self.steps_for(features[gappy]).filling.transform(values[:, gappy])
        return values

    def _rescaled(self, features: Rows, raw: Matrix | None = None) -> Matrix:
        values = raw
        if self._normalized or values is None:
            values = (self._normalized or self._raw).take(features).values
        if isinstance(self.normalization, Ratios):
            values = self.normalization.resized(values, self._sizes)
        return self.logarithm.transform(values) if self.logarithm else values

    def _filled(self, values: Matrix) -> Matrix:
        """Fill the gaps of an array that nothing else needs."""
        with np.errstate(invalid="ignore"):  # A feature may be censored at both ends.
            gappy = np.flatnonzero(~np.isfinite(values.sum(axis=0)))
        if gappy.size:
            columns = values[:, gappy]
            values[:, gappy] = self._filling(columns).transform(columns)
        return values

    def _filtered(self, features: Rows) -> tuple[Rows, Matrix, Counter[str]]:
        settings, n_samples, counts = self.settings, len(self._rows), Counter[str]()
        raw, lowest, highest, has_gaps = self._raw.take(features)
        kept = np.ones(raw.shape[1], bool)

        def drop(reason: str, fails: NDArray[np.bool_]) -> None:
            counts[reason] += int(np.count_nonzero(kept & fails))
            kept[fails] = False

        n_measured: Any = n_samples
        if has_gaps:
            n_missing, n_low = np.isnan(raw).sum(axis=0), (raw == -np.inf).sum(axis=0)
            n_measured = np.isfinite(raw).sum(axis=0)
            drop("sparse", n_measured < FEWEST_MEASUREMENTS)
            drop("gappy", (n_samples - n_measured) / n_samples > settings.max_missing)
        is_constant = highest <= lowest + _SMALLEST_RANGE
        if has_gaps and settings.impute in ("half-min", "twice-max"):  # Its gaps will differ.
            is_constant &= n_missing == 0
        drop("constant", is_constant)
        if settings.min_count:
            is_counted = is_well_counted(raw, self._totals.depth, float(settings.min_count))
            drop("shallow", ~is_counted & ~np.isin(features, self._listed))
        if settings.min_present:
            drop("absent", (n_measured - (raw == 0).sum(axis=0)) / n_samples < settings.min_present)
        values = self._rescaled(features, raw)
        if has_gaps or values is not raw:
            values = self._filled(values)
            drop("constant", ~(np.ptp(values, axis=0) > _SMALLEST_RANGE))
        if settings.min_sd:
            drop("flat", values.std(axis=0, ddof=1) < settings.min_sd)
        if has_gaps:
            n_high = n_samples - n_measured - n_missing - n_low
            for kind, count in (("missing", n_missing), ("low", n_low), ("high", n_high)):
                counts[kind] += int(count[kept].sum())
        return features[kept], values if kept.all() else values[:, kept], counts

    @property
    def notes(self) -> tuple[str, ...]:
        settings, counts = self.settings, self._counts
        notes = []
        if self.normalization:
            notes.append(f"Scaled each sample to {TITLES[self.normalization.method]}.")
        notes += [self.logarithm.note] if self.logarithm else []
        if self.limit:
            notes.append(
                f"In features that shallow samples tend to miss, values under {self.limit:.3g} "
                "counted as not detected."
            )
        fills = {
            "missing": FILLS.get(settings.impute, FILLS["median"]),
            "low": FILLS["median" if settings.impute == "median" else "half-min"],
            "high": FILLS["median" if settings.impute == "median" else "twice-max"],
        }
        findings = (
            ("sparse", "feature", f"Dropped {{}} with under {FEWEST_MEASUREMENTS} values."),
            ("constant", "constant feature", "Dropped {}."),
            (
                "shallow",
                "feature",
                f"Dropped {{}} with a count under {settings.min_count:g} at the depth of the "
                "shallowest samples.",
            ),
            (
                "gappy",
                "feature",
                f"Dropped {{}} missing in over {settings.max_missing:.0%} of samples.",
            ),
            (
                "absent",
                "feature",
                f"Dropped {{}} present in under {settings.min_present:.0%} of samples.",
            ),
            (
                "flat",
                "feature",
                f"Dropped {{}} with a standard deviation under {settings.min_sd:g}.",
            ),
            ("missing", "missing value", f"Filled {{}} with {fills['missing']}."),
            ("low", "value", f"Filled {{}} below the detection limit with {fills['low']}."),
            ("high", "value", f"Filled {{}} above the range with {fills['high']}."),
        )
        found = [
            text.format(counted(counts[key], noun)) for key, noun, text in findings if counts[key]
        ]
        return (*notes, *found)
