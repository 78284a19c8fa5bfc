"""Lock a panel, and test it on a cohort."""

from functools import partial
from html import escape

import ipywidgets as w

from kscreen import plots
from kscreen.app.assay import Assay
from kscreen.app.jobs import Message
from kscreen.app.loading import LABELS, MATRIX
from kscreen.app.views.context import Context, file_slot, upload_control
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import (
    column,
    field,
    numbers_html,
    paragraphs,
    row,
    show,
    styled,
    text,
    toggle_class,
)
from kscreen.common.checks import number_within
from kscreen.common.words import counted
from kscreen.errors import SamplesInFileError, SettingsError
from kscreen.io.export import table_bytes

_HINTS = {
    MATRIX: "New samples, with at least the panel's markers",
    LABELS: "Without labels, the samples are only called",
}
_CALLS_LISTED = 10


class Cohort:
    def __init__(self, context: Context, assay: Assay) -> None:
        self._session, self._page, self._assay = context.session, context.page, assay
        button = context.wiring.button
        self._lock = button(
            "Lock the picked panel", assay.lock, "ks-primary", "Fit it on all samples, for good"
        )
        self._refit = button(
            "Lock on the markers alone",
            partial(assay.lock, True),
            hint="Without normalising over all features",
        )
        self._save = button("Save panel", self._save_panel)
        self._other = text(
            "The locked panel, below, is not the one that is picked above.", "ks-notice ks-warning"
        )
        self._panel = text(classes="ks-locked")
        self._uploads = {
            kind: upload_control(
                context, f"Load cohort {kind.split()[-1]}", partial(assay.load_cohort, kind)
            )
            for kind in _HINTS
        }
        self._slots = {
            kind: file_slot(context, upload, partial(assay.remove, kind))
            for kind, upload in self._uploads.items()
        }
        self._holdout = button("Validate on the held-out samples", partial(assay.test, True))
        self._again = button("Use the loaded cohort", partial(assay.test, False))
        prevalence = w.Text(placeholder="As in the cohort", continuous_update=False)
        context.wiring.on_value(prevalence, self._set_prevalence)
        self._words = text(classes="ks-validated")
        self._table = text(classes="ks-scroll ks-measures")
        self._cards = [PlotCard(context, name) for name in ("cohort-roc", "calibration", "shift")]
        self._plots = styled(w.Box([card.widget for card in self._cards]), "ks-plots ks-bare")
        self._prevalence = field(
            "Prevalence (%)",
            "Where the test would be used. It decides the predictive values.",
            prevalence,
        )
        self._found = column(
            self._words,
            row(
                self._table,
                self._prevalence,
                button("Export calls", self._export),
                classes="ks-fields",
            ),
            self._plots,
        )
        self._testing = column(
            w.HTML("<h2>Validate it on new samples</h2>"),
            *(slot for slot, _ in self._slots.values()),
            row(self._holdout, self._again),
            self._found,
            classes="ks-card",
        )
        opening = upload_control(context, "Open a panel", assay.open_panel)
        locking = column(
            w.HTML("<h2>Lock a panel for an assay</h2>"),
            row(self._lock, self._refit, self._save, opening),
            self._other,
            self._panel,
            classes="ks-card",
        )
        self.widget = column(locking, self._testing)
        self._session.watch(
            "screened picked locked locked_from cohort cohort_calls", self._show_controls
        )
        self._session.watch("cohort_calls", self._show_found)

    def _set_prevalence(self, typed: str) -> None:
        try:
            percent = float(typed.strip(" %").replace(",", ".")) if typed.strip() else None
        except ValueError:
            raise SettingsError("Give the prevalence in per cent, such as 2.5.") from None
        self._assay.set_prevalence(
            percent
            if percent is None
            else number_within("The prevalence", percent, 0.001, 99.9) / 100
        )

    def _show_controls(self) -> None:
        screened, panel, files = self._session.screened, self._session.locked, self._session.cohort
        can_lock = screened and len(screened.result.scores)
        picked = screened.result.panel(self._session.picked or 0) if screened and can_lock else None
        is_picked = self._session.locked_row == (self._session.picked or 0)
        show(self._other, panel and picked and picked != panel.members and not is_picked)
        show(self._lock, can_lock)
        toggle_class(self._lock, "ks-primary", not panel)
        show(self._refit, screened and can_lock and screened.result.settings.normalize)
        for widget in (self._save, self._panel, self._testing):
            show(widget, panel)
        if panel:
            formula = f"<pre>{escape(panel.formula)}</pre>" if panel.formula else ""
            self._panel.value = (
                paragraphs(panel.summary()[:1], "ks-headline") + formula + paragraphs(panel.notes)
            )
        show(self._holdout, panel and panel.holdout)
        show(
            self._again,
            MATRIX in files
            and (not self._session.cohort_calls or self._session.cohort_calls.on_holdout),
        )
        for kind, upload in self._uploads.items():
            upload.caption = files[kind].name if kind in files else _HINTS[kind]
            show(self._slots[kind][1], kind in files)

    def _show_found(self) -> None:
        show(self._found, cohort_calls := self._session.cohort_calls)
        if not cohort_calls:
            return
        show(self._plots, validation := cohort_calls.validation)
        show(self._prevalence, validation)
        if not validation:
            counts = cohort_calls.calls["predicted"].value_counts().items()
            called = ", ".join(f"{count:,} {name}" for name, count in counts)
            headline = (
                f"Called {counted(len(cohort_calls.calls), 'sample')}: {called}. To validate, load "
                "labels with both classes."
            )
            self._words.value = paragraphs([headline], "ks-headline") + paragraphs(
                cohort_calls.calls.attrs["notes"]
            )
            self._table.value = numbers_html(cohort_calls.calls.head(_CALLS_LISTED))
            return
        looks = (
            f"You have tested {cohort_calls.n_looks} panels on these samples. If you pick the "
            "best of them, its figures are optimistic."
        )
        self._words.value = (
            paragraphs([validation.headline], "ks-headline")
            + paragraphs([looks] if cohort_calls.n_looks > 1 else [], "ks-failed")
            + paragraphs(validation.notes)
        )
        titles = {"estimate": "Estimate", "low": "95% interval: from", "high": "95% interval: to"}
        self._table.value = numbers_html(validation.table.rename(columns=titles).T, ".2f")
        roc, calibration, shift = self._cards
        roc.draw(plots.roc_curve(validation.calls, validation.positive, "ROC curve in the cohort"))
        calibration.draw(plots.calibration_curve(validation))
        shift.draw(plots.scale_shift(validation))

    def _save_panel(self, with_samples: bool = False) -> None:
        jobs, panel = self._session.jobs, self._session.locked
        if not panel:
            return
        try:
            self._page.save_file("panel.json", panel.as_bytes(with_samples))
        except SamplesInFileError as refusal:
            yes = "Save it with patients' values", partial(self._save_panel, True)
            jobs.message = Message("question", refusal.reason, (yes,))
        else:
            jobs.message = None if with_samples else jobs.message

    def _export(self) -> None:
        if self._session.cohort_calls:
            self._page.save_file(
                "calls.csv", table_bytes(self._session.cohort_calls.calls.reset_index(), "csv")
            )
