"""Choose among the good panels, and take one to an assay."""

from kscreen.app.assay import Assay
from kscreen.app.views.cohort import Cohort
from kscreen.app.views.context import Context
from kscreen.app.views.good_panels import GoodPanels
from kscreen.app.views.picked_panel import PickedPanel
from kscreen.app.views.rivals import RivalsCard
from kscreen.app.widgets.controls import column, show, text


class PanelTab:
    def __init__(self, context: Context) -> None:
        self._session, assay = context.session, Assay(context.session)
        self._invitation = text(
            "Analyze on the Screen tab first, or open a locked panel below.", "ks-muted"
        )
        self._of_result = column(
            PickedPanel(context).widget,
            GoodPanels(context).widget,
            RivalsCard(context, assay).widget,
        )
        self.widget = column(self._invitation, self._of_result, Cohort(context, assay).widget)
        self._session.watch("outcome", self._show)

    def _show(self) -> None:
        has_panels = self._session.outcome and len(self._session.outcome.result.scores)
        show(self._of_result, has_panels)
        show(self._invitation, not has_panels)
