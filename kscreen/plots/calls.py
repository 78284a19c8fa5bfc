"""Plots of one panel's calls: out of fold in a screen, or on a validation cohort."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kscreen.outcomes.performance import auc_of
from kscreen.plots import style
from kscreen.plots.style import short_text

UNIT = {"range": [-0.03, 1.03]}
_N_CALL_COLUMNS = 3
_VIEW = {
    "aspectmode": "cube",
    "camera": {"eye": {"x": 1.72, "y": -1.45, "z": 0.55}, "center": {"z": -0.2}},
}


def marker_space(calls: pd.DataFrame, positive: str) -> go.Figure:
    """Draw the samples by their markers, from `kscreen.sample_calls`."""
    values, (actual, predicted) = calls.iloc[:, _N_CALL_COLUMNS:], calls.iloc[:, :2].to_numpy().T
    titles = list(map(short_text, calls.attrs.get("labels", values.columns)))
    points = values.to_numpy()
    names = np.array([style.as_text(str(sample)) for sample in calls.index], object)
    axes: dict[str, Any] = {"xaxis": style.axis(titles[0]), "yaxis": style.axis(titles[-1])}
    if len(titles) == 1:
        jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(points))
        points = np.column_stack([points, (actual == positive) + jitter])
        axes["yaxis"] = {"visible": False}
    elif len(titles) == 3:
        scene = {
            f"{axis}axis": _fixed_axis(title, column)
            for axis, title, column in zip("xyz", titles, points.T, strict=True)
        }
        axes = {"scene": scene | _VIEW, "margin": {"l": 0, "r": 0, "t": 56, "b": 0}}
    elif len(titles) > 3:
        points = (points - points.mean(axis=0)) / points.std(axis=0)
        axes["xaxis"] = {
            "tickvals": list(range(len(titles))),
            "ticktext": titles,
            "automargin": True,
        }
        axes["yaxis"] = style.axis("Standard deviations")
    classes = sorted(set(actual), key=lambda name: name == positive)
    groups = [
        (short_text(name), actual == name, colour)
        for name, colour in zip(classes, style.CLASS_COLOURS, strict=False)
    ]
    groups.append(("Called wrongly", actual != predicted, style.INK))
    traces = [
        _samples(points[rows], names[rows], name, colour)
        for name, rows, colour in groups
        if rows.any()
    ]
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    axes.setdefault("margin", {"l": 60, "r": 20, "t": 60, "b": 45})
    return go.Figure(
        traces, style.layout("Samples by their markers", showlegend=True, legend=legend, **axes)
    )


def _samples(points: np.ndarray, names: np.ndarray, title: str, colour: str) -> Any:
    """Points for up to three markers, and for more a line a sample. Wrong calls are drawn over."""
    size, is_over = points.shape[1], colour == style.INK
    look = {"name": title, "hovertemplate": "%{text}"}
    if size > 3:
        gapped = np.column_stack([points, np.full(len(points), np.nan)]).ravel()
        line = {"color": colour, "width": 1, "dash": "dot" if is_over else "solid"}
        across = np.tile(np.arange(size + 1), len(points))
        return go.Scatter(
            x=across,
            y=gapped,
            mode="lines",
            line=line,
            opacity=0.5,
            text=names.repeat(size + 1),
            **look,
        )
    diameter = (4 if size == 3 else 7) * (1.7 if is_over else 1)
    marker = {"color": colour, "size": diameter, "symbol": "circle-open" if is_over else "circle"}
    kind = go.Scatter3d if size == 3 else go.Scatter
    return kind(
        **dict(zip("xyz", points.T, strict=False)),
        mode="markers",
        marker=marker,
        text=names,
        **look,
    )


def _fixed_axis(title: str, values: np.ndarray) -> dict[str, Any]:
    """A figure for print is drawn from the range and ticks, so they are not left to plotly."""
    low, high, margin = values.min(), values.max(), 0.05 * np.ptp(values)
    step = style.round_step(high - low, 5)
    ticks = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
    axis = style.axis(
        title,
        range=[low - margin, high + margin],
        tickvals=ticks,
        ticktext=[f"{tick:g}" for tick in ticks],
    )
    return axis | {"title": {"text": title, "font": {"size": 10}}}


def roc_curve(calls: pd.DataFrame, positive: str, title: str = "ROC curve") -> go.Figure:
    """Draw sensitivity against false positives, with a ring at the panel's own threshold."""
    from sklearn import metrics

    actual, _, scores = calls.iloc[:, :_N_CALL_COLUMNS].to_numpy().T
    is_positive, scores = actual == positive, scores.astype(float)
    false, true, _ = metrics.roc_curve(is_positive, scores, drop_intermediate=False)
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
