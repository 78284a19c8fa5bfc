"""A locked panel."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Mask
from kscreen.common.remedies import LOCK_MARKERS_ONLY
from kscreen.common.summary import Summarized
from kscreen.common.words import counted, some_of
from kscreen.data.dataset import Dataset
from kscreen.data.symbols import brief, briefs
from kscreen.engine.classifiers.model import Linear, sigmoid
from kscreen.engine.pairs.votes import PairVotes
from kscreen.errors import InputError
from kscreen.io.export import write_bytes
from kscreen.locking import panel_file
from kscreen.locking.cohort import as_cohort
from kscreen.preprocess.normalization import TITLES
from kscreen.preprocess.ratios import Ratios
from kscreen.screening.columns import Column
from kscreen.screening.fitted import Fitted
from kscreen.settings import AUTO

LARGE_SHIFT, _UNSEEN, _FAR_ALONE = 1.0, 3.0, 5.0  # training standard deviations
_LEAST_MEASURED = 1 / 6  # of a sample's features


@dataclass(frozen=True, eq=False, repr=False)
class Panel(Summarized):
    """One panel with its preprocessing, model and threshold. Nothing in it is fitted again."""

    positive: str
    negative: str
    classifier: str
    features: tuple[str, ...]  # the markers, and any that samples are normalised by
    columns: tuple[Column, ...]
    fitted: Fitted
    calibration: tuple[float, float]  # the slope and intercept from score to log-odds
    class_sizes: tuple[int, int]  # negative, positive
    class_means: Floats  # of the preprocessed members
    expectation: str
    repeated: tuple[str, ...]  # markers whose names the training data had more than once
    holdout: Dataset | None = None  # never saved
    groups: str | None = None  # the sample column that the screen kept together
    replaced: tuple[tuple[str, str], ...] = ()  # each marker that failed, and its substitute
    skips_normalizing: bool = False  # although its screen did not
    data_hash: str | None = None  # of the whole data set that it came from
    witnesses: pd.DataFrame | None = None  # some values of the training samples; never saved

    def groups_in(self, cohort: Dataset, asked: str | None) -> str | None:
        """Unless others are `asked` for, the screen's column holds, if the cohort has it."""
        return self.groups if asked == AUTO and self.groups in cohort.samples else asked

    @property
    def members(self) -> list[str]:
        return [
            self.columns[~at].name if at < 0 else self.features[at]
            for at in self.fitted.members.tolist()
        ]

    @property
    def markers(self) -> list[str]:
        """The members that are features."""
        return [self.features[at] for at in self.fitted.steps.features.tolist()]

    @property
    def key(self) -> str:
        """It differs between any two panels that were fitted differently."""
        facts = (
            self.summary()[0],
            self.fitted.threshold,
            self.calibration,
            self.class_means.tolist(),
        )
        return sha256(repr(facts).encode()).hexdigest()

    @property
    def formula(self) -> str | None:
        """The score of a linear model, in terms of the members' values; or rules, one a line."""
        model, scaling, steps = self.fitted.model, self.fitted.scaling, self.fitted.steps
        if isinstance(model, PairVotes):
            return "\n".join(model.in_words(briefs(self.members), self.negative, self.positive))
        if not isinstance(model, Linear):
            return None
        weights = model.weights / scaling.deviations
        intercept = model.intercept[0] - self.fitted.threshold - weights @ scaling.means
        shown = dict(zip(self.members, briefs(self.members), strict=True))
        levels = {column.name: column.levels for column in self.columns}

        def term(name: str) -> str:
            if name in levels:
                return f"[{name} is {levels[name][-1]}]" if levels[name] else f"[{name}]"
            value = f"[{'normalised ' if steps.normalization else ''}{shown[name]}]"
            if not steps.logarithm:
                return value
            return (
                f"log2(max({value}, 0) + {steps.logarithm.offset:.6g})"
                if steps.logarithm.offset
                else f"log2({value})"
            )

        terms = (
            f" {'-' if weight < 0 else '+'} {abs(weight):.6g} * {term(name)}"
            for weight, name in zip(weights, self.members, strict=True)
        )
        return f"score = {intercept:.6g}{''.join(terms)}"

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [self.expectation]
        notes += [f"{brief(new)} stands in for {brief(old)}." for old, new in self.replaced]
        logarithm, limits = self.fitted.steps.logarithm, self.fitted.steps.filling.limits
        if self.formula and logarithm and limits is not None:
            is_limited = np.exp2(limits) > logarithm.floor
            if is_limited.any():
                names = some_of(briefs(np.array(self.markers)[is_limited]), 10)
                notes.append(f"In the formula, {names} under {2 ** limits.max():.6g} is a gap.")
        if self.formula and logarithm and not logarithm.offset:
            notes.append(f"In the formula, a value under {logarithm.floor:.3g} counts as that.")
        if self.fitted.model.holds_samples:
            notes.append(
                f"A file of this {self.classifier} panel holds patients' marker values, though not "
                "their names, so you must agree before it is saved. Share it as you would the data."
            )
        if normalization := self.fitted.steps.normalization:
            how_many = "most" if isinstance(normalization, Ratios) else "all"
            notes.append(
                f"Each sample is scaled to {TITLES[normalization.method]} over "
                f"{len(self.features):,} features, so a cohort needs {how_many} of them. For an "
                f"assay of only the markers, {LOCK_MARKERS_ONLY.python}."
            )
        if self.skips_normalizing:
            notes.append(
                "Unlike its screen, it does not normalise. So its score also follows a sample's "
                "depth or loading, which must be alike for all."
            )
        return tuple(notes)

    def predict(self, cohort: Any) -> pd.DataFrame:
        """Call new samples. Features are matched by name.

        Args:
            cohort: A Dataset, a DataFrame, or the path of a matrix.

        Returns:
            A row for each sample: the class `predicted`, and the `score`, which is above zero for
            the positive class. A sample in which too little is measured gets neither.
        """
        calls = self.calls(as_cohort(cohort, self.members, has_classes=False))
        for note in calls.attrs["notes"]:
            warnings.warn(note, stacklevel=2)
        return calls

    def calls(self, cohort: Dataset) -> pd.DataFrame:
        """As `predict`, with what was filled or left out in `attrs["notes"]`, not as warnings."""
        scores, inputs, notes = self.score(cohort)
        predicted = pd.Series(
            np.where(scores > 0, self.positive, self.negative), cohort.samples.index
        )
        calls = pd.DataFrame({"predicted": predicted.mask(np.isnan(scores)), "score": scores})
        notes = [*self.about_scale(inputs[~np.isnan(scores)]), *notes]
        calls = calls.reindex(cohort.listed.difference(list(cohort.unlabelled), sort=False))
        calls.attrs["notes"] = (
            *(note for note in cohort.notes if note.startswith("Left out")),
            *notes,
        )
        return calls

    def about_scale(self, inputs: Floats) -> list[str]:
        """Without labels, any mean between those of the two classes is to be expected."""
        if not len(inputs):
            return []
        means, ends = inputs.mean(axis=0), np.sort(self.class_means, axis=0)
        strays = np.abs(means - means.clip(*ends)) / self.fitted.scaling.deviations
        is_far = strays > max(LARGE_SHIFT, _FAR_ALONE / len(inputs) ** 0.5)
        return [self.scale_warning(np.array(self.members)[is_far])] if is_far.any() else []

    def scale_warning(self, members: Iterable[str]) -> str:
        differs = f"The scale of {some_of(members)} differs from that in training"
        if self.fitted.model.takes_raw_values:
            return f"{differs}. Rules hold only if all features were changed alike, in their order."
        return f"{differs}, so the calls may be wrong. Check the units, platform and normalisation."

    def probability(self, scores: Floats) -> Floats:
        """The chance of the positive class, where it is as common as it was in training."""
        return sigmoid(self.calibration[0] * np.asarray(scores) + self.calibration[1])

    def score(self, cohort: Dataset) -> tuple[Floats, Floats, list[str]]:
        """Return the scores, with NaN for no call; the preprocessed members; and notes."""
        self._require_members(cohort)
        matrix, rows = self._numbers(cohort), np.arange(len(cohort.matrix))
        columns = np.array([column.numbers(_cells(cohort, column.name)) for column in self.columns])
        columns = columns.reshape(len(self.columns), len(rows)).T
        is_missing = np.isnan(np.hstack([matrix[:, self.fitted.steps.features], columns]))
        is_blank = np.asarray(is_missing[:, : len(self.markers) or None].all(axis=1))
        inputs, names = self.fitted.inputs(matrix, rows, columns), cohort.samples.index
        notes, remedy = [], "Filled missing members with their training values"
        if self._takes_gaps_for_low:  # A marker is then absent, unless the whole run failed.
            has_failed = np.isfinite(cohort.matrix).mean(axis=1) < _LEAST_MEASURED
            is_blank = has_failed & is_missing[:, : len(self.markers)].any(axis=1)
            remedy = "Took missing markers to be too low to detect"
        if isinstance(self.fitted.model, PairVotes):
            is_blank = np.asarray((is_missing[:, ::2] | is_missing[:, 1::2]).all(axis=1))
            remedy = "Pairs with a missing member cast no vote"
        is_blank |= self._is_empty(cohort, matrix, inputs)
        if (is_filled := np.asarray(is_missing.any(axis=1)) & ~is_blank).any():
            notes.append(
                f"{remedy} in {counted(int(is_filled.sum()), 'sample')}: "
                f"{some_of(names[is_filled])}."
            )
        if is_blank.any():
            notes.append(
                f"Made no call, since too little is measured, for "
                f"{counted(int(is_blank.sum()), 'sample')}: {some_of(names[is_blank])}."
            )
        return np.where(is_blank, np.nan, self.fitted.score(matrix, rows, columns)), inputs, notes

    @property
    def _takes_gaps_for_low(self) -> bool:
        filling = self.fitted.steps.filling
        return bool(self.markers) and np.array_equal(filling.for_missing, filling.for_low)

    def _is_empty(self, cohort: Dataset, matrix: Floats, inputs: Floats) -> Mask:
        """Mark failed runs: nothing but zeros, unless that is just a few markers being absent."""
        is_zero = (cohort.matrix == 0).any(axis=1)
        is_zero &= ~(np.isfinite(cohort.matrix) & (cohort.matrix != 0)).any(axis=1)
        if cohort.matrix.shape[1] <= len(self.members):
            is_zero &= (np.abs(self.fitted.scaling.transform(inputs)) > _UNSEEN).any(axis=1)
        if isinstance(ratios := self.fitted.steps.normalization, Ratios):
            is_zero |= np.isnan(ratios.sizes(matrix, np.arange(len(matrix))))
        return np.asarray(is_zero & bool(self.markers))

    def _numbers(self, cohort: Dataset) -> Floats:
        """The reader may have taken a feature with a name like 'age' to describe the samples."""
        places = cohort.features.index.get_indexer(pd.Index(self.features, dtype="str"))
        matrix = (
            cohort.matrix
            if np.array_equal(places, range(cohort.matrix.shape[1]))
            else cohort.matrix[:, places]
        )
        for at in np.flatnonzero(places < 0).tolist():
            name = self.features[at]
            is_there = name in cohort.samples
            matrix[:, at] = Column(name).numbers(cohort.samples[name]) if is_there else np.nan
        return matrix

    def _require_members(self, cohort: Dataset) -> None:
        known = cohort.column_names
        if absent := [name for name in self.members if name not in known]:
            raise InputError(
                f"{cohort.name} lacks {some_of(absent, 10)}, which the panel needs. Its features "
                f"are named like {some_of(cohort.features.index[:3])}."
            )
        absent = [name for name in self.features if name not in known]
        is_lenient = isinstance(self.fitted.steps.normalization, Ratios)
        if len(absent) > (len(self.features) - len(self.markers)) // 2 * is_lenient:
            raise InputError(
                f"This panel normalises each sample over {len(self.features):,} features, and "
                f"{cohort.name} lacks {some_of(absent, 3)}. For an assay of only the markers, "
                f"{LOCK_MARKERS_ONLY.python}."
            )
        twice = [
            name for name in self.markers if f"{name} (2)" in known and name not in self.repeated
        ]
        if twice:
            raise InputError(
                f"{cohort.name} has {some_of(twice)} more than once. Keep one of each."
            )

    def save(self, path: str | PathLike[str], *, with_samples: bool = False) -> None:
        """Write the panel as JSON, for `kscreen.load_panel`. It holds nothing about any one sample.

        Args:
            path: The file.
            with_samples: Allow a kNN or SVM panel, which consists of patients' marker values.
        """
        write_bytes(self.as_bytes(with_samples), Path(path).expanduser())

    def as_bytes(self, with_samples: bool = False) -> bytes:
        return panel_file.to_bytes(self, with_samples)

    def summary(self) -> list[str]:
        title = (
            f"{' + '.join(briefs(self.members))}: {self.classifier}, locked on "
            f"{sum(self.class_sizes):,} samples. A score above 0 means {self.positive}, otherwise "
            f"{self.negative}."
        )
        return [title, *([self.formula] if self.formula else []), *self.notes]


def _cells(cohort: Dataset, name: str) -> pd.Series:
    return cohort.samples[name] if name in cohort.samples else cohort.values[name]


def load_panel(path: str | PathLike[str], *, name: str | None = None) -> Panel:
    """Open a panel that `save` wrote. `name` is what to call the file in an error.

    Example:
        >>> ks.lock(ks.screen(ks.example("ALL1"), "T")).save("panel.json")
        >>> ks.load_panel("panel.json").positive
        'T'
    """
    path = Path(path).expanduser()
    return Panel(**panel_file.read(path, name or path.name))
