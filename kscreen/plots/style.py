"""The look that all plots share."""

from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from kscreen.common.words import shortened

# Okabe and Ito's palette and viridis both survive colour blindness and grey print.
CLASS_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
MANY_COLOURS = (
    *CLASS_COLOURS,
    "#332288",
    "#882255",
    "#999933",
    "#44AA99",
    "#AA4499",
    "#661100",
    "#6699CC",
)
SCORE_COLOURS = "Viridis_r"  # the best scores darkest
LINE, PICKED, INK, GRID, FAINT = "#0072B2", "#D55E00", "#1f2933", "#dde3ea", "#9aa5b1"
DOTTED = {"color": FAINT, "dash": "dot", "width": 1}
TOP_LEGEND = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
RING = "picked"  # the name of a trace that is left out in print
PALE_COLOURS = [[0, "white"], [1, "#56B4E9"]]  # under dark text
# plotly's Share button would upload the chart to its cloud.
CONFIG = {"showSendToCloud": False, "displaylogo": False, "typesetMath": False}


def as_text(name: object) -> str:
    """Keep plotly from reading a name as markup."""
    return escape(str(name), quote=False)


def short_text(name: object) -> str:
    return as_text(shortened(str(name), 24))


def round_step(span: float, most: int) -> float:
    """Return the smallest of 1, 2 or 5 times a power of ten that spans it in `most` steps."""
    steps = 10 ** np.floor(np.log10(span / most)) * np.array([1, 2, 5, 10])
    return float(steps[span / steps <= most][0])


def faded(colour: str) -> str:
    return f"rgba({', '.join(map(str, bytes.fromhex(colour[1:])))}, 0.15)"


def layout(title: str, **settings: Any) -> dict[str, Any]:
    return {
        "template": {},
        "title": {
            "text": title,
            "x": 0.02,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 20 if "<br>" in title else 10},
            "font": {"size": 13},
        },
        "font": {"family": "Arial, Helvetica, sans-serif", "size": 11, "color": INK},
        "margin": {"l": 60, "r": 20, "t": 44, "b": 45},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "bordercolor": GRID, "font": {"color": INK}},
        **settings,
    }


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": title},
        "gridcolor": GRID,
        "zeroline": False,
        "exponentformat": "power",
        **settings,
    }


def listed_axis(names: list[str], **settings: Any) -> dict[str, Any]:
    """Put names at 0, 1, 2, …. As categories, two alike would merge, and numbers would sort."""
    ticks = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "ticks": "",
        "ticklabelstandoff": 4,
    }
    return {**ticks, "automargin": True, "zeroline": False, "showgrid": False, **settings}


def level_line(level: float) -> dict[str, Any]:
    across = {"xref": "paper", "x0": 0, "x1": 1}
    return {"type": "line", **across, "y0": level, "y1": level, "line": DOTTED, "layer": "below"}


def bars(title: str, names: list[str], lengths: Any, unit: str, colours: Any = LINE) -> go.Figure:
    """Draw a bar for each name, from the top."""
    trace = go.Bar(
        x=list(lengths),
        y=list(range(len(names))),
        orientation="h",
        marker_color=colours,
        hovertemplate="%{y}: %{x:.3g}<extra></extra>",
    )
    upward = listed_axis(names, autorange="reversed")
    return go.Figure([trace], layout(title, xaxis=axis(unit), yaxis=upward))
