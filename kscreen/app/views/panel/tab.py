"""Choose among the good panels, and take one to an assay."""

from functools import partial

from kscreen.app.assay import Assay
from kscreen.app.session import CHOOSING, LOCKING, PANEL_TAB
from kscreen.app.views.context import Context
from kscreen.app.views.panel.cohort import Cohort
from kscreen.app.views.panel.good_panels import GoodPanels
from kscreen.app.views.panel.picked_panel import PickedPanel
from kscreen.app.views.panel.rivals import Rivals
from kscreen.app.widgets.controls import column, row, show, text, toggle_class

_STEPS = (CHOOSING, LOCKING)


class PanelTab:
    def __init__(self, context: Context) -> None:
        self._session, assay = context.session, Assay(context.session)
        self._buttons = [
            context.wiring.button(
                title, partial(self._session.open_section, PANEL_TAB, title), "ks-step"
            )
            for title in _STEPS
        ]
        picked = PickedPanel(context, assay)
        self._title = picked.head
        self._invitation = text(
            "Analyze on the Screen tab first, or open a locked panel.", "ks-muted"
        )
        choosing = column(picked.widget, GoodPanels(context).widget, Rivals(context).widget)
        self._steps = [choosing, Cohort(context, assay).widget]
        self._stale = text(classes="ks-notice ks-warning")
        self._switch = row(*self._buttons)
        self.widget = column(self._switch, self._stale, self._invitation, self._title, *self._steps)
        self._session.watch("screened request sections locked", self._show)

    def _show(self) -> None:
        has_panels = self._session.screened and len(self._session.screened.result.scores)
        step = _STEPS.index(self._session.sections.get(PANEL_TAB, CHOOSING))
        for at, (button, view) in enumerate(zip(self._buttons, self._steps, strict=True)):
            toggle_class(button, "ks-current", at == step)
            show(view, at == (step if has_panels else 1))
        self._stale.value = self._session.staleness or ""
        show(self._stale, self._session.staleness)
        show(self._switch, has_panels)
        show(self._title, has_panels)
        show(self._invitation, not has_panels and not self._session.locked)
