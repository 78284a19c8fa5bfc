"""A result: its summary, the table and the plots, which select each other."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets as w

from kscreen import plots
from kscreen.app import analysis
from kscreen.app.code import code_for
from kscreen.app.session import PANEL_TAB
from kscreen.app.views.context import Context
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.views.screen.verdict import VerdictCard
from kscreen.app.widgets.controls import (
    code_html,
    column,
    field,
    paragraphs,
    row,
    show,
    styled,
    text,
    toggle_class,
)
from kscreen.app.widgets.slider import NumberSlider
from kscreen.app.widgets.table import PagedTable
from kscreen.io.export import DELIMITERS, table_bytes
from kscreen.plots import curves, panels
from kscreen.screening.result import OPTIMISM, Result

_USUAL_CHARACTERS, _MOST_CHARACTERS_BESIDE_A_PLOT = 36, 63  # of the names in a row


class Results:
    def __init__(self, context: Context) -> None:
        self._session, self._wiring, self._page = context.session, context.wiring, context.page
        session, button = context.session, context.wiring.button
        self._drawn: dict[PlotCard, tuple[object, ...]] = {}
        self._listing: tuple[object, ...] = ()
        self._invitation = text("Check the classes, then click Analyze.", "ks-muted")
        self._stale = text(classes="ks-notice ks-warning")
        self._summary, self._code = text(classes="ks-grow ks-outcome"), w.HTML()
        self._lower = button("", partial(analysis.lower_cutoff, session), "ks-primary")
        self._refinements = self._refinement_controls()
        self._table = PagedTable(self._wiring.guarded(session.pick))
        self._member_names = text(classes="ks-members")
        self._best = PlotCard(context, "best-panels", "ks-beside", self._pick_point)
        self._above = PlotCard(context, "panels-above-cutoff", on_click=self._pick_point)
        self._scores = PlotCard(context, "score-by-place", on_click=self._pick_point)
        self._counts = PlotCard(context, "panels-by-cutoff", on_click=self._pick_cutoff)
        self._sizes = PlotCard(context, "best-by-size")
        self._positions = {
            self._best: panels.panel_position,
            self._above: panels.panel_position,
            self._scores: curves.score_position,
            self._counts: curves.cutoff_position,
            self._sizes: curves.size_position,
        }
        cards = [card.widget for card in self._positions]
        self._grid = styled(w.Box([self._table_card(), *cards]), "ks-plots")
        head = column(row(self._summary, self._lower), self._refinements, classes="ks-card")
        self._body = column(
            VerdictCard(context).widget, head, self._grid, self._code, classes="ks-result"
        )
        self.widget = column(self._invitation, self._stale, self._body)
        session.watch("screened request", self._show_staleness)
        session.watch("screened refinement", self._show_result)
        session.watch("picked", self._show_pick)

    def _refinement_controls(self) -> w.Widget:
        session, wiring = self._session, self._wiring
        self._cutoff = NumberSlider(
            0.01, wiring.guarded(lambda value: session.refine(cutoff=value))
        )
        self._n_best = NumberSlider(1, wiring.guarded(lambda value: session.refine(n_best=value)))
        self._keyword = w.Text(placeholder="A feature or gene")
        wiring.on_value(self._keyword, lambda value: session.refine(keyword=value))
        self._reduce = wiring.button(
            "Reduce",
            partial(analysis.reduce_panels, session),
            hint="Remove redundant features from each panel (mRMR)",
        )
        self._undo = wiring.button("Undo Reduce", session.undo_reduce)
        cutoff_hint = "piCutoff. It cannot go below the cutoff of the run."
        best_hint = "piFSNum. Panels that tie with the last are drawn too."
        return row(
            field("Show scores from", cutoff_hint, self._cutoff),
            field("Best panels to draw", best_hint, self._n_best),
            field("List panels with", "Filters the table by feature.", self._keyword),
            self._reduce,
            self._undo,
            wiring.button(
                "Save result",
                self._save,
                hint="One file to open again. It holds sample names and the candidates' values",
            ),
            wiring.button("Next: look at the panel", partial(session.open_tab, PANEL_TAB)),
            classes="ks-fields ks-refinements",
        )

    def _table_card(self) -> w.Widget:
        exports = [
            self._wiring.button(form.upper(), partial(self._export, form), "ks-small")
            for form in DELIMITERS
        ]
        self._exported = text(classes="ks-muted")
        footer = row(text("Export the Table"), *exports, self._exported)
        return column(self._table, self._member_names, footer, classes="ks-card ks-listing")

    def _show_staleness(self) -> None:
        reason = self._session.staleness
        self._stale.value = f"{reason} Click Analyze to bring it up to date." if reason else ""
        toggle_class(self._body, "ks-stale", reason)
        show(self._stale, reason)
        show(self._body, self._session.screened)
        show(self._invitation, not self._session.screened)

    def _show_result(self) -> None:
        if not self._session.screened:
            return
        result = self._session.screened.result
        has_panels = len(result.scores) > 0
        self._summary.value = (
            f'<p><span class="ks-headline">{escape(result.headline)}</span> '
            f'<span class="ks-muted">{escape(result.description)}</span></p>'
            + paragraphs([" ".join(result.notes)] if result.notes else [])
            + paragraphs([OPTIMISM] if has_panels else [], "ks-muted")
        )
        self._lower.description = f"Analyze with cutoff {result.reachable_cutoff:.2f}"
        self._code.value = code_html(code_for(self._session.screened, self._session.refinement))
        for widget in (self._refinements, self._grid):
            show(widget, has_panels)
        show(self._lower, not has_panels)
        if has_panels:
            self._show_panels(result)

    def _show_panels(self, result: Result) -> None:
        cutoff, n_best, keyword = self._session.refinement
        self._cutoff.set(cutoff, result.settings.cutoff, 1)
        self._n_best.set(n_best, 1, panels.MOST_POINTS, 100)
        with self._wiring.muted():
            self._keyword.value = keyword
        show(self._reduce, not result.reduced_from)
        show(self._undo, result.reduced_from)
        n_passing = result.n_at_or_above(result.settings.cutoff)
        rows, n_rows = self._session.listed_rows(), len(result.scores)
        if (
            listing := (result.tally, cutoff, keyword, result.origin.labels.tolist())
        ) != self._listing:
            self._listing, title = listing, result.metric.column
            titles = {title: f"Screening {title}", "Sensitivity": "Sens.", "Specificity": "Spec."}
            self._table.list_rows(
                rows,
                lambda page: result.rows(page, labelled=True).rename(columns=titles),
                n_passing,
            )
        self._exported.value = (
            f"the {len(rows):,} listed, of {n_rows:,}" if len(rows) < n_rows else ""
        )
        has_sizes = len(result.settings.sizes) > 1
        longest = result.origin.labels.iloc[result.places(0)].str.len().max()
        width = result.members.shape[1] * max(longest, 8)
        toggle_class(self._grid, "ks-wide-table", width > _MOST_CHARACTERS_BESIDE_A_PLOT)
        toggle_class(self._grid, "ks-broad-table", width > _USUAL_CHARACTERS)
        show(self._sizes.widget, has_sizes)
        if has_sizes:
            self._draw(self._sizes, plots.size_curve, result)
        self._draw(self._best, plots.best_panels, result, n_best, cutoff)
        self._draw(self._above, plots.panels_above, result, cutoff)
        self._draw(self._scores, plots.score_curve, result, cutoff)
        self._draw(self._counts, plots.cutoff_curve, result)
        self._show_pick()

    def _draw(self, card: PlotCard, plot: Any, result: Result, *arguments: object) -> None:
        # A verdict that arrives changes only the plot that shows it.
        shown = (result.tally, result.label(0), card is self._counts and result.verdict, *arguments)
        if self._drawn.get(card) != shown:
            self._drawn[card] = shown
            card.draw(plot(result, *arguments))

    def _show_pick(self) -> None:
        screened, picked = self._session.screened, self._session.picked
        self._table.mark(picked)
        self._member_names.value = ""
        for card, position in self._positions.items():
            if screened and picked is not None and card.figure is not None:
                card.mark(position(card.figure, screened.result, picked))
            else:
                card.mark(None)
        if screened and picked is not None:
            self._member_names.value = paragraphs([screened.result.label(picked)])

    def _pick_point(self, trace: Any, point: int) -> None:
        self._session.pick(int(trace.customdata[point]))

    def _pick_cutoff(self, trace: Any, point: int) -> None:
        self._session.refine(cutoff=float(trace.x[point]))

    def _save(self) -> None:
        if self._session.screened:
            self._page.save_file("result.kscreen", self._session.screened.result.as_bytes())

    def _export(self, form: str) -> None:
        if self._session.screened:
            table = self._session.screened.result.for_export(self._session.listed_rows())
            self._page.save_file(f"panels.{form}", table_bytes(table, form))
