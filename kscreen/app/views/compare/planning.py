"""The power experiment: how many samples a weak marker needs."""

from typing import Any

import ipywidgets as w
import pandas as pd

from kscreen import plots
from kscreen.app.questions import Question
from kscreen.app.views.answers import Section
from kscreen.app.views.context import Context
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import column, field, row, show, table_html, text
from kscreen.errors import SettingsError
from kscreen.ranking.methods import RANKERS
from kscreen.ranking.power import SIZES, power

_EXPLANATION = (
    "Simulates weak markers whose values span 100, and counts how often one beats the best of "
    "10,000 random features. In shape a, the controls stop a gap short of the top of the cases. "
    "In shape b, the cases are shifted up by half the gap."
)


class Planning(Section):
    trait = "power"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        methods = [(ranker.title, name) for name, ranker in RANKERS.items() if ranker.is_alone]
        self._method = self.choice("method", methods, 180)
        sizes = ", ".join(map(str, self.asked.get("sizes", SIZES)))
        self._sizes = self.control(w.Text(sizes, layout={"width": "220px"}))
        self._table, self._plot = text(classes="ks-scroll ks-chances"), PlotCard(context, "power")
        head = [
            w.HTML("<h2>Plan a study: how many samples does a weak marker need?</h2>"),
            text(_EXPLANATION, "ks-muted"),
        ]
        fields = [
            field("Ranker", "The method that is to find the marker.", self._method),
            field("Samples in each class", "The sizes to try.", self._sizes),
        ]
        export = self._wiring.button(
            "Export CSV", lambda: self.export(f"power-{self._ranker}", self.found)
        )
        self._card = column(
            self._plot.widget, self._table, row(export), classes="ks-card ks-bare ks-planning"
        )
        question = Question("Simulating markers", power, self._arguments, True, takes_data=False)
        self.frame(question, "Simulate", head, fields, [self._card])

    @property
    def _ranker(self) -> str:
        return str(self._session.power and self._session.power.literals["method"])

    def _arguments(self) -> dict[str, Any]:
        words = self._sizes.value.replace(",", " ").replace(";", " ").split()
        sizes = sorted(set(map(int, words))) if all(map(str.isdecimal, words)) else []
        return {"method": self._method.value, "sizes": sizes}

    def check(self) -> None:
        if not self._arguments()["sizes"]:
            raise SettingsError("Give the class sizes as whole numbers, such as 20, 40, 80.")

    def show_answer(self, found: pd.DataFrame) -> None:
        show(self._card, len(found))
        if found.empty:  # It was cancelled at once.
            return
        chances = found.pivot(index="n_each", columns=["shape", "gap"], values="power")
        shown = chances.map("{:.0%}".format, na_action="ignore").fillna("")
        pairs: list[Any] = chances.columns.tolist()
        shown.columns = [f"{gap:g}{shape}" for shape, gap in pairs]
        floors = found.groupby("n_each")["threshold"].first().map("{:.4g}".format)
        shown.insert(0, f"Noise floor ({self._ranker})", floors)
        self._table.value = table_html(shown.rename_axis("Samples a class"))
        self._plot.draw(plots.power_curves(found))
