"""What a report holds, gathered once for the page and for the zip."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from kscreen import plots
from kscreen.annotation.annotate import annotate
from kscreen.choosing.calls import sample_calls
from kscreen.comparing.comparison import Comparison
from kscreen.errors import InputError, SettingsError
from kscreen.explore.enrichment import Enrichment, enrich
from kscreen.locking.lock import lock
from kscreen.locking.panel import Panel
from kscreen.locking.testing import Validation
from kscreen.screening.result import Result, require_result
from kscreen.screening.substitution import substituted

_MOST_DRAWN = 1500


@dataclass(frozen=True, eq=False)
class Content:
    result: Result
    row: int
    panel: Panel | None  # None if no panel passed, or it cannot be locked
    validation: Validation | None
    comparison: Comparison | None
    survival: Any
    remarks: tuple[str, ...]

    @classmethod
    def of(
        cls,
        result: Result,
        row: int = 0,
        panel: Panel | None = None,
        validation: Validation | None = None,
        comparison: Comparison | None = None,
        survival: Any = None,
        remarks: tuple[str, ...] = (),
    ) -> "Content":
        require_result(result)
        _ = result.study.data  # The flow of the samples needs them.
        panel, reasons = _chosen(result, row, panel)
        if validation and (not panel or validation.panel_key != panel.key):
            raise InputError(
                "The validation is of another panel than the one in the report. Give its panel too."
            )
        study = result.study
        if comparison is not None and not (
            isinstance(comparison, Comparison)
            and comparison.question == (study.data_hash, study.negative, study.positive)
        ):
            raise InputError(
                "comparison must come from kscreen.compare, on the same data and classes."
            )
        if survival is not None and not is_survival_of(survival, result, panel):
            raise InputError(
                "survival must come from kscreen.survival, on this result or its panel."
            )
        return cls(result, row, panel, validation, comparison, survival, remarks + reasons)

    @cached_property
    def genes(self) -> pd.DataFrame:
        """The markers of the chosen panel."""
        return annotate(self.panel.markers if self.panel else [], self.result.study.data)

    @cached_property
    def enrichment(self) -> Enrichment | None:
        with suppress(ValueError):  # The features are no genes, or no panel passed.
            return enrich(self.result)
        return None

    @cached_property
    def chosen(self) -> tuple[Result, int]:
        """A result and its row that are the chosen panel, with any substitutes."""
        if self.panel and self.panel.replaced:
            return substituted(self.result, self.row, dict(self.panel.replaced)), 0
        return self.result, self.row

    @cached_property
    def calls(self) -> pd.DataFrame:
        return sample_calls(*self.chosen)

    @cached_property
    def figures(self) -> dict[str, go.Figure]:
        """Each is flat, so that it prints and saves as vectors."""
        result, positive, figures = self.result, self.result.study.positive, {}
        if self.panel:
            figures["panels-by-cutoff"] = plots.cutoff_curve(result)
            if result.n_best(10) <= _MOST_DRAWN:
                figures["best-panels"] = plots.best_panels(result)
            figures["marker-space"] = plots.marker_space(self.calls, positive)
            figures["screening-roc"] = plots.roc_curve(
                self.calls, positive, "Screening ROC curve, folds pooled (optimistic)"
            )
        if found := self.validation:
            figures["cohort-roc"] = plots.roc_curve(
                found.calls, found.positive, "ROC curve in the cohort"
            )
            figures["calibration"] = plots.calibration_curve(found)
        if self.enrichment and len(self.enrichment.table):
            figures["gene-sets"] = plots.enrichment_bars(self.enrichment)
        if self.comparison and self.comparison.methods:
            figures["methods"] = plots.method_boxes(self.comparison)
        if self.survival:
            figures["survival"] = plots.survival_curves(self.survival)
        return {name: plots.for_print(figure) for name, figure in figures.items()}

    @cached_property
    def flow(self) -> pd.DataFrame:
        """Where each sample of the matrix went."""
        study, data = self.result.study, self.result.study.data
        n_compared = len(data.contrast(study.positive, study.negative).rows)
        n_positive = int(study.samples["is_positive"].sum())
        steps = {
            "In the matrix": len(data.listed),
            "Left out: no values": len(data.listed) - len(data.samples) - len(data.unlabelled),
            "Left out: no label": len(data.unlabelled),
            "Left out: of another class": len(data.samples) - n_compared,
            "Held out for validation": n_compared - len(study.samples),
            "Analysed": len(study.samples),
            f"Of these, {study.positive}": n_positive,
            f"Of these, {study.negative}": len(study.samples) - n_positive,
        }
        return pd.Series(steps, name="Samples")[lambda counts: counts > 0].to_frame()


def _chosen(result: Result, row: int, given: Panel | None) -> tuple[Panel | None, tuple[str, ...]]:
    """Return the panel or, if it cannot be locked, the reason."""
    if not len(result.scores) and not row:
        return None, ()
    result.places(row)
    if given is None:
        try:
            return lock(result, row), ()
        except SettingsError as error:
            return None, (f"No panel was locked. {error}",)
    with suppress(SettingsError):
        if isinstance(given, Panel) and _origin(given) == _origin(
            lock(result, row, replace=dict(given.replaced))
        ):
            return given, ()
    raise InputError(f"The locked panel is not the one in row {row} of this result. Give its row.")


def _origin(panel: Panel) -> object:
    return panel.members, panel.positive, panel.negative, panel.classifier, panel.fingerprints


def is_survival_of(survival: object, result: Result, panel: Panel | None) -> bool:
    from kscreen.explore.survival.risk import key_of  # It loads statsmodels.

    return getattr(survival, "source_key", None) in [
        key_of(each) for each in (result, panel) if each
    ]
