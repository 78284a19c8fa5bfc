"""Plots of a validation."""

import numpy as np
import plotly.graph_objects as go

from kscreen.locking.panel import LARGE_SHIFT
from kscreen.locking.validate import Validation
from kscreen.plots import style
from kscreen.plots.calls import UNIT, diagonal
from kscreen.plots.style import short_text


def calibration_curve(validation: Validation) -> go.Figure:
    """Draw the share that is positive against the probability that the panel gave."""
    bins = validation.calibration
    errors = {
        "array": bins["high"] - bins["observed"],
        "arrayminus": bins["observed"] - bins["low"],
        "thickness": 1,
    }
    points = go.Scatter(
        x=bins["probability"],
        y=bins["observed"],
        error_y=errors,
        mode="lines+markers",
        line_color=style.LINE,
        text=bins["n"],
        hovertemplate="%{text} samples<extra></extra>",
    )
    name = short_text(validation.positive)
    axes = {
        "xaxis": style.axis(f"Predicted chance of {name}", **UNIT),
        "yaxis": style.axis(f"Share that is {name}", **UNIT),
    }
    return go.Figure([points, diagonal()], style.layout("Calibration", **axes))


def scale_shift(validation: Validation) -> go.Figure:
    """Draw how far each member lies from where training puts it, with its spread."""
    shift = validation.shift
    points = go.Scatter(
        x=shift["shift"],
        y=np.arange(len(shift)),
        error_x={"array": shift["spread_ratio"], "color": style.FAINT},
        mode="markers",
        marker={"size": 10, "color": np.where(shift["is_large"], style.PICKED, style.LINE)},
        hovertemplate="%{x:.2f}<extra></extra>",
    )
    band = {
        "type": "rect",
        "x0": -LARGE_SHIFT,
        "x1": LARGE_SHIFT,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "fillcolor": "#eef2f6",
        "line": {"width": 0},
        "layer": "below",
    }
    upward = {
        "tickvals": list(range(len(shift))),
        "ticktext": list(map(short_text, shift.index)),
        "automargin": True,
        "range": [len(shift) - 0.5, -0.5],
        "zeroline": False,
    }
    across = style.axis("Mean and SD, in training SDs (grey: training)")
    return go.Figure(
        [points],
        style.layout("Shift of scale in the cohort", xaxis=across, yaxis=upward, shapes=[band]),
    )
