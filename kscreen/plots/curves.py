"""Line plots of a result. The first trace holds the data, and the last marks the picked panel."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from kscreen.plots import style
from kscreen.plots.results import Position, hover_labels, ring, score_title, titled
from kscreen.screening.result import Result

_MOST_LINE_POINTS = 2_000
_MOST_MARKED_POINTS = 150


def score_curve(result: Result, cutoff: float = -1.0) -> go.Figure:
    """Draw the score against a panel's place in the table."""
    n_rows = result.n_at_or_above(cutoff)
    rows = np.linspace(0, n_rows - 1, min(n_rows, _MOST_LINE_POINTS)).round().astype(np.int32)
    hover = "Place %{x:,}<br>%{text}<extra></extra>"
    line = _line(
        rows + 1, result.scores[rows], hover, text=hover_labels(result, rows), customdata=rows
    )
    low, high = float(result.scores[rows].min(initial=result.best_score)), result.best_score
    margin = max(0.01, (high - low) / 15)  # Around one score, plotly's own range runs past 1.
    axes = (
        style.axis("Place in the table", dtick=1 if n_rows < 8 else None),
        style.axis(score_title(result), range=[low - margin, high + margin]),
    )
    return _figure(result, "Score by place in the table", line, *axes)


def cutoff_curve(result: Result) -> go.Figure:
    """Draw the number of panels at or above each cutoff, over the band of shuffled labels."""
    counts = result.cutoff_counts
    hover = "%{y:,} at or above %{x:.4f}<extra></extra>"
    line = _line(counts.index.to_numpy(), counts.to_numpy(float), hover, line_shape="vh")
    across = style.axis(f"Cutoff on the screening {result.metric.column}")
    upward = style.axis("Panels", rangemode="tozero")
    figure = _figure(result, "Panels at or above each cutoff", line, across, upward)
    if not result.verdict or (band := result.verdict.noise_counts).empty:
        return figure
    faint = {
        "mode": "lines",
        "line_shape": "vh",
        "x": band.index,
        "zorder": -1,
        "hoverinfo": "skip",
        "line_color": style.FAINT,
    }
    noise = [
        go.Scatter(y=band["low"], line_width=0, showlegend=False, **faint),
        go.Scatter(y=band["high"], line_width=0, fill="tonexty", name="Shuffled: 90%", **faint),
        go.Scatter(y=band["median"], line_width=1.5, name="Shuffled: median", **faint),
    ]
    layout = figure.layout.update(
        showlegend=True,
        legend={
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "font": {"size": 10},
            "traceorder": "normal",
        },
        margin_t=60,
    )
    return go.Figure([line.update(name="Yours"), *noise, ring().update(showlegend=False)], layout)


def size_curve(result: Result) -> go.Figure:
    """Draw the best score of each size, whether or not it reached the cutoff."""
    best = result.best_by_size
    line = _line(best.index.to_numpy(float), best.to_numpy(), "Size %{x}: %{y:.4f}<extra></extra>")
    axes = style.axis("Features in a panel", dtick=1), style.axis(score_title(result))
    return _figure(result, "Best score by size", line, *axes)


def score_position(figure: go.Figure, result: Result, row: int) -> Position:
    return {"x": [row + 1], "y": [float(result.scores[row])]}


def cutoff_position(figure: go.Figure, result: Result, row: int) -> Position:
    score = float(result.scores[row])
    return {"x": [score], "y": [result.n_passed_at(score)]}


def size_position(figure: go.Figure, result: Result, row: int) -> Position:
    size = int((result.members[row] < len(result.candidates)).sum())
    return {"x": [size], "y": [float(result.scores[row])]}


def _line(x: NDArray[Any], y: NDArray[Any], hover: str, **settings: Any) -> go.Scatter:
    mode = "lines+markers" if len(x) <= _MOST_MARKED_POINTS else "lines"
    look = {"mode": mode, "line_color": style.LINE, "marker_size": 4}
    return go.Scatter(x=x, y=y, hovertemplate=hover, **look, **settings)


def _figure(result: Result, title: str, line: go.Scatter, across: Any, upward: Any) -> go.Figure:
    return go.Figure(
        [line, ring()], style.layout(titled(result, title), xaxis=across, yaxis=upward)
    )
