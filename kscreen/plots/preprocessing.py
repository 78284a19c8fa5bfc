"""The data before preprocessing, on the left, and after it."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from kscreen.plots import style
from kscreen.preprocess.overview import Overview

_MOST_BOXES, _MOST_NAMED, _MANY_ZEROS = 30, 16, 0.2
_SIDES = (("Before", style.FAINT, "", [0, 0.45]), ("After", style.LINE, "2", [0.55, 1]))


def sample_boxes(overview: Overview) -> go.Figure:
    """Draw each sample's quartiles, with whiskers at its 5th and 95th percentiles."""
    n_samples = len(overview.before)
    rows = np.linspace(0, n_samples - 1, min(n_samples, _MOST_BOXES)).round().astype(int)
    boxes = []
    for frame in (overview.before, overview.after):
        quantiles = frame.iloc[rows].quantile([0.05, 0.25, 0.5, 0.75, 0.95], axis=1)
        edges = zip(
            ("lowerfence", "q1", "median", "q3", "upperfence"), quantiles.to_numpy(), strict=True
        )
        names = list(map(style.as_text, quantiles.columns))
        boxes.append(go.Box(x=names, line_width=1, name="", **dict(edges)))
    shown = f" ({len(rows)} of {n_samples:,})" if len(rows) < n_samples else ""
    across = {"type": "category", "showticklabels": len(rows) <= _MOST_NAMED, "automargin": True}
    return _side_by_side(f"Values in each sample{shown}", boxes, "Value", across)


def value_histograms(overview: Overview) -> go.Figure:
    """Draw the distribution of all values."""
    bars, zeros = [], float((overview.before == 0).to_numpy().mean())
    for frame in (overview.before, overview.after):
        values = frame.to_numpy()[frame.notna().to_numpy()]
        if zeros > _MANY_ZEROS and (values != 0).any():
            values = values[values != 0]
        counts, edges = np.histogram(values, 50)
        share = counts / max(len(values), 1)
        bars.append(go.Bar(x=(edges[:-1] + edges[1:]) / 2, y=share, name="", marker_line_width=0))
    title = "Distribution of the values" + (
        f", zeros ({zeros:.0%}) aside" if zeros > _MANY_ZEROS else ""
    )
    return _side_by_side(title, bars, "Share of values", {})


def _side_by_side(title: str, traces: list[Any], upward: str, across: dict[str, Any]) -> go.Figure:
    axes = {}
    for trace, (side, colour, number, domain) in zip(traces, _SIDES, strict=True):
        trace.update(xaxis=f"x{number}", yaxis=f"y{number}", marker_color=colour)
        placed = {"domain": domain, "anchor": f"y{number}", "showgrid": False}
        axes[f"xaxis{number}"] = style.axis(side, **placed, **across)
        axes[f"yaxis{number}"] = style.axis("" if number else upward, anchor=f"x{number}")
    return go.Figure(traces, style.layout(title, bargap=0.05, **axes))
