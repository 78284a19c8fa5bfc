"""Rankers side by side."""

from typing import Any

import ipywidgets as w

from kscreen.app.questions import Question
from kscreen.app.views.answers import Section
from kscreen.app.views.compare.rankings import Rankings
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import field, styled
from kscreen.common.words import shortened
from kscreen.data.labels import SMALLEST_CLASS
from kscreen.errors import SettingsError
from kscreen.ranking.comparison import USUAL_METHODS, RankerComparison, compare_rankers
from kscreen.ranking.methods import RANKERS, objection_to
from kscreen.settings import RANKING


class Rankers(Section):
    trait = "rankers"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        ticked, button = self.asked.get("methods", USUAL_METHODS), self._wiring.button
        self._boxes = {
            name: self.control(w.Checkbox(name in ticked, indent=False)) for name in RANKERS
        }
        self._scope = self.control(w.Dropdown(layout={"width": "260px"}))
        self._wiring.on_value(self._scope, lambda _: self._show_boxes())
        self._rankings = Rankings(context)
        head = [
            w.HTML("<h2>Which features stand out, and does it depend on the method?</h2>"),
            styled(w.Box(list(self._boxes.values())), "ks-ticks"),
        ]
        fields = [
            field("Classes", "The two classes are chosen on the Screen tab.", self._scope),
            button("Tick all", lambda: self._tick(True)),
            button("Tick none", lambda: self._tick(False)),
        ]
        question = Question("Comparing rankers", compare_rankers, self._arguments, True)
        self.frame(question, "Compare rankers", head, fields, [self._rankings.widget])
        self._session.watch("request", self.refit_controls)

    def _tick(self, is_on: bool) -> None:
        for box in self._boxes.values():
            box.value = is_on

    def _arguments(self) -> dict[str, Any]:
        every = {"positive": None, "negative": None} if self._scope.index else {}
        methods = [name for name, box in self._boxes.items() if box.value and not box.disabled]
        return self._session.request.arguments(RANKING) | every | {"methods": methods}

    def check(self) -> None:
        if not self._arguments()["methods"]:
            raise SettingsError("Tick at least one ranker.")

    def show_answer(self, found: RankerComparison) -> None:
        self._rankings.show(found)

    def show_data(self) -> None:
        loaded, request = self._session.loaded, self._session.request
        assert loaded
        n_classes = len(loaded.data.classes)
        pair = f"{shortened(request.positive, 18)} against {shortened(request.negative, 18)}"
        n_large = sum(count >= SMALLEST_CLASS for count in loaded.data.classes.values())
        every = f"All {n_classes} classes"
        if n_large < n_classes:
            every = f"The {n_large} classes with {SMALLEST_CLASS} or more samples"
        options = (pair, every) if n_large > 2 else (pair,)
        if self._scope.options != options:
            was_of_all = not self._scope.options and self.asked.get("positive", "") is None
            self._scope.options, self._scope.index = options, len(options) - 1 if was_of_all else 0
        self._show_boxes()

    def _show_boxes(self) -> None:
        loaded, request = self._session.loaded, self._session.request
        counts = loaded.data.classes if loaded else {}
        either = loaded.class_sizes(request.positive) if loaded else {}
        sizes = [either.get(name, 0) for name in request.classes]
        if self._scope.index:
            sizes = [count for count in counts.values() if count >= SMALLEST_CLASS] or sizes
        for name, box in self._boxes.items():
            objection, ranker = objection_to(name, sizes), RANKERS[name]
            reason = (
                "two classes only" if min(sizes) >= ranker.smallest_class else "too few samples"
            )
            box.description = f"{ranker.title} ({reason if objection else name})"
            box.disabled = bool(objection)
            box.tooltip = objection or f"Finds {ranker.finds}."
        self._show_staleness()
