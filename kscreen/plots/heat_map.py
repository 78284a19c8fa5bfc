"""A clustered heat map with its dendrograms, and bars for sample columns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kscreen.common.checks import as_names
from kscreen.data.labels import CLASS
from kscreen.plots import style
from kscreen.plots.samples import colours_of, column_of, levels_of
from kscreen.plots.style import short_text

if TYPE_CHECKING:
    from kscreen.explore.heat_map import HeatMap

_MOST_LABELLED, _BAR, _TREE, _LIMIT = 60, 0.03, 0.12, 3
_HIDDEN = {"visible": False, "fixedrange": True}


def clustered_map(found: "HeatMap", bars: Any = None, classes: Sequence[str] = ()) -> go.Figure:
    """Draw the result of `kscreen.heat_map`, under bars for some sample columns or the class.

    `classes` is as in `sample_map`.
    """
    values, samples = found.values, found.samples
    names = (
        samples.columns.intersection([CLASS]).tolist() if bars is None else as_names("bars", bars)
    )
    top = 1 - _TREE - _BAR * len(names) - 0.01
    cells = go.Heatmap(
        z=values.to_numpy(np.float32),
        zmin=-_LIMIT,
        zmax=_LIMIT,
        colorscale="RdBu_r",
        colorbar={
            "thickness": 10,
            "len": 0.3,
            "x": 0,
            "y": 0,
            "yanchor": "bottom",
            "xanchor": "right",
            "title": {"text": "SD"},
        },
        hovertemplate="%{y}: %{z:.2f}<extra></extra>",
    )
    heights, places = _branches(found.feature_tree)
    upward, across = _branches(found.sample_tree)
    trees = [_tree(heights, places, xaxis="x2"), _tree(across, upward, yaxis="y2")]
    labels = list(map(short_text, found.labels))
    rows = style.listed_axis(
        labels, tickfont={"size": 9}, showticklabels=len(labels) <= _MOST_LABELLED
    )
    columns = style.listed_axis(
        list(map(short_text, values.columns)),
        tickfont={"size": 9},
        showticklabels=values.shape[1] <= _MOST_LABELLED,
    )
    beside = {"side": "right", "anchor": "x"}
    layout = style.layout(
        "Standardised values",
        xaxis=columns | {"domain": [_TREE, 1], "range": [-0.5, values.shape[1] - 0.5]},
        yaxis=rows | beside | {"domain": [0, top], "range": [len(values) - 0.5, -0.5]},
        xaxis2=_HIDDEN | {"domain": [0, _TREE], "range": [1.02 * np.nanmax([*heights, 1e-9]), 0]},
        yaxis2=_HIDDEN
        | {"domain": [1 - _TREE, 1], "range": [0, 1.02 * np.nanmax([*upward, 1e-9])]},
        yaxis3=style.listed_axis(list(map(short_text, names)), **beside)
        | {"domain": [top + 0.009, 1 - _TREE], "range": [len(names) - 0.5, -0.5]},
        showlegend=True,
        legend={"orientation": "h", "x": _TREE, "y": 0, "yref": "container", "yanchor": "bottom"},
    )
    strips = [
        trace
        for at, name in enumerate(names)
        for trace in _bar(column_of(samples, name), at, classes)
    ]
    return go.Figure([cells, *trees, *strips], layout)


def _tree(x: Any, y: Any, **axes: str) -> go.Scatter:
    line = {"color": style.INK, "width": 0.8}
    return go.Scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False, **axes)


def _branches(tree: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the heights and places of a dendrogram's corners. scipy's own recurses too deep."""
    from scipy.cluster.hierarchy import leaves_list

    places = np.argsort(leaves_list(tree)).astype(float).tolist() if len(tree) else []
    heights, corners = [0.0] * len(places), []
    for one, other, height, _ in tree.tolist():
        (low, left), (high, right) = ((heights[int(at)], places[int(at)]) for at in (one, other))
        corners += [(low, left), (height, left), (height, right), (high, right), (np.nan, np.nan)]
        heights.append(height)
        places.append((left + right) / 2)
    points = np.array(corners).reshape(-1, 2)
    return points[:, 0], points[:, 1]


def _bar(cells: pd.Series, row: int, classes: Sequence[str]) -> list[Any]:
    texts = [f"{style.as_text(sample)}: {style.as_text(cell)}" for sample, cell in cells.items()]
    look = {
        "y": [row],
        "yaxis": "y3",
        "ygap": 1,
        "showscale": False,
        "text": [texts],
        "hovertemplate": "%{text}<extra></extra>",
    }
    if (levels := levels_of(cells, classes)) is None:
        return [go.Heatmap(z=[cells.to_numpy(float)], colorscale="Viridis", **look)]
    colours = colours_of(levels, 7 * row)  # other colours than the bar above
    steps = [
        [(at + end) / len(colours), colour] for at, colour in enumerate(colours) for end in (0, 1)
    ]
    keys = [
        go.Scatter(
            x=[None],
            y=[None],
            mode="markers",
            marker={"color": colour, "symbol": "square", "size": 10},
            name=f"{short_text(cells.name)}: {short_text(name)}",
        )
        for name, colour in zip(levels.cat.categories, colours, strict=True)
    ]
    return [
        go.Heatmap(
            z=[levels.cat.codes.to_numpy()],
            zmin=-0.5,
            zmax=len(colours) - 0.5,
            colorscale=steps,
            **look,
        ),
        *keys,
    ]
