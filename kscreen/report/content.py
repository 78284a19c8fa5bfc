"""What a report holds, gathered once for the page and for the zip."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from kscreen import plots
from kscreen.comparing.comparison import Comparison, question_of
from kscreen.data.names import without_names
from kscreen.data.samples import Samples
from kscreen.errors import InputError, SettingsError
from kscreen.explore.annotate import annotate
from kscreen.explore.enrichment import Enrichment, enrich
from kscreen.locking.lock import lock
from kscreen.locking.panel import Panel
from kscreen.locking.validate import Validation
from kscreen.sampling.quality import qc
from kscreen.screening.calls import sample_calls
from kscreen.screening.members import substituted
from kscreen.screening.result import Result, require_result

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
    has_names: bool  # of the samples; otherwise they are numbered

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
        has_names: bool = False,
    ) -> "Content":
        require_result(result)
        _ = result.data  # The flow of the samples needs them.
        panel, reasons = _chosen(result, row, panel)
        if validation and (not panel or validation.panel_key != panel.key):
            raise InputError(
                "The validation is of another panel than the one in the report. Give its panel too."
            )
        if comparison is not None and not is_comparison_of(comparison, result):
            raise InputError(
                "comparison must come from kscreen.compare, on the same data and classes, with "
                "the same holdout and groups as the result."
            )
        if survival is not None and not is_survival_of(survival, result, panel):
            raise InputError(
                "survival must come from kscreen.survival, on this result or its panel."
            )
        return cls(
            result, row, panel, validation, comparison, survival, remarks + reasons, has_names
        )

    def by_sample(self, table: pd.DataFrame, numbers: pd.Series | None = None) -> pd.DataFrame:
        """Unless names are wanted, give each sample its place in the matrix, from 1."""
        if self.has_names:
            return table
        numbers = self.result.data.numbers if numbers is None else numbers
        return table.set_axis(pd.Index(numbers[table.index], name="Sample")).sort_index()

    def told(self, notes: Iterable[str]) -> list[str]:
        """Return notes, without the names that they list unless those are wanted."""
        return [note if self.has_names else without_names(note) for note in notes]

    @cached_property
    def quality(self) -> pd.DataFrame:
        return self.by_sample(qc(self.result.data).pipe(self._with_numbered_copies))

    def _with_numbered_copies(self, table: pd.DataFrame) -> pd.DataFrame:
        numbers = self.result.data.numbers.astype("str")
        return table if self.has_names else table.assign(copy_of=table["copy_of"].map(numbers))

    @cached_property
    def genes(self) -> pd.DataFrame:
        """The markers of the chosen panel."""
        return annotate(self.panel.markers if self.panel else [], self.result.data)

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
        return self.by_sample(sample_calls(*self.chosen))

    @cached_property
    def figures(self) -> dict[str, go.Figure]:
        """Each is flat, so that it prints and saves as vectors."""
        result, positive, figures = self.result, self.result.outcome.positive, {}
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
        outcome, data = self.result.outcome, self.result.data
        n_compared = len(Samples.of_two_classes(data, outcome.positive, outcome.negative))
        (n_negative, n_positive), n_related = outcome.sizes, len(self.result.selection.left_out)
        steps = {
            "In the matrix": len(data.listed) + data.n_outside_subset,
            "Left out before the analysis": data.n_outside_subset,
            "Left out: no values": len(data.listed) - len(data.samples) - len(data.unlabelled),
            "Left out: no label": len(data.unlabelled),
            "Left out: of another class": len(data.samples) - n_compared,
            "Held out for validation": n_compared - sum(outcome.sizes) - n_related,
            "Left out: of a held-out subject": n_related,
            "Analysed": sum(outcome.sizes),
            f"Of these, {outcome.positive}": n_positive,
            f"Of these, {outcome.negative}": n_negative,
        }
        return pd.Series(steps, name="Samples")[lambda counts: counts > 0].to_frame()


def _chosen(result: Result, row: int, given: Panel | None) -> tuple[Panel | None, tuple[str, ...]]:
    """Return the panel or, if it cannot be locked, the reason."""
    if not len(result.scores) and not row and given is None:
        return None, ()
    result.places(row)
    if given is None:
        try:
            return lock(result, row), ()
        except SettingsError as error:
            return None, (f"No panel was locked. {error}",)
    with suppress(SettingsError):
        own = lock(result, row, replace=dict(given.replaced)) if isinstance(given, Panel) else None
        if own and _origin(given) == _origin(own) and given.data_hash in (None, own.data_hash):
            # A panel from a file has lost what the result still knows.
            return replace(given, witnesses=own.witnesses, holdout=own.holdout), ()
    raise InputError(f"The locked panel is not the one in row {row} of this result. Give its row.")


def _origin(panel: Panel) -> object:
    return panel.members, panel.positive, panel.negative, panel.classifier, panel.class_sizes


def is_comparison_of(comparison: object, result: Result) -> bool:
    origin = result.origin
    question = question_of(origin.hash, result.outcome.names, origin.samples, origin.units)
    return isinstance(comparison, Comparison) and comparison.question == question


def is_survival_of(survival: object, result: Result, panel: Panel | None) -> bool:
    from kscreen.explore.survival.risk import key_of  # It loads statsmodels.

    return getattr(survival, "source_key", None) in [
        key_of(each) for each in (result, panel) if each
    ]
