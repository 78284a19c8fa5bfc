"""The paper's Summarize: find a feature, and see its statistics and histogram."""

import ipywidgets as w

from kscreen.app.views.context import Context, upload_control
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import column, paragraphs, row, show, styled, text
from kscreen.common.words import counted
from kscreen.plots import histogram

_LISTED_WITHOUT_KEYWORD = 20
_MOST_LISTED = 1000


class FeatureSearch:
    def __init__(self, context: Context) -> None:
        self._session, self._wiring = context.session, context.wiring
        self._keyword = w.Text(placeholder="A feature or gene", continuous_update=False)
        self._wiring.on_value(self._keyword, lambda _: self._search())
        self._found = text(classes="ks-muted ks-found")
        self._matches = self._wiring.on_value(w.Select(rows=12), self._summarize)
        self._statistics = styled(w.HTML(), "ks-statistics")
        self._plot = PlotCard(context, "histogram")
        self._details = row(
            self._matches, self._statistics, self._plot.widget, classes="ks-feature"
        )
        self._annotation = upload_control(
            context, "Load annotation", context.intake.load_annotation
        )
        self.widget = column(
            row(
                w.HTML("<h2>Look at a feature</h2>"),
                self._keyword,
                self._wiring.button("Summarize", self._search),
                self._found,
            ),
            self._details,
            self._annotation,
            classes="ks-card",
        )
        self._session.watch("loaded", self._clear)

    def _clear(self) -> None:
        self._found.value = ""
        show(self._details, False)
        if loaded := self._session.loaded:
            symbols, table = loaded.data.symbols, loaded.annotation
            source = (
                "For more, load a table of features and genes, or a GEO platform file."
                if table is None
                else f"From {table.attrs['name']}."
            )
            self._annotation.caption = (
                f"Genes are known for {symbols.count():,} of {counted(len(symbols), 'feature')}. "
                f"{source}"
            )

    def _search(self) -> None:
        if not self._session.loaded:
            return
        keyword = self._keyword.value.strip()
        found = self._session.loaded.data.find_features(keyword)
        listed = found[: _MOST_LISTED if keyword else _LISTED_WITHOUT_KEYWORD]
        words = counted(len(found), "feature") + (
            f" with '{keyword}' in the name or annotation" if keyword else ""
        )
        words += f"; the first {len(listed):,} are listed." if len(listed) < len(found) else "."
        self._found.value = paragraphs([words])
        with self._wiring.muted():
            labels = self._session.loaded.data.labels_of(listed)
            self._matches.options = list(zip(labels, listed, strict=True))
            self._matches.value = listed[0] if listed else None
        if listed:
            self._summarize(listed[0])
        show(self._details, listed)

    def _summarize(self, feature: str | None) -> None:
        if self._session.loaded and feature is not None:
            data = self._session.loaded.data
            statistics = data.summarize(feature).map(lambda number: f"{number:.5g}").T
            self._statistics.value = statistics.replace("nan", "").to_html(border=0)
            self._plot.draw(histogram(data, feature))
