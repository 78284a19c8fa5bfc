"""One panel with every step that it needs, fitted to some samples."""

from dataclasses import dataclass, replace

import numpy as np

from kscreen.common.arrays import Floats, Places
from kscreen.data.samples import Samples
from kscreen.engine.classifiers import classifier_for
from kscreen.engine.classifiers.model import Model
from kscreen.preprocess.filling import Filling
from kscreen.preprocess.kinds import Matrix
from kscreen.preprocess.prepared import Prepared, Steps
from kscreen.preprocess.scaling import Scaling
from kscreen.screening.design import Design


@dataclass(frozen=True, eq=False)
class Fitted:
    members: Places
    steps: Steps  # for the members that are features
    column_fills: Floats
    scaling: Scaling
    model: Model
    threshold: float

    @classmethod
    def of(
        cls,
        design: Design,
        samples: Samples,
        prepared: Prepared,
        members: Places,
        threshold: float = 0.0,
    ) -> "Fitted":
        settings, matrix = design.settings, samples.matrix
        steps = prepared.steps_for(members[members >= 0])
        unfilled = steps.unfilled(matrix, samples.rows)
        steps = replace(steps, filling=steps.filling.coarsened(unfilled))
        fills = Filling.fit(samples.columns).coarsened(samples.columns).for_missing
        values = _joined(members, steps.filling.transform(unfilled), samples.columns, fills)
        scaling = Scaling.fit(values)
        model = classifier_for(settings.classifier).fit(
            scaling.transform(values), samples.outcome.is_positive, settings.seed
        )
        return cls(members, steps, fills, scaling, model, threshold)

    def inputs(self, matrix: Matrix, rows: Places, columns: Matrix) -> Matrix:
        """Return samples x members, preprocessed but not yet standardised."""
        return _joined(self.members, self.steps.transform(matrix, rows), columns, self.column_fills)

    def score(self, matrix: Matrix, rows: Places, columns: Matrix) -> Floats:
        """Above zero means positive."""
        if self.model.takes_raw_values:
            return self.model.decide(matrix[np.ix_(rows, self.steps.features)]) - self.threshold
        return (
            self.model.decide(self.scaling.transform(self.inputs(matrix, rows, columns)))
            - self.threshold
        )


def _joined(members: Places, features: Matrix, columns: Matrix, fills: Floats) -> Matrix:
    values, is_column = np.empty((len(features), len(members))), members < 0
    values[:, ~is_column] = features
    values[:, is_column] = np.where(np.isnan(columns), fills, columns)[:, ~members[is_column]]
    return values
