"""A figure with its buttons."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w
import plotly.graph_objects as go

from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, row, show, toggle_class
from kscreen.app.widgets.figure import LiveFigure
from kscreen.plots import for_print
from kscreen.plots.results import Position

_ENLARGED = "ks-enlarged"


class PlotCard:
    """Keeps one FigureWidget for good, since a page has few WebGL contexts."""

    def __init__(
        self,
        context: Context,
        name: str,
        classes: str = "",
        on_click: Callable[[Any, int], None] | None = None,
    ) -> None:
        self._page, self._name = context.page, name
        self._on_click = context.wiring.guarded(on_click) if on_click else None
        self.figure: LiveFigure | None = None
        button = partial(context.wiring.button, classes="ks-small")
        self._tune = button("3D tuning", self._toggle_size, hint="A large view to turn by hand")
        self._buttons = row(
            self._tune,
            button("Save PNG", partial(self._save, "png"), hint="Pixels, at print resolution"),
            button("Save SVG", partial(self._save, "svg"), hint="Vectors, for any size"),
        )
        self.widget: w.Box = column(classes=f"ks-card ks-plot ks-{name} {classes}")

    def draw(self, figure: go.Figure) -> None:
        is_3d = figure.data[0].type == "scatter3d"
        if not is_3d and self._tune.description != "3D tuning":
            self._toggle_size()
        show(self._tune, is_3d)
        if self.figure is None:
            self.figure = LiveFigure(figure, self._on_click)
            self.widget.children = [self.figure, self._buttons]
        else:
            self.figure.draw(figure)

    def mark(self, position: Position | None) -> None:
        """Move the ring that shows the picked panel."""
        if self.figure is not None:
            ring = self.figure.data[-1]
            with self.figure.batch_update():
                ring.update(position or {axis: [] for axis in "xyz" if axis in ring})

    def _toggle_size(self) -> None:
        grows = self._tune.description == "3D tuning"
        self._tune.description = "Back to all plots" if grows else "3D tuning"
        toggle_class(self.widget, _ENLARGED, grows)

    def _save(self, form: str) -> None:
        self._page.save_figure(self._name, for_print(self.figure), form)
