"""The power experiment: how many samples a weak marker needs."""

from typing import Any

import ipywidgets as w

from kscreen import plots
from kscreen.app import comparing
from kscreen.app.views.context import Context
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import column, field, row, show, table_html, text
from kscreen.io.export import table_bytes
from kscreen.ranking.methods import RANKERS
from kscreen.ranking.power import SIZES

_EXPLANATION = (
    "Simulates weak markers whose values span 100, and counts how often one beats the best of "
    "10,000 random features. In shape a, the controls stop a gap short of the top of the cases. "
    "In shape b, the cases are shifted up by half the gap."
)


class Planning:
    def __init__(self, context: Context) -> None:
        self._session, self._page, button = context.session, context.page, context.wiring.button
        methods = [(ranker.title, name) for name, ranker in RANKERS.items() if ranker.is_alone]
        self._method = w.Dropdown(options=methods, layout={"width": "180px"})
        sizes = w.Text(", ".join(map(str, SIZES)), layout={"width": "220px"})
        start = button(
            "Simulate", lambda: comparing.plan(self._session, self._method.value, sizes.value)
        )
        self._export_button = button("Export CSV", self._export)
        self._table, self._plot = text(classes="ks-scroll ks-chances"), PlotCard(context, "power")
        self._found = column(self._plot.widget, self._table, classes="ks-bare")
        self.widget = column(
            w.HTML("<h2>Plan a study: how many samples does a weak marker need?</h2>"),
            text(_EXPLANATION, "ks-muted"),
            row(
                field("Ranker", "The method that is to find the marker.", self._method),
                field("Samples in each class", "The sizes to try.", sizes),
                start,
                self._export_button,
                classes="ks-fields",
            ),
            self._found,
            classes="ks-card ks-planning",
        )
        self._session.watch("planned", self._show)

    def _show(self) -> None:
        planned = self._session.planned
        show(self._found, planned)
        show(self._export_button, planned)
        if planned:
            method, table = planned
            self._method.value = method
            chances = table.pivot(index="n_each", columns=["shape", "gap"], values="power")
            shown = chances.map("{:.0%}".format, na_action="ignore").fillna("")
            pairs: list[Any] = chances.columns.tolist()
            shown.columns = [f"{gap:g}{shape}" for shape, gap in pairs]
            shown.insert(
                0,
                f"Noise floor ({method})",
                table.groupby("n_each")["threshold"].first().map("{:.4g}".format),
            )
            self._table.value = table_html(shown.rename_axis("Samples a class"))
            self._plot.draw(plots.power_curves(table))

    def _export(self) -> None:
        if planned := self._session.planned:
            self._page.save_file(f"power-{planned.method}.csv", table_bytes(planned.table, "csv"))
