"""Preprocessing fitted to some samples of a matrix, a block of features at a time."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from kscreen.common.threads import in_order
from kscreen.common.words import counted
from kscreen.errors import InputError, SettingsError
from kscreen.preprocess.blocks import Block, block_width
from kscreen.preprocess.filling import FEWEST_MEASUREMENTS, Filling
from kscreen.preprocess.gathering import Gatherer
from kscreen.preprocess.kinds import Matrix, Rows, looks_logged
from kscreen.preprocess.logarithm import Logarithm
from kscreen.preprocess.normalization import TITLES, Normalization
from kscreen.settings import Settings

Found = TypeVar("Found")
_SMALLEST_RANGE = 1e-100  # squares of less than this underflow
MOST_CELLS_KEPT = 2**25  # A larger matrix is worked through afresh each time, to save memory.
_FILLS = {"median": "the feature's median", "half-min": "half of the feature's least value"}


@dataclass(frozen=True, eq=False)
class Steps:
    """Turns any samples of the same matrix into the prepared values of some features."""

    normalization: Normalization | None
    logarithm: Logarithm | None
    features: Rows
    filling: Filling

    def transform(self, matrix: Matrix, rows: Rows) -> Matrix:
        if self.normalization:
            values = self.normalization.transform(matrix, rows)[:, self.features]
        else:
            values = matrix[np.ix_(rows, self.features)]
        return self.filling.transform(
            self.logarithm.transform(values) if self.logarithm else values
        )


class Prepared:
    """The features that pass the filters, transformed and with their gaps filled.

    `kept` holds their columns in the matrix. Rankers number them by their place in `kept`.
    """

    def __init__(self, matrix: Matrix, rows: Rows, settings: Settings) -> None:
        self._matrix, self._rows, self._settings = matrix, rows, settings
        self._raw = Gatherer(matrix, rows)
        self.n_samples, self.workers = len(rows), settings.workers
        self._was_logged = {"log": True, "linear": False}.get(settings.scale)
        self._normalization: Normalization | None = None
        self._normalized: Gatherer | None = None
        self._logarithm: Logarithm | None = None
        self._fit_rescaling()
        width, is_small = block_width(len(rows)), len(rows) * matrix.shape[1] <= MOST_CELLS_KEPT
        self._parts: list[Rows] = []
        self._blocks: list[Block] = []
        self._counts: Counter[str] = Counter()
        parts = np.split(np.arange(matrix.shape[1]), range(width, matrix.shape[1], width))
        for kept, values, counts in in_order(self._filtered, parts, self.workers):
            self._counts.update(counts)
            if len(kept):
                self._parts.append(kept)
                self._blocks += [Block(values)] * is_small
        if not self._parts:
            raise InputError("No feature is left to analyse. " + " ".join(self.notes))
        self.kept = np.concatenate(self._parts)

    def _fit_rescaling(self) -> None:
        settings, matrix, rows = self._settings, self._matrix, self._rows
        if settings.log2 and self.was_logged:
            raise SettingsError(
                "These values look like logarithms already. Turn log2 off or, if they are raw, "
                "set the scale to linear."
            )
        if settings.normalize:
            self._normalization = Normalization.fit(
                settings.normalize, self.was_logged, matrix, rows
            )
            matrix, rows = self._normalization.transform(matrix, rows), np.arange(len(rows))
            self._normalized = Gatherer(matrix, rows)
        if settings.log2:
            self._logarithm = Logarithm.fit(matrix, rows)

    @property
    def was_logged(self) -> bool:
        if self._was_logged is None:
            self._was_logged = looks_logged(self._matrix, self._rows)
        return self._was_logged

    @property
    def is_logged(self) -> bool:
        return self._settings.log2 or self.was_logged

    def map(self, work: Callable[[Block], Found], workers: int | None = None) -> Iterator[Found]:
        """Apply a function to each block of features, in order."""
        workers = workers or self.workers
        if self._blocks:
            return in_order(work, self._blocks, workers)
        return in_order(
            lambda part: work(Block(self._filled(self._rescaled(part)))), self._parts, workers
        )

    def columns(self, places: Rows) -> Matrix:
        return self.values_of(self.kept[places])

    def values_of(self, features: Rows) -> Matrix:
        """Return features by their columns in the matrix, whether or not they were kept."""
        return self._filled(self._rescaled(features))

    def steps_for(self, features: Rows) -> Steps:
        values = self._rescaled(features)
        filling = Filling.fit(values, self._settings.impute, self.is_logged)
        return Steps(self._normalization, self._logarithm, features, filling)

    def transform(self, features: Rows, rows: Rows) -> Matrix:
        """Return some features of other samples, fitting fills only where they have gaps."""
        values = self._matrix[rows]
        if self._normalization:
            values = self._normalization.transform(self._matrix, rows)
        values = values.take(features, axis=1)
        values = self._logarithm.transform(values) if self._logarithm else values
        if (gappy := np.flatnonzero(~np.isfinite(values).all(axis=0))).size:
            values[:, gappy] = self.steps_for(features[gappy]).filling.transform(values[:, gappy])
        return values

    def _rescaled(self, features: Rows, raw: Matrix | None = None) -> Matrix:
        values = raw
        if self._normalized or values is None:
            values = (self._normalized or self._raw).take(features).values
        return self._logarithm.transform(values) if self._logarithm else values

    def _filled(self, values: Matrix) -> Matrix:
        """Fill the gaps of an array that nothing else needs."""
        if (gappy := np.flatnonzero(~np.isfinite(values.sum(axis=0)))).size:
            columns = values[:, gappy]
            filling = Filling.fit(columns, self._settings.impute, self.is_logged)
            values[:, gappy] = filling.transform(columns)
        return values

    def _filtered(self, features: Rows) -> tuple[Rows, Matrix, Counter[str]]:
        settings, n_samples, counts = self._settings, self.n_samples, Counter[str]()
        raw, lowest, highest, has_gaps = self._raw.take(features)
        kept = np.ones(raw.shape[1], bool)

        def drop(reason: str, fails: NDArray[np.bool_]) -> None:
            counts[reason] += int(np.count_nonzero(kept & fails))
            kept[fails] = False

        n_measured: Any = n_samples
        if has_gaps:
            n_missing, n_low = np.isnan(raw).sum(axis=0), (raw == -np.inf).sum(axis=0)
            n_measured = n_samples - n_missing - n_low
            drop("sparse", n_measured < FEWEST_MEASUREMENTS)
            drop("gappy", (n_missing + n_low) / n_samples > settings.max_missing)
        drop("constant", highest <= lowest + _SMALLEST_RANGE)
        if settings.min_present:
            drop("absent", (n_measured - (raw == 0).sum(axis=0)) / n_samples < settings.min_present)
        values = self._rescaled(features, raw)
        if has_gaps or values is not raw:
            values = self._filled(values)
            drop("constant", ~(np.ptp(values, axis=0) > _SMALLEST_RANGE))
        if settings.min_sd:
            drop("flat", values.std(axis=0, ddof=1) < settings.min_sd)
        if has_gaps:
            counts.update(missing=int(n_missing[kept].sum()), low=int(n_low[kept].sum()))
        return features[kept], values if kept.all() else values[:, kept], counts

    @property
    def notes(self) -> tuple[str, ...]:
        settings, counts = self._settings, self._counts
        notes = (
            [f"Scaled each sample to {TITLES[settings.normalize]}."] if settings.normalize else []
        )
        notes += [self._logarithm.note] if self._logarithm else []
        fills = {
            kind: _FILLS.get(settings.impute, _FILLS[usual])
            for kind, usual in (("missing", "median"), ("low", "half-min"))
        }
        findings = (
            ("sparse", "feature", f"Dropped {{}} with under {FEWEST_MEASUREMENTS} values."),
            ("constant", "constant feature", "Dropped {}."),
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
        )
        found = [
            text.format(counted(counts[key], noun)) for key, noun, text in findings if counts[key]
        ]
        return (*notes, *found)
