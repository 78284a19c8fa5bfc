"""The samples that look faulty, and a way to go on without them."""

import ipywidgets as w
import pandas as pd

from kscreen.app.derived import Derived
from kscreen.app.loading import Loaded
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, paragraphs, row, show, text
from kscreen.common.words import counted
from kscreen.io.export import table_bytes
from kscreen.sampling.quality import HARMLESS_FLAGS, qc, summary_of

_MOST_LISTED = 8


class Quality:
    def __init__(self, context: Context) -> None:
        self._session = session = context.session
        self._page = context.page
        self._words = text(classes="ks-grow")
        self._drop = context.wiring.button("", self._leave_out, hint="Copies with one label stay")
        self._export = context.wiring.button("Export the checks", self._save)
        self.widget = column(
            w.HTML("<h2>Sample quality</h2>"),
            row(self._words, self._drop, self._export),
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
        if not isinstance(checked, pd.DataFrame):
            self._words.value = paragraphs([str(checked or "Checking…")], "ks-muted")
            return
        flagged = checked[checked["flag"] != ""]
        is_faulty = ~flagged["flag"].isin(HARMLESS_FLAGS)
        listed = pd.concat([flagged[is_faulty], flagged[~is_faulty]]).head(_MOST_LISTED)
        twins = (" (" + listed["copy_of"] + ")").fillna("")
        lines = [f"{name}: {flag}." for name, flag in (listed["flag"] + twins).items()]
        self._words.value = paragraphs([summary_of(checked, _MOST_LISTED)]) + paragraphs(
            lines, "ks-failed"
        )
        self._drop.description = f"Leave out {counted(int(is_faulty.sum()), 'sample')}"
        show(self._drop, is_faulty.any())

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
        session.use_for_now(
            Loaded(session.loaded.data.subset(kept), made_by=code),
            f"Left out {counted(len(checked) - len(kept), 'flagged sample')}.",
            "Put them back",
        )
