"""The samples that look faulty, and a way to go on without them."""

from collections.abc import Callable

import ipywidgets as w
import pandas as pd

from kscreen.app.derived import Derived
from kscreen.app.loading import Loaded
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, paragraphs, row, show, text
from kscreen.common.words import counted
from kscreen.io.export import table_bytes
from kscreen.sampling.quality import HARMLESS_FLAGS, flag_lines, qc, summary_of


class Quality:
    def __init__(self, context: Context) -> None:
        self._session = session = context.session
        self._page = context.page
        self._words = text(classes="ks-grow")
        self._drop = context.wiring.button("", self._leave_out, hint="Copies with one label stay")
        self._back = context.wiring.button("Put them back", self._put_back)
        self._way_back: tuple[Loaded, Callable[[], None]] | None = None
        self._export = context.wiring.button("Export the checks", self._save)
        self.widget = column(
            w.HTML("<h2>Sample quality</h2>"),
            row(self._words, self._drop, self._back, self._export),
            classes="ks-card ks-quality",
        )
        self._checked = Derived(
            session, "loaded", lambda: (session.loaded.data,) if session.loaded else None, qc
        )
        self._checked.watch(self._show)

    def _show(self) -> None:
        checked = self._checked.value
        show(self._export, isinstance(checked, pd.DataFrame))
        show(self._drop, False)
        show(self._back, self._way_back and self._way_back[0] is self._session.loaded)
        if not isinstance(checked, pd.DataFrame):
            self._words.value = paragraphs([str(checked or "Checking…")], "ks-muted")
            return
        is_faulty = ~checked["flag"].isin(HARMLESS_FLAGS)
        self._words.value = paragraphs([summary_of(checked)]) + paragraphs(
            flag_lines(checked), "ks-failed" if is_faulty.any() else "ks-muted"
        )
        self._drop.description = f"Leave out {counted(int(is_faulty.sum()), 'sample')}"
        show(self._drop, is_faulty.any())

    def _put_back(self) -> None:
        if self._way_back and not self._session.jobs.is_busy:
            self._way_back[1]()

    def _save(self) -> None:
        if isinstance(checked := self._checked.value, pd.DataFrame):
            self._page.save_file("quality.csv", table_bytes(checked.reset_index(), "csv"))

    def _leave_out(self) -> None:
        session, checked = self._session, self._checked.value
        if not session.loaded or not isinstance(checked, pd.DataFrame) or session.jobs.is_busy:
            return
        kept = checked.index[checked["flag"].isin(HARMLESS_FLAGS)]
        code = (
            f"{session.loaded.code}\nflags = ks.qc(data)['flag']\n"
            f"data = data.subset(flags.index[flags.isin({list(HARMLESS_FLAGS)!r})])"
        )
        fewer = Loaded(session.loaded.data.subset(kept), made_by=code)
        self._way_back = fewer, session.use_for_now(fewer)
        self._show()
