"""Plots with a point or a row for each panel: rank axes for triplets, otherwise a membership map.

The first trace holds the data, with each point's row in the table as `customdata`. The last
trace marks the picked panel.
"""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from kscreen.common.words import counted
from kscreen.plots import style
from kscreen.plots.results import Position, hover_labels, ring, score_title, titled
from kscreen.screening.result import Result

MOST_POINTS = 20_000
_MOST_MAP_PANELS = 300
_MOST_NAMED_MEMBERS = 16

Rows = NDArray[np.int32]


def best_panels(result: Result, count: int = 10, cutoff: float = -1.0) -> go.Figure:
    """Draw the best `count` panels, with all that tie with the last."""
    n_rows = min(result.n_best(count), result.n_at_or_above(cutoff))
    ties = f", and {n_rows - count:,} tied" if n_rows > count else ""
    return _draw(result, n_rows, cutoff, f"Best {counted(min(count, n_rows), 'panel')}{ties}")


def panels_above(result: Result, cutoff: float = -1.0) -> go.Figure:
    """Draw every panel at or above a cutoff."""
    reached = counted(result.n_passed_at(cutoff), "panel")
    title = f"{reached} with {result.metric.column} ≥ {max(cutoff, result.settings.cutoff):.4g}"
    return _draw(result, result.n_at_or_above(cutoff), cutoff, title)


def panel_position(figure: go.Figure, result: Result, row: int) -> Position:
    """Return where a row of the table is drawn, if it is."""
    points = figure.data[0]
    is_drawn = np.asarray(points.customdata) == row
    return {axis: np.asarray(points[axis])[is_drawn].tolist() for axis in "xyz" if axis in points}


def _draw(result: Result, n_rows: int, cutoff: float, title: str) -> go.Figure:
    is_3d = result.members.shape[1] == 3
    rows = np.arange(min(n_rows, MOST_POINTS if is_3d else _MOST_MAP_PANELS), dtype=np.int32)
    title = titled(result, title + (f" (best {len(rows):,} drawn)" if n_rows > len(rows) else ""))
    # The scale spans all that the cutoff admits, so a colour means the same in both plots.
    high = result.best_score
    low = float(result.scores[: result.n_at_or_above(cutoff)].min(initial=high - 0.01))
    bar = {"title": {"text": score_title(result), "side": "right"}, "outlinewidth": 0}
    colours = {"colorscale": style.SCORE_COLOURS, "cmin": low, "cmax": high}
    marker = {**colours, "colorbar": {**bar, "thickness": 9, "len": 0.7, "xpad": 4}}
    return (_rank_scatter if is_3d else _membership_map)(result, rows, marker, title)


def _points(result: Result, rows: Rows, marker: dict[str, Any]) -> dict[str, Any]:
    return {
        "mode": "markers",
        "marker": {**marker, "color": result.scores[rows]},
        "text": hover_labels(result, rows),
        "customdata": rows,
        "hovertemplate": "%{text}<extra></extra>",
    }


def _membership_map(result: Result, rows: Rows, marker: dict[str, Any], title: str) -> go.Figure:
    """Draw a column for each panel and a line for each of the commonest members."""
    members = result.members[rows]
    point_rows, places = np.nonzero(members < len(result.candidates))
    features, which, counts = np.unique(
        members[point_rows, places], return_inverse=True, return_counts=True
    )
    commonest = np.argsort(-counts, kind="stable")
    lines = np.minimum(np.argsort(commonest), _MOST_NAMED_MEMBERS)[which]
    names = [
        style.short_text(name)
        for name in result.origin.labels.iloc[features[commonest[:_MOST_NAMED_MEMBERS]]]
    ]
    if (n_others := len(features) - len(names)) > 0:
        names.append(f"<i>{counted(n_others, 'other')}</i>")
    size = float(np.clip(300 / max(len(rows), 1), 4, 9))
    look = _points(
        result, point_rows.astype(np.int32), {**marker, "size": size, "symbol": "square"}
    )
    points = go.Scatter(x=point_rows + 1.0, y=lines.astype(float), **look)
    across = style.axis("Place in the table", dtick=1 if len(rows) < 8 else None)
    down = style.axis("", tickvals=list(range(len(names))), ticktext=names, automargin=True)
    layout = style.layout(title, xaxis=across, yaxis={**down, "range": [len(names) - 0.3, -0.7]})
    return go.Figure([points, ring()], layout)


def _rank_scatter(result: Result, rows: Rows, marker: dict[str, Any], title: str) -> go.Figure:
    members, last = result.members[rows], len(result.candidates)
    x, y, z = np.where(members == last, last + _tick_step(last), members + 1.0).T
    size = float(np.interp(np.log10(max(len(rows), 1)), [1.5, 4], [5.5, 2]))
    points = go.Scatter3d(x=x, y=y, z=z, **_points(result, rows, {**marker, "size": size}))
    scene = {f"{axis}axis": _rank_axis(result, place) for place, axis in enumerate("xyz")}
    camera = {"eye": {"x": 1.84, "y": -1.38, "z": 0.8}, "center": {"x": 0, "y": 0, "z": -0.15}}
    layout = style.layout(
        title,
        scene={**scene, "aspectmode": "cube", "camera": camera},
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
    )
    return go.Figure([points, ring(is_3d=True)], layout)


def _tick_step(last: int) -> int:
    return max(1, int(style.round_step(last, 5)))


def _rank_axis(result: Result, place: int) -> dict[str, Any]:
    last, n_forced = len(result.candidates), len(result.settings.include)
    step = _tick_step(last)
    ticks = {n_forced + rank: str(rank) for rank in range(step, last - n_forced + 1, step)}
    if place < n_forced:
        ticks = {place + 1: style.short_text(result.origin.labels.iloc[place])}
    if result.reduced_from or len(result.settings.sizes) > 1:
        last += step
        ticks[last] = "None"
    axis = style.axis(
        title := f"F{place + 1} rank",
        range=[1 - 0.05 * last, 1.05 * last],
        tickvals=list(ticks),
        ticktext=list(ticks.values()),
        showspikes=False,
        showbackground=True,
        backgroundcolor="#f4f6f9",
        gridcolor="#c3ccd6",
    )
    return axis | {"title": {"text": title, "font": {"size": 11}}}
