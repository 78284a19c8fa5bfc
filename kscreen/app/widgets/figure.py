"""A FigureWidget that shares plotly.js, fills its box and can be redrawn whole."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import plotly.graph_objects as go

from kscreen.app.widgets.page import script
from kscreen.plots import CONFIG


class LiveFigure(go.FigureWidget):
    """`draw` sends the whole figure as state, not as edits.

    plotly's edits are lost if they reach a page that has not drawn the figure yet.
    """

    _esm = script("plotly_promise.js") + script("figure.js")
    _is_redrawing = False
    data: Any
    layout: Any

    def __init__(self, figure: go.Figure, on_click: Callable[[Any, int], None] | None) -> None:
        super().__init__(figure)
        self._config = CONFIG | {"displayModeBar": False}
        self._on_click = on_click
        self._listen()

    def draw(self, figure: go.Figure) -> None:
        """Show another figure, from the camera position that the user chose."""
        camera = self.layout.scene.camera.to_plotly_json()
        self._is_redrawing = True
        try:
            self.data = []
            self.add_traces(figure.data)
            self.layout = figure.layout
            if camera and figure.data[0].type == "scatter3d":
                self.layout.scene.camera = camera
        finally:
            self._is_redrawing = False
        self._listen()
        with self.hold_sync():
            self._widget_data, self._widget_layout = deepcopy(self._data), deepcopy(self._layout)

    def _should_send_property(self, key: str, value: Any) -> bool:
        return not self._is_redrawing and bool(super()._should_send_property(key, value))

    def _listen(self) -> None:
        def clicked(trace: Any, points: Any, _: Any) -> None:
            if points.point_inds and self._on_click:
                self._on_click(trace, points.point_inds[0])

        self.data[0].on_click(clicked)
