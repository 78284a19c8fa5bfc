"""Rankers side by side."""

import ipywidgets as w

from kscreen.app import comparing
from kscreen.app.views.compare.rankings import Rankings
from kscreen.app.views.context import Context, disable_while_busy
from kscreen.app.widgets.controls import column, field, row, show, styled, text
from kscreen.common.words import shortened
from kscreen.data.labels import SMALLEST_CLASS
from kscreen.ranking.comparison import USUAL_METHODS
from kscreen.ranking.methods import RANKERS, objection_to


class Rankers:
    def __init__(self, context: Context) -> None:
        self._session, self._wiring = session, wiring = context.session, context.wiring
        ticked = session.compared.comparison.methods if session.compared else USUAL_METHODS
        self._boxes = {
            name: w.Checkbox(name in ticked, description=f"{ranker.title} ({name})", indent=False)
            for name, ranker in RANKERS.items()
        }
        self._scope = wiring.on_value(
            w.Dropdown(layout={"width": "260px"}), lambda _: self._show_boxes()
        )
        self._start = wiring.button("Compare rankers", self._compare, "ks-primary")
        self._rankers = column(
            column(
                w.HTML("<h2>Which features stand out, and does it depend on the method?</h2>"),
                styled(w.Box(list(self._boxes.values())), "ks-ticks"),
                row(
                    field("Classes", "The two classes are chosen on the Screen tab.", self._scope),
                    wiring.button("Tick all", lambda: self._tick(True)),
                    wiring.button("Tick none", lambda: self._tick(False)),
                    self._start,
                    classes="ks-fields",
                ),
                classes="ks-card",
            ),
            Rankings(context).widget,
        )
        self._invitation = text("Load data to compare rankers on them.", "ks-muted")
        self.widget = column(self._invitation, self._rankers)
        session.watch("loaded request", self._show)
        disable_while_busy(session, self._start)

    def _tick(self, is_on: bool) -> None:
        for box in self._boxes.values():
            box.value = is_on

    def _compare(self) -> None:
        methods = [name for name, box in self._boxes.items() if box.value and not box.disabled]
        comparing.compare(self._session, methods, of_all_classes=bool(self._scope.index))

    def _show(self) -> None:
        loaded, request = self._session.loaded, self._session.request
        show(self._rankers, loaded)
        show(self._invitation, not loaded)
        if not loaded:
            return
        n_classes = len(loaded.data.classes)
        pair = f"{shortened(request.positive, 18)} against {shortened(request.negative, 18)}"
        n_large = sum(count >= SMALLEST_CLASS for count in loaded.data.classes.values())
        every = f"All {n_classes} classes"
        if n_large < n_classes:
            every = f"The {n_large} classes with {SMALLEST_CLASS} or more samples"
        options = (pair, every) if n_large > 2 else (pair,)
        with self._wiring.muted():
            if self._scope.options != options:
                self._scope.options, self._scope.index = options, 0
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
