"""What all methods of a comparison share: the samples, the features and the folds."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Places
from kscreen.common.checks import as_names, whole_within
from kscreen.common.words import counted
from kscreen.data.dataset import Dataset
from kscreen.data.grouping import require_columns
from kscreen.errors import SettingsError
from kscreen.learners.catalogue import MOST_FOLDS
from kscreen.preprocess.filling import Filling
from kscreen.sampling.confounding import about_confounders
from kscreen.screening.candidates import prepare
from kscreen.screening.design import Design, Samples
from kscreen.settings import AUTO, Settings
from kscreen.validation.judging import obstacle, suspect_columns
from kscreen.validation.nested import Split, outer_splits
from kscreen.validation.nuisances import nuisances_of


class Inputs(NamedTuple):
    members: Places  # as in a Design: features, then clinical columns
    training: pd.DataFrame
    tested: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Contest:
    data: Dataset
    design: Design  # its `columns` are the clinical ones
    splits: list[Split]
    settings: Settings  # as they were given, for the panel screen
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    @classmethod
    def of(
        cls,
        data: Dataset,
        positive: object,
        negative: object,
        folds: int,
        repeats: int,
        clinical: Any,
        settings: Settings,
    ) -> "Contest":
        folds = whole_within("folds", folds, 2, MOST_FOLDS)
        settings = replace(settings, outer_repeats=whole_within("repeats", repeats, 1, 100))
        design = Design.of(data, positive, negative, settings)
        settings = design.settings
        if wanted := as_names("clinical", clinical):
            require_columns(data.samples, wanted)
            included = tuple(dict.fromkeys(settings.include + wanted))
            design = Design.of(
                data, positive, negative, replace(settings, include=included, size=10)
            )
        notes = list(design.notes)
        apart = replace(design, samples=design.samples._replace(subjects=None))
        if blocked := obstacle(apart if settings.groups == AUTO else design):
            raise SettingsError(blocked.sentence)
        if min(design.samples.units_by_class) < 2:
            design = apart
            notes.append(
                "A class has only one subject, so its samples had to be parted. The scores do not "
                "hold for new subjects."
            )
        splits = outer_splits(design, folds)
        if (n_folds := len(splits) // repeats) < folds:
            unit = "group" if settings.groups else "sample"
            notes.append(
                f"Used {counted(n_folds, 'fold')}, one for each {unit} of the smaller class."
            )
        found = nuisances_of(
            design, prepare(design, design.samples), *suspect_columns(data, design)
        )
        return cls(
            data, design, splits, settings, tuple(notes), tuple(about_confounders(found.names))
        )

    def only(self, members: Places) -> "Contest":
        """Return the contest as if no other features had been measured."""
        is_allowed = np.isin(np.arange(len(self.design.contrast.features)), members)
        is_allowed[self.design.forced[self.design.forced >= 0]] = False
        return replace(self, design=replace(self.design, is_allowed=is_allowed))

    def features_for(self, training: Samples) -> Places:
        return self._allowed(prepare(self.design, training).kept)

    def _allowed(self, kept: Places) -> Places:
        if (is_allowed := self.design.is_allowed) is None:
            return kept
        return kept[is_allowed[kept] | np.isin(kept, self.design.forced)]

    def inputs(self, training: Samples, tested: Samples, is_raw: bool) -> Inputs:
        """Preprocess by the training samples alone. Raw values are only filtered."""
        prepared, matrix = prepare(self.design, training), self.design.contrast.matrix
        features = self._allowed(prepared.kept)
        if is_raw:
            parts = [matrix[each.rows].take(features, axis=1) for each in (training, tested)]
        else:
            parts = [prepared.values_of(features), prepared.transform(features, tested.rows)]
        filling = Filling.fit(training.columns)
        frames = (
            self.framed(features, values, filling.transform(each.columns))
            for values, each in zip(parts, (training, tested), strict=True)
        )
        return Inputs(self.with_clinical(features), *frames)

    def with_clinical(self, features: Places) -> Places:
        return np.concatenate([features, ~np.arange(len(self.design.columns))])

    def framed(self, features: Places, values: Floats, columns: Floats) -> pd.DataFrame:
        names = self.design.contrast.features[features].append(pd.Index(self.clinical, dtype="str"))
        whole = np.hstack([values, columns]) if columns.shape[1] else values
        return pd.DataFrame(whole, columns=names, copy=False)

    @property
    def clinical(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.design.columns)
