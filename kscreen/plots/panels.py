"""Plots of a screen's panels.

In each, the first trace holds the data and the last marks the picked panel. Where a point is a
panel, its `customdata` is its row in the table.
"""

from math import ceil
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from kscreen.plots import style
from kscreen.screening.result import Result
from kscreen.words import counted

MOST_POINTS = 20_000
_MOST_LINE_POINTS = 2_000
_MOST_MARKED_POINTS = 150
_RING = {"symbol": "circle-open", "color": style.PICKED}

Position = dict[str, list[float]]


def best_panels(result: Result, count: int = 10, cutoff: float = 0.0) -> go.Figure:
    """Draw the best `count` panels, with all that tie with the last, at their members' ranks."""
    n_rows = min(result.n_best(count), result.n_at_or_above(cutoff))
    ties = f", and {n_rows - count:,} tied" if n_rows > count else ""
    return _rank_scatter(result, n_rows, f"Best {counted(min(count, n_rows), 'panel')}{ties}")


def panels_above(result: Result, cutoff: float = 0.0) -> go.Figure:
    """Draw every panel at or above a cutoff, at its members' ranks."""
    cutoff = max(cutoff, result.settings.cutoff)
    reached = counted(result.n_passed_at(cutoff), "panel")
    title = f"{reached} with {result.study.metric.column} ≥ {cutoff:.4g}"
    return _rank_scatter(result, result.n_at_or_above(cutoff), title)


def score_curve(result: Result, cutoff: float = 0.0) -> go.Figure:
    """Draw the score against a panel's place in the table."""
    n_rows = result.n_at_or_above(cutoff)
    rows = np.linspace(0, n_rows - 1, min(n_rows, _MOST_LINE_POINTS)).round().astype(np.int32)
    hover = "Place %{x:,}<br>%{text}<extra></extra>"
    line = _line(rows + 1, result.scores[rows], hover, text=_labels(result, rows), customdata=rows)
    axes = {"xaxis": style.axis("Place in the table"), "yaxis": style.axis(_score_title(result))}
    return _with_ring(line, style.layout(_title(result, "Score by place in the table"), **axes))


def cutoff_curve(result: Result) -> go.Figure:
    """Draw the number of panels at or above each cutoff."""
    counts = result.cutoff_counts
    hover = "%{y:,} at or above %{x:.4f}<extra></extra>"
    line = _line(counts.index.to_numpy(), counts.to_numpy(float), hover, line_shape="vh")
    axes = {
        "xaxis": style.axis(f"Cutoff on the screening {result.study.metric.column}"),
        "yaxis": style.axis("Panels", rangemode="tozero"),
    }
    return _with_ring(line, style.layout(_title(result, "Panels at or above each cutoff"), **axes))


def rank_position(result: Result, row: int) -> Position:
    ranks = _ranks(result, np.array([row]))
    return {axis: ranks[:, place].tolist() for place, axis in enumerate("xyz")}


def score_position(result: Result, row: int) -> Position:
    return {"x": [row + 1], "y": [float(result.scores[row])]}


def cutoff_position(result: Result, row: int) -> Position:
    score = float(result.scores[row])
    return {"x": [score], "y": [result.n_passed_at(score)]}


def _rank_scatter(result: Result, n_rows: int, title: str) -> go.Figure:
    rows = np.arange(min(n_rows, MOST_POINTS), dtype=np.int32)
    if n_rows > MOST_POINTS:
        title += f" (best {MOST_POINTS:,} drawn)"
    ranks = _ranks(result, rows)
    size = float(np.interp(np.log10(max(len(rows), 1)), [1.5, 4], [5.5, 2]))
    points = go.Scatter3d(
        x=ranks[:, 0],
        y=ranks[:, 1],
        z=ranks[:, 2],
        mode="markers",
        marker={"size": size, **_score_colours(result, rows)},
        text=_labels(result, rows),
        customdata=rows,
        hovertemplate="%{text}<extra></extra>",
    )
    ring = go.Scatter3d(x=[], y=[], z=[], mode="markers", marker={"size": 11, **_RING})
    scene = {f"{axis}axis": _rank_axis(result, place) for place, axis in enumerate("xyz")}
    camera = {"eye": {"x": 1.6, "y": -1.2, "z": 0.7}, "center": {"x": 0, "y": 0, "z": -0.15}}
    layout = style.layout(
        _title(result, title),
        scene={**scene, "aspectmode": "cube", "camera": camera},
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
    )
    return go.Figure([points, ring.update(hoverinfo="skip")], layout)


def _ranks(result: Result, rows: NDArray[Any]) -> NDArray[np.float64]:
    members = result.members[rows]
    is_removed = members == len(result.candidates)
    return np.where(is_removed, _none_tick(result), members + 1.0)


def _tick_step(result: Result) -> int:
    rough = max(1, ceil(len(result.candidates) / 5))
    power = 10 ** (len(str(rough)) - 1)
    return int(next(step * power for step in (1, 2, 5, 10) if step * power >= rough))


def _none_tick(result: Result) -> int:
    return len(result.candidates) + _tick_step(result)


def _rank_axis(result: Result, place: int) -> dict[str, Any]:
    step, last = _tick_step(result), len(result.candidates)
    ticks = {rank: str(rank) for rank in range(step, last + 1, step)}
    if result.reduced_from:
        last = _none_tick(result)
        ticks[last] = "None"
    return style.axis(
        f"F{place + 1} rank",
        range=[1 - 0.05 * last, 1.05 * last],
        tickvals=list(ticks),
        ticktext=list(ticks.values()),
        showspikes=False,
        showbackground=True,
        backgroundcolor="#f4f6f9",
        gridcolor="#c3ccd6",
    )


def _score_colours(result: Result, rows: NDArray[np.int32]) -> dict[str, Any]:
    # One scale for a result, so that a colour means the same in each plot and at each cutoff.
    high = result.best_score
    low = min(float(result.scores[-1]) if len(result.scores) else high, high - 0.01)
    bar = {"title": {"text": _score_title(result), "side": "right"}, "outlinewidth": 0}
    return {
        "color": result.scores[rows],
        "colorscale": style.SCORE_COLOURS,
        "cmin": low,
        "cmax": high,
        "colorbar": {**bar, "thickness": 9, "len": 0.65, "xpad": 2},
    }


def _labels(result: Result, rows: NDArray[np.int32]) -> NDArray[Any]:
    names = np.array([f"{style.as_text(name)}<br>" for name in result.candidates] + [""], object)
    scores = [f"{result.study.metric.column} {score:.4f}" for score in result.scores[rows].tolist()]
    return np.asarray(names[result.members[rows]].sum(axis=1) + np.array(scores, object))


def _line(x: NDArray[Any], y: NDArray[Any], hover: str, **settings: Any) -> go.Scatter:
    mode = "lines+markers" if len(x) <= _MOST_MARKED_POINTS else "lines"
    look = {"mode": mode, "line_color": style.LINE, "marker_size": 4}
    return go.Scatter(x=x, y=y, hovertemplate=hover, **look, **settings)


def _with_ring(line: go.Scatter, layout: dict[str, Any]) -> go.Figure:
    marker = {"size": 12, "line": {"width": 2.5}, **_RING}
    ring = go.Scatter(x=[], y=[], mode="markers", marker=marker, hoverinfo="skip")
    return go.Figure([line, ring], layout)


def _score_title(result: Result) -> str:
    return f"Screening {result.study.metric.column}"


def _title(result: Result, title: str) -> str:
    return title + " (partial screen)" * result.partial
