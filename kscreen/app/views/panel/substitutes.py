"""What could take a marker's place, and locking the panel with it."""

from collections.abc import Callable

import ipywidgets as w
import pandas as pd

from kscreen.app.assay import Assay
from kscreen.app.derived import Arguments, Derived
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import (
    column,
    field,
    numbers_html,
    row,
    set_options,
    show,
    text,
)
from kscreen.data.symbols import with_labels
from kscreen.screening.members import substitutes

_LISTED = 6


class Substitutes:
    def __init__(
        self, context: Context, assay: Assay, picked: Callable[[], Arguments | None]
    ) -> None:
        """`picked` gives the result and the row, while they are on show."""
        self._wiring, self._picked = context.wiring, picked
        self._failed, self._new = (w.Dropdown(layout={"width": "220px"}) for _ in range(2))
        self._table = text(classes="ks-scroll ks-substitutes")
        lock = self._wiring.button(
            "Lock with this substitute",
            lambda: assay.lock(replace={self._failed.value: self._new.value}),
        )
        self._replacing = row(
            field("Replace it with", "Best first.", self._new), lock, classes="ks-fields"
        )
        self.widget = column(
            row(w.HTML("<h2>Substitutes, if this marker fails:</h2>"), self._failed),
            self._table,
            self._replacing,
            text("The best of many tries is optimistic, and no verdict covers it.", "ks-muted"),
            classes="ks-card",
        )
        context.session.watch("screened picked tab", self._offer_markers)
        self._found = Derived(context.session, "screened picked tab", self._failure, substitutes)
        self._wiring.on_value(self._failed, lambda _: self._found.renew())
        self._found.watch(self._show)

    def _offer_markers(self) -> None:
        if picked := self._picked():
            result, row = picked
            names = result.panel(row)
            names = [name for name in names if name not in result.settings.include] or names
            with self._wiring.muted():
                set_options(self._failed, [(result.origin.labels[name], name) for name in names])

    def _failure(self) -> Arguments | None:
        return (picked := self._picked()) and (picked[0], self._failed.value, picked[1])

    def _show(self) -> None:
        found = self._found.value
        show(self._replacing, isinstance(found, pd.DataFrame) and len(found))
        if isinstance(found, pd.DataFrame):
            labelled = with_labels(found).rename(columns={"score": "screening score"})
            self._new.options = list(zip(labelled.index, found.index, strict=True))
            self._new.index = 0 if len(found) else None
            found = labelled.head(_LISTED).rename_axis(f"Substitute (best of {len(found):,})")
        self._table.value = numbers_html(found)
