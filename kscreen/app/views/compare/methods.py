"""Methods side by side on the same folds."""

from itertools import groupby
from typing import Any

import ipywidgets as w

from kscreen import plots
from kscreen.app.extra_files import network_arguments
from kscreen.app.questions import Question
from kscreen.app.views.answers import Section
from kscreen.app.views.context import Context
from kscreen.app.views.plot_card import PlotCard
from kscreen.app.widgets.controls import (
    column,
    field,
    numbers_html,
    paragraphs,
    row,
    set_options,
    show,
    text,
)
from kscreen.comparing.catalogue import (
    FOLDS,
    METHODS,
    MOST_FOLDS,
    REPEATS,
    USUAL_FEATURES,
    USUAL_METHODS,
)
from kscreen.comparing.compare import compare
from kscreen.comparing.comparison import MEASURES, Comparison
from kscreen.comparing.methods import unused_by
from kscreen.screening.columns import includable

_ABOUT_TESTS = (
    "A difference is the mean over the folds, while the scores pool them. Go by p: it allows for "
    "the number of comparisons, and the 95% interval does not."
)


class Methods(Section):
    trait = "methods"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        asked, button = self.asked, self._wiring.button
        ticked = asked.get("methods", USUAL_METHODS)
        self._boxes = {
            name: self.control(
                w.Checkbox(name in ticked, description=each.title, tooltip=each.about, indent=False)
            )
            for name, each in METHODS.items()
        }
        self._numbers = {
            name: self.number(name, usual, least, most)
            for name, usual, least, most in (
                ("folds", FOLDS, 2, MOST_FOLDS),
                ("repeats", REPEATS, 1, 100),
                ("n_features", USUAL_FEATURES, 1, 10**7),
            )
        }
        kept = asked.get("clinical", ())
        self._clinical = self.control(
            w.SelectMultiple(options=kept, value=kept, rows=3, layout={"width": "170px"})
        )
        self._cv1 = self.switch(
            "cv1",
            "Show the bias of selecting first (CV1)",
            "Also choose the features on all samples, before cross-validating",
        )
        self._clinical_field = field(
            "Clinical columns (Ctrl-click)",
            "They join every method. Ctrl-click picks several.",
            self._clinical,
        )
        families = [
            row(text(family, "ks-muted ks-family"), *(self._boxes[name] for name in names))
            for family, names in groupby(METHODS, lambda name: METHODS[name].family)
        ]
        fields = [
            field("Folds", "Fewer are used if a class is smaller.", self._numbers["folds"]),
            field("Repeats", "Each on new folds.", self._numbers["repeats"]),
            field(
                "Features after a filter",
                "How many of the best-ranked features.",
                self._numbers["n_features"],
            ),
            self._clinical_field,
            self._cv1,
            button("Tick all", lambda: self._tick(True)),
            button("Tick none", lambda: self._tick(False)),
        ]
        head = [
            w.HTML("<h2>Does the panel beat the other methods of the field?</h2>"),
            column(*families, classes="ks-families"),
        ]
        question = Question("Comparing methods", compare, self._arguments, True, is_spread=True)
        self.frame(question, "Compare methods", head, fields, self._results(context))

    def _results(self, context: Context) -> list[Any]:
        on_value, button = self._wiring.on_value, self._wiring.button
        self._measure = on_value(
            w.Dropdown(options=list(MEASURES), value="bAcc"), lambda _: self._show_scores()
        )
        self._against = on_value(
            w.Dropdown(layout={"width": "170px"}), lambda _: self._show_scores()
        )
        self._table = text(classes="ks-scroll ks-methods")
        self._cards = [
            PlotCard(context, name, classes)
            for name, classes in (
                ("method-boxes", "ks-whole"),
                ("chosen-features", "ks-tall"),
                ("method-overlap", "ks-tall"),
            )
        ]
        self._tools = row(
            field("Measure", "For the test and the box plots.", self._measure),
            field(
                "Test against", "A paired test that allows for overlapping folds.", self._against
            ),
            button("Export table", lambda: self.export("methods", self.found.for_export())),
            button("Export folds", lambda: self.export("folds", self.found.by_fold)),
            button("Export features", self._export_features),
            classes="ks-fields",
        )
        self._plots = self.grid(*self._cards)
        return [column(self.words, self._table, self._tools, classes="ks-card"), self._plots]

    def _tick(self, is_on: bool) -> None:
        for box in self._boxes.values():
            box.value = is_on

    def _arguments(self) -> dict[str, Any]:
        request, methods = self._session.request, [n for n, box in self._boxes.items() if box.value]
        network = network_arguments(self._session) if "network_forest" in methods else {}
        unused = unused_by(methods)
        return {
            **request.of_comparison(methods),
            "methods": methods,
            **{name: box.value for name, box in self._numbers.items() if name not in unused},
            "clinical": self._clinical.value,
            "cv1": self._cv1.value,
            **network,
        }

    def show_data(self) -> None:
        assert self._session.loaded
        set_options(self._clinical, includable(self._session.loaded.data.samples))
        show(self._clinical_field, self._clinical.options)

    def show_answer(self, found: Comparison) -> None:
        with self._wiring.muted():
            set_options(self._against, found.methods)
        for widget in (self._tools, self._plots, self._table):
            show(widget, found.methods)
        _, features, overlap = self._cards
        show(features.widget, not found.features.empty)
        show(overlap.widget, len(found.overlap) > 1)
        if not found.features.empty:
            features.draw(plots.chosen_features(found))
        if len(found.overlap) > 1:
            overlap.draw(plots.agreement_map(found.overlap, "Features in common, within a fold"))
        self._show_scores()

    def _show_scores(self) -> None:
        found, measure, against = self.found, self._measure.value, self._against.value
        self.words.value = (
            paragraphs([found.headline(measure, against)], "ks-headline")
            + paragraphs(found.notes, "ks-failed" if found.failures or found.partial else "")
            + paragraphs([" ".join([found.description, *found.caution])], "ks-muted")
        )
        if not found.methods:
            return
        tests = found.tests(measure, against)
        table = found.table.assign(
            Features=found.table["Features"].map("{:,.0f}".format),
            Seconds=found.table["Seconds"].map("{:,.1f}".format, na_action="ignore").fillna(""),
        )
        if not found.cv1.empty:
            table.insert(list(MEASURES).index(measure) + 1, f"CV1 {measure}", found.cv1[measure])
        if len(tests):
            rows = tests.itertuples()
            table[f"Difference in {measure}"] = {
                each.Index: f"{each.difference:+z.2f} ({each.low:+z.2f} to {each.high:+z.2f})"
                for each in rows
            }
            table["p_adjusted"] = tests["p_adjusted"].map("{:.2g}".format)
        self._table.value = numbers_html(table) + paragraphs(
            [_ABOUT_TESTS] if len(tests) else [], "ks-muted"
        )
        self._cards[0].draw(plots.method_boxes(found, measure))

    def _export_features(self) -> None:
        table = self.found.symbols.to_frame().dropna(axis=1, how="all").join(self.found.features)
        self.export("chosen-features", table)
