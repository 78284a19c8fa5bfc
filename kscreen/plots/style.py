"""The look that all plots share."""

from html import escape
from typing import Any

# Okabe and Ito's palette and viridis both survive colour blindness and grey print.
CLASS_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
SCORE_COLOURS = "Viridis_r"  # the best scores darkest
LINE, PICKED, INK, GRID, FAINT = "#0072B2", "#D55E00", "#1f2933", "#dde3ea", "#9aa5b1"
RING = "picked"  # the name of a trace that is left out in print
PALE_COLOURS = [[0, "white"], [1, "#56B4E9"]]  # under dark text
# plotly's Share button would upload the chart to its cloud.
CONFIG = {"showSendToCloud": False, "displaylogo": False, "typesetMath": False}


def as_text(name: object) -> str:
    """Keep plotly from reading a name as markup."""
    return escape(str(name), quote=False)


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
    return {"title": {"text": title}, "gridcolor": GRID, "zeroline": False, **settings}
