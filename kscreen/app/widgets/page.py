"""What a page needs once: the style sheet, plotly.js, and a way to hand the user a file."""

import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import anywidget
import plotly
import traitlets

if TYPE_CHECKING:
    import plotly.graph_objects as go

OnDrawn = Callable[[dict[str, bytes]], None]
PRINT_DPI = 600
_CSS_DPI = 96
_PLOTLY_BUNDLE = Path(plotly.__file__).parent / "package_data" / "widgetbundle.js"


def script(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


class Page(anywidget.AnyWidget):
    _esm = script("plotly_promise.js") + script("page.js")
    _css = script("page.css")
    tab_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, tab_id: str, on_shown: Callable[[], None]) -> None:
        super().__init__(tab_id=tab_id)
        self._on_shown = on_shown
        self._drawings: dict[str, tuple[int, dict[str, bytes], OnDrawn]] = {}
        self.on_msg(self._answer)

    def save_file(self, name: str, content: bytes) -> None:
        self.send({"type": "file", "name": name}, [content])

    def save_figure(self, name: str, figure: "go.Figure", form: str) -> None:
        """Have the browser draw a figure as "png" or "svg", and save it."""
        scale = PRINT_DPI / _CSS_DPI if form == "png" else 1
        request = {"type": "figure", "name": f"{name}.{form}", "format": form, "scale": scale}
        self.send(request, [figure.to_json().encode(), _png_resolution()])

    def draw_svgs(self, figures: dict[str, "go.Figure"], on_drawn: OnDrawn) -> None:
        """Have the browser draw figures, and send each back."""
        if not figures:
            on_drawn({})
            return
        self._drawings[key := uuid4().hex] = len(figures), {}, on_drawn
        for name, figure in figures.items():
            self.send({"type": "svg", "key": key, "name": name}, [figure.to_json().encode()])

    def _answer(self, _: Any, request: dict[str, Any], buffers: Any) -> None:
        if request.get("type") == "shown":
            if request["wants_plotly"]:
                self.send({"type": "plotly"}, [_PLOTLY_BUNDLE.read_bytes()])
            self._on_shown()
        elif request.get("key") in self._drawings:
            count, svgs, on_drawn = self._drawings[request["key"]]
            svgs[request["name"]] = bytes(buffers[0])
            if len(svgs) == count:
                del self._drawings[request["key"]]
                on_drawn(svgs)


def _png_resolution() -> bytes:
    """Return the PNG chunk that states the resolution, which journals check."""
    dots_a_metre = round(PRINT_DPI / 0.0254)
    chunk = b"pHYs" + struct.pack(">IIB", dots_a_metre, dots_a_metre, 1)
    return struct.pack(">I", 9) + chunk + struct.pack(">I", zlib.crc32(chunk))
