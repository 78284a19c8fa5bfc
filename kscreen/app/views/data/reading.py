"""The table as it was understood, and the choices that change that."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd

from kscreen.app.loading import LABELS, MATRIX
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, field, row, show, table_html, text
from kscreen.data.dataset import Dataset
from kscreen.data.labels import CLASS, label_text
from kscreen.data.symbols import briefs
from kscreen.io.tables import COLUMNS, LONG, ROWS

_SAMPLES, _COLUMNS, _FEATURES = 5, 2, 7
_UNCHOSEN = "Choose…"
_LAYOUTS = {LONG: "a long table"}


class ReadingView:
    def __init__(self, context: Context) -> None:
        self._session, self._wiring, intake = context.session, context.wiring, context.intake
        choices = {
            "samples_in": ("The file has samples in", "How the matrix file is laid out."),
            "measure": ("Measure of each sample", "Which of the file's measures is used."),
            "class_column": ("Class column", "Where the labels are."),
            MATRIX: ("Sheet of the matrix", "Which table of the file holds the values."),
            LABELS: ("Sheet of the labels", "Which table of the file holds the labels."),
        }
        self._dropdowns, self._fields = {}, {}
        for key, (label, hint) in choices.items():
            choose = (
                partial(intake.choose_sheet, key)
                if key in (MATRIX, LABELS)
                else partial(self._rejoin, key)
            )
            self._dropdowns[key] = self._wiring.on_value(w.Dropdown(), choose)
            self._fields[key] = field(label, hint, self._dropdowns[key])
        self._intake, self._preview = intake, text(classes="ks-preview ks-scroll")
        self.widget = column(row(*self._fields.values(), classes="ks-fields"), self._preview)
        self._session.watch("loaded draft", self._show)
        # A choice that was refused goes back to the one in force.
        self._session.jobs.observe(
            lambda change: None if change.new else self._show_choices(), "activity"
        )

    def _rejoin(self, keyword: str, value: str) -> None:
        shown = self._session.shown
        roles = shown.choices.get("roles", {}) if shown else {}
        choices: dict[str, Any] = {keyword: value}
        if keyword == "class_column":  # Its former role gives way.
            choices["roles"] = {title: role for title, role in roles.items() if title != value}
        self._intake.pairing.rejoin(**choices)

    def _show(self) -> None:
        if shown := self._session.shown:
            self._preview.value = _preview(shown.data)
        self._show_choices()

    def _show_choices(self) -> None:
        shown = self._session.shown
        if not shown:
            return
        choices = {
            kind: (file.table.sheets, file.table.sheet) for kind, file in shown.files.items()
        }
        if (reading := shown.reading) and not shown.example:
            choices["samples_in"] = (COLUMNS, ROWS, LONG), reading.samples_in
            choices["class_column"] = reading.class_columns, reading.class_column
            if len(reading.measures) > 1:
                choices["measure"] = tuple(sorted(reading.measures)), reading.measures[0]
        with self._wiring.muted():
            for key, dropdown in self._dropdowns.items():
                options, value = choices.get(key, ((), None))
                names = _LAYOUTS if key == "samples_in" else {}
                labelled = [(_UNCHOSEN, None)] if value not in options else []
                labelled += [(names.get(option, option), option) for option in options]
                if list(dropdown.options) != labelled:
                    dropdown.options = labelled
                dropdown.index = options.index(value) if value in options else 0
                show(self._fields[key], options)


def _preview(data: Dataset) -> str:
    samples, features = data.samples, data.features.index[:_FEATURES]
    titles = [
        *([CLASS] if CLASS in samples else []),
        *[t for t in samples.columns if t != CLASS][:_COLUMNS],
    ]
    values = data.matrix[:_SAMPLES, :_FEATURES]
    cells = np.where(np.isnan(values), "missing", np.char.mod("%.6g", values))
    cells = np.select([values == -np.inf, values == np.inf], ["< limit", "> limit"], cells)
    about = (
        samples[titles]
        .head(_SAMPLES)
        .map(
            lambda cell: (
                f"{cell:.6g}" if isinstance(cell, float) and cell == cell else label_text(cell)
            )
        )
    )
    table = pd.concat([about, pd.DataFrame(cells, about.index, briefs(features))], axis=1)
    parts = [
        (len(samples.columns), len(titles), "Sample columns"),
        (data.matrix.shape[1], len(features), "Features"),
    ]
    over = "<th></th>" + "".join(
        f'<th colspan="{n}" class="ks-group">{escape(f"{title} ({n} of {total:,})")}</th>'
        for total, n, title in parts
        if n
    )
    return table_html(table).replace("<thead>", f"<thead><tr>{over}</tr>", 1)
