"""Kaplan-Meier curves and hazard ratios."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kscreen.common.words import shortened
from kscreen.plots import style
from kscreen.plots.style import short_text

if TYPE_CHECKING:  # It loads statsmodels.
    from kscreen.explore.survival.risk import Survival


def survival_curves(survival: "Survival") -> go.Figure:
    """Draw each risk group's share without the event, its 95% band, and how many are at risk."""
    last = survival.samples["time"].max() or 1
    ticks, traces = np.arange(0, last * 1.0001, style.round_step(last, 6)), []
    for row, (name, colour) in enumerate(zip(survival.groups, style.CLASS_COLOURS, strict=False)):
        times = survival.samples["time"][survival.samples["group"] == name]
        if times.empty:
            continue
        curve = pd.DataFrame(survival.curves.loc[name])
        quiet = {"showlegend": False, "hoverinfo": "skip"}
        edge, censored = {"width": 0, "shape": "hv"}, curve[curve["censored"] > 0]
        traces += [
            go.Scatter(
                x=curve.index,
                y=curve["event_free"],
                mode="lines",
                name=short_text(name),
                line={"color": colour, "shape": "hv"},
            ),
            go.Scatter(x=curve.index, y=curve["low"], mode="lines", line=edge, **quiet),
            go.Scatter(
                x=curve.index,
                y=curve["high"],
                mode="lines",
                line=edge,
                fill="tonexty",
                fillcolor=style.faded(colour),
                **quiet,
            ),
            go.Scatter(
                x=censored.index,
                y=censored["event_free"],
                mode="markers",
                marker={"symbol": "line-ns-open", "color": colour, "size": 8},
                **quiet,
            ),
            go.Scatter(
                x=ticks,
                y=[row] * len(ticks),
                yaxis="y2",
                mode="text",
                text=[str((times >= tick).sum()) for tick in ticks],
                textfont={"color": colour},
                cliponaxis=False,
                **quiet,
            ),
        ]
    test = "" if np.isnan(survival.p_value) else f": log-rank p = {survival.p_value:.2g}"
    if survival.p_value > survival.log_rank_p:
        test = f": p = {survival.p_value:.2g}, by shuffled labels"
    layout = style.layout(
        f"Kaplan-Meier curves{test}",
        xaxis=style.axis(
            short_text(survival.time),
            tickvals=ticks,
            anchor="y2",
            range=[-0.04 * last, 1.03 * last],
        ),
        yaxis=style.axis(
            "Without the event", tickformat=".0%", range=[-0.03, 1.03], domain=[0.19, 1]
        ),
        yaxis2=style.axis(
            "At risk",
            domain=[0, 0.15],
            range=[1.6, -0.6],
            showticklabels=False,
            showgrid=False,
            ticks="",
        ),
        showlegend=True,
        legend={"x": 1, "xanchor": "right", "y": 1},
    )
    return go.Figure(traces, layout)


def hazard_plot(ratios: pd.DataFrame, title: str = "Hazard ratios") -> go.Figure:
    """Draw a table of hazard ratios with their 95% intervals."""
    middle = ratios["hazard_ratio"]
    errors = {
        "array": ratios["high"] - middle,
        "arrayminus": middle - ratios["low"],
        "thickness": 1.5,
    }
    points = go.Scatter(
        x=middle,
        y=np.arange(len(ratios)),
        error_x=errors,
        mode="markers",
        marker={"symbol": "square", "size": 9, "color": style.LINE},
        hovertemplate="%{x:.2f}<extra></extra>",
    )
    one = {
        "type": "line",
        "x0": 1,
        "x1": 1,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": style.DOTTED,
    }
    names = [style.as_text(shortened(name, 36)) for name in ratios.index]
    layout = style.layout(
        title,
        xaxis=style.axis(
            "Hazard ratio; over 1 means more risk", type="log", minorloglabels="complete"
        ),
        yaxis=style.listed_axis(names, range=[len(names) - 0.5, -0.5]),
        shapes=[one],
    )
    return go.Figure([points], layout)
