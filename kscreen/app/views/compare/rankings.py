"""What the rankers found."""

from functools import partial
from typing import Any, cast

import ipywidgets as w
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen import plots
from kscreen.app.loading import Loaded
from kscreen.app.session import SCREEN_TAB
from kscreen.app.views.context import Context
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import (
    column,
    field,
    paragraphs,
    row,
    show,
    styled,
    table_html,
    text,
)
from kscreen.app.widgets.table import PagedTable
from kscreen.common.words import shortened
from kscreen.io.export import table_bytes
from kscreen.ranking.comparison import CONSENSUS, RankerComparison
from kscreen.ranking.noise import N_NOISE, N_SHUFFLES

_OVERLAP_OF, _MOST_COLUMNS = 50, 9
_TITLES = {
    "score": "Score",
    "p_value": "p",
    "q_value": "q",
    "log2_fold_change": "log2 fold change",
    "partner": "Partner",
    "beats_noise": "Beats noise",
    "best_score": "Best score",
    "noise_floor": "Noise floor",
    "n_above_floor": "Features beating it",
    "n_by_chance": "With shuffled labels",
    "n_q_under_0.05": "Features with q ≤ 0.05",
    CONSENSUS: "Mean rank",
}


class Rankings:
    def __init__(self, context: Context) -> None:
        self._session, self._wiring, self._page = context.session, context.wiring, context.page
        wiring = context.wiring
        self._tested: str | None = None  # the method whose p-values are drawn
        self._top = text(classes="ks-scroll ks-top")
        self._floors = text(classes="ks-scroll ks-floors")
        self._notes = text(classes="ks-muted")
        self._method = wiring.on_value(w.Dropdown(), lambda _: self._show_method())
        self._table = PagedTable(wiring.guarded(self._pick))
        self._agreement = PlotCard(context, "agreement")
        self._volcano = PlotCard(context, "volcano", on_click=self._pick_point)
        self._histogram = PlotCard(context, "ranked-feature")
        details = column(
            row(
                field("Full ranking by", "Whose table and volcano plot to show.", self._method),
                wiring.button(
                    "Screen with this ranking", self._use, hint="Sets the ranker on the Screen tab"
                ),
                wiring.button("Export CSV", self._export),
                classes="ks-fields",
            ),
            self._table,
            classes="ks-card ks-listing ks-ranking",
        )
        floors = column(
            w.HTML("<h2>Against noise</h2>"),
            self._floors,
            text(
                f"The noise floor is the best score of {N_NOISE:,} random features at your class "
                "sizes. Real features can beat it by chance, so compare with their mean number in "
                f"{N_SHUFFLES} shuffles of your labels.",
                "ks-muted",
            ),
            classes="ks-card",
        )
        cards = [
            floors,
            self._agreement.widget,
            details,
            self._volcano.widget,
            self._histogram.widget,
        ]
        self.widget = column(
            column(w.HTML("<h2>The best features</h2>"), self._top, self._notes, classes="ks-card"),
            styled(w.Box(cards), "ks-plots ks-compared"),
        )

    @property
    def _found(self) -> RankerComparison:
        assert self._session.rankers
        return cast(RankerComparison, self._session.rankers.found)

    @property
    def _ranking(self) -> pd.DataFrame:
        found, method = self._found, self._method.value
        return (
            found.ranks[[CONSENSUS, *found.methods]]
            if method == CONSENSUS
            else found.rankings[method]
        )

    def show(self, found: RankerComparison) -> None:
        has_several = len(found.methods) > 1
        top = found.top() if has_several else found.top()[found.methods]
        self._top.value = table_html(top.map(self._label))
        self._floors.value = table_html(_as_shown(found.summary))
        explained = ["The consensus orders features by their mean rank."] if has_several else []
        self._notes.value = paragraphs([" ".join([*explained, *found.notes])])
        show(self._agreement.widget, has_several)
        if has_several:
            count = max(1, min(_OVERLAP_OF, len(found.ranks) // 4))
            title = f"Share of the best {count} features in common"
            self._agreement.draw(plots.agreement_map(found.overlap(count), title))
        with self._wiring.muted():
            self._method.options = [*([CONSENSUS] if has_several else []), *found.methods]
            self._method.index = 0
        self._show_method()

    def _show_method(self) -> None:
        found, ranking = self._found, self._ranking
        listed = (
            ranking.drop(columns="symbol", errors="ignore")
            .dropna(axis=1, how="all")
            .iloc[:, :_MOST_COLUMNS]
        )
        self._table.list_rows(np.arange(len(ranking)), partial(self._rows, listed), len(ranking))
        tests = [n for n, table in found.rankings.items() if table["p_value"].notna().any()]
        self._tested = (
            self._method.value if self._method.value in tests else next(iter(tests), None)
        )
        show(self._volcano.widget, self._tested)
        if self._tested:
            classes = [plots.as_text(shortened(name, 18)) for name in found.classes[::-1]]
            which = " over ".join(classes) if len(classes) == 2 else "highest class over lowest"
            self._volcano.draw(
                plots.volcano(
                    found.rankings[self._tested], f"Volcano plot: {which}, p by {self._tested}"
                )
            )
        self._pick(0)

    def _rows(self, ranking: pd.DataFrame, rows: NDArray[np.intp]) -> pd.DataFrame:
        page = _as_shown(ranking.iloc[rows])
        names = [page.pop(title) for title in ["Partner"] if title in page]
        page = pd.concat([*names, page], axis=1).rename(index=self._label).reset_index()
        page.attrs["n_names"] = 1 + len(names)
        return page

    def _label(self, feature: str) -> str:
        loaded = self._loaded
        return loaded.data.labels_of([feature])[0] if loaded else feature

    @property
    def _loaded(self) -> Loaded | None:
        """The data in use, if they are the ones that were compared."""
        loaded, compared = self._session.loaded, self._session.rankers
        return loaded if loaded and compared and loaded.key == compared.data_key else None

    def _pick_point(self, trace: Any, point: int) -> None:
        feature = self._found.rankings[self._tested or ""].index[int(trace.customdata[point])]
        self._pick(int(self._ranking.index.get_indexer(pd.Index([feature]))[0]))

    def _pick(self, row: int) -> None:
        self._table.mark(row)
        show(self._histogram.widget, loaded := self._loaded)
        if loaded:
            self._histogram.draw(plots.histogram(loaded.data, self._ranking.index[row]))

    def _use(self) -> None:
        method = self._method.value
        self._session.change_settings(ranker=self._found.methods if method == CONSENSUS else method)
        self._session.tab = SCREEN_TAB

    def _export(self) -> None:
        name = f"ranking-{self._method.value}.csv"
        self._page.save_file(name, table_bytes(self._ranking.reset_index(), "csv"))


def _as_shown(table: pd.DataFrame) -> pd.DataFrame:
    def cell(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float) and np.isnan(value):
            return "no test"
        if isinstance(value, float):
            return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
        return (
            "no test" if value is pd.NA else f"{value:,}" if isinstance(value, int) else str(value)
        )

    return table.astype(object).map(cell).rename(columns=_TITLES)
