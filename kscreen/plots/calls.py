"""Plots of one panel's calls: out of fold in a screen, or on a validation cohort."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kscreen.intervals import auc_of, roc_points
from kscreen.plots import style
from kscreen.words import shortened

UNIT = {"range": [-0.03, 1.03]}
_N_CALL_COLUMNS = 3


def short_text(name: object) -> str:
    return style.as_text(shortened(str(name), 24))


def marker_space(calls: pd.DataFrame, positive: str) -> go.Figure:
    """Draw the samples by their markers, from `kscreen.sample_calls`. A cross is a wrong call."""
    values, (actual, predicted) = calls.iloc[:, _N_CALL_COLUMNS:], calls.iloc[:, :2].to_numpy().T
    size, traces = values.shape[1], []
    if size > 3:
        values = (values - values.mean()) / values.std()
    titles = list(map(short_text, values.columns))
    for name in sorted(set(actual), key=lambda name: name == positive):
        rows = actual == name
        own, colour = values[rows].to_numpy(), style.CLASS_COLOURS[int(name == positive)]
        is_wrong = predicted[rows] != name
        labels = np.array([style.as_text(sample) for sample in calls.index[rows]], object)
        look: dict[str, Any] = {
            "name": short_text(name),
            "hovertemplate": "%{text}",
            "mode": "markers",
            "text": labels,
        }
        marker = {
            "color": colour,
            "size": 7,
            "opacity": 0.8,
            "symbol": np.where(is_wrong, "x", "circle"),
        }
        if size == 3:
            traces.append(
                go.Scatter3d(
                    **dict(zip("xyz", own.T, strict=True)),
                    marker=marker | {"size": np.where(is_wrong, 5, 8), "line": {"width": 0}},
                    **look,
                )
            )
        elif size > 3:  # a line for each sample, with a gap before the next
            y = np.column_stack([own, np.full(len(own), np.nan)]).ravel()
            look |= {"mode": "lines", "text": labels.repeat(size + 1), "opacity": 0.45}
            traces.append(
                go.Scatter(
                    x=np.tile(np.arange(size + 1), len(own)),
                    y=y,
                    line={"color": colour, "width": 1},
                    **look,
                )
            )
        else:
            spread = (name == positive) + np.random.default_rng(0).uniform(-0.3, 0.3, len(own))
            traces.append(
                go.Scatter(x=own[:, 0], y=own[:, 1] if size == 2 else spread, marker=marker, **look)
            )
    axes: dict[str, Any] = {
        "xaxis": style.axis(titles[0]),
        "yaxis": style.axis(titles[-1]) if size == 2 else {"visible": False},
    }
    if size == 3:
        scene = {
            f"{axis}axis": _fixed_axis(title, column)
            for axis, title, column in zip("xyz", titles, values.to_numpy().T, strict=True)
        }
        axes = {
            "scene": scene
            | {
                "aspectmode": "cube",
                "camera": {"eye": {"x": 1.75, "y": -1.45, "z": 0.55}, "center": {"z": -0.2}},
            },
            "margin": {"l": 0, "r": 0, "t": 30, "b": 0},
        }
    elif size > 3:
        axes = {
            "xaxis": {"tickvals": list(range(size)), "ticktext": titles, "automargin": True},
            "yaxis": style.axis("Standard deviations"),
        }
    title = "Samples by their markers" + " (x: called wrongly)" * (size <= 3)
    return go.Figure(
        traces,
        style.layout(
            title, showlegend=True, legend={"x": 1, "xanchor": "right", "y": 0.95}, **axes
        ),
    )


def _fixed_axis(title: str, values: np.ndarray) -> dict[str, Any]:
    """A figure for print is drawn from the range and ticks, so they are not left to plotly."""
    low, high, margin = values.min(), values.max(), 0.05 * np.ptp(values)
    steps = 10 ** np.floor(np.log10((high - low) / 5)) * np.array([1, 2, 5, 10])
    step = steps[(high - low) / steps <= 5][0]
    ticks = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
    return style.axis(
        title,
        range=[low - margin, high + margin],
        tickvals=ticks,
        ticktext=[f"{tick:g}" for tick in ticks],
    )


def roc_curve(calls: pd.DataFrame, positive: str, title: str = "ROC curve") -> go.Figure:
    """Draw sensitivity against false positives, with a ring at the panel's own threshold."""
    actual, _, scores = calls.iloc[:, :_N_CALL_COLUMNS].to_numpy().T
    is_positive, scores = actual == positive, scores.astype(float)
    false, true = roc_points(scores, is_positive)
    traces = [
        go.Scatter(
            x=false,
            y=true,
            mode="lines",
            line_color=style.LINE,
            hovertemplate="%{x:.2f}, %{y:.2f}<extra></extra>",
        ),
        diagonal(),
        go.Scatter(
            x=[(scores[~is_positive] > 0).mean()],
            y=[(scores[is_positive] > 0).mean()],
            mode="markers",
            marker={
                "symbol": "circle-open",
                "color": style.PICKED,
                "size": 11,
                "line": {"width": 2.5},
            },
            hovertemplate="The panel's threshold<extra></extra>",
        ),
    ]
    axes = {
        "xaxis": style.axis("1 - specificity", **UNIT),
        "yaxis": style.axis("Sensitivity", **UNIT),
    }
    return go.Figure(
        traces, style.layout(f"{title}; AUC {auc_of(scores, is_positive):.2f}", **axes)
    )


def diagonal() -> go.Scatter:
    return go.Scatter(
        x=[0, 1],
        y=[0, 1],
        mode="lines",
        line={"color": style.FAINT, "dash": "dot", "width": 1},
        hoverinfo="skip",
    )


def confusion_matrix(calls: pd.DataFrame, positive: str, title: str = "Calls") -> go.Figure:
    actual, predicted = calls.iloc[:, :2].to_numpy().T
    classes = sorted(set(actual), key=lambda name: name != positive)
    counts = np.array(
        [[((actual == row) & (predicted == column)).sum() for column in classes] for row in classes]
    )
    cells = go.Heatmap(
        z=counts / counts.sum(axis=1, keepdims=True),
        text=counts,
        texttemplate="%{text}",
        textfont={"size": 18, "color": style.INK},
        colorscale=style.PALE_COLOURS,
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
        hovertemplate="%{z:.0%} of the class<extra></extra>",
    )
    ticks = {
        "tickvals": [0, 1],
        "ticktext": list(map(short_text, classes)),
        "showgrid": False,
        "automargin": True,
    }
    axes = {
        "xaxis": style.axis("Called", **ticks),
        "yaxis": style.axis("Actual", autorange="reversed", **ticks),
    }
    return go.Figure([cells], style.layout(title, **axes))
