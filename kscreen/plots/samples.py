"""Plots of samples without their panel: projections and clusters."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kscreen.data.grouping import require_columns
from kscreen.data.labels import CLASS, label_text
from kscreen.errors import SettingsError
from kscreen.plots import style
from kscreen.plots.style import short_text

if TYPE_CHECKING:  # They load scikit-learn.
    from kscreen.explore.clusters import Clusters
    from kscreen.explore.projection import Projection

MOST_LEVELS, _MOST_NAMED, _MOST_CONSENSUS_ROWS = 14, 8, 500
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross")


def levels_of(cells: pd.Series, first: Sequence[str] = ()) -> pd.Series | None:
    """Return a column as a few categories, in the order of their colours; or None for a scale."""
    if pd.api.types.is_numeric_dtype(cells) and cells.nunique() > 6:
        return None
    texts = cells.map(label_text).astype("str")
    counts = (
        texts[texts != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    )
    leading = [name for name in first if name in counts and cells.name == CLASS]
    names = list(dict.fromkeys([*leading, *counts.index]))[:MOST_LEVELS]
    texts = texts.where(texts.isin(names) | (texts == ""), "(other)").replace("", "(missing)")
    rest = [
        name for name in ("(other)", "(missing)") if name not in names and (texts == name).any()
    ]
    return texts.astype(pd.CategoricalDtype(names + rest))


def colours_of(levels: pd.Series, n_taken: int = 0) -> list[str]:
    greys = {"(other)": style.INK, "(missing)": "#cbd2d9"}
    pairs = zip(
        levels.cat.categories, islice(cycle(style.MANY_COLOURS), n_taken, None), strict=False
    )
    return [greys.get(name, colour) for name, colour in pairs]


def column_of(samples: pd.DataFrame, name: str) -> pd.Series:
    require_columns(samples, [name])
    return samples[name]


def _points(
    coordinates: pd.DataFrame, cells: pd.Series | None, first: Sequence[str]
) -> list[go.Scatter]:
    def trace(is_own: Any, marker: dict[str, Any], name: str = "") -> go.Scatter:
        own = coordinates[is_own]
        return go.Scatter(
            x=own.iloc[:, 0],
            y=own.iloc[:, 1],
            mode="markers",
            name=name,
            showlegend=bool(name),
            marker={"size": 8 if len(coordinates) < 500 else 4, "opacity": 0.85, **marker},
            text=list(map(style.as_text, own.index)),
            hovertemplate="%{text}",
        )

    if cells is None:
        return [trace(np.ones(len(coordinates), bool), {"color": style.LINE})]
    if (levels := levels_of(cells, first)) is None:
        bar = {"thickness": 10, "len": 0.7, "title": {"text": short_text(cells.name)}}
        scale = {"color": cells.dropna(), "colorscale": "Viridis", "colorbar": bar}
        return [trace(cells.notna(), scale), trace(cells.isna(), {"color": "#cbd2d9"})]
    return [
        trace(levels == name, {"color": colour, "symbol": symbol}, short_text(name))
        for name, colour, symbol in zip(
            levels.cat.categories, colours_of(levels), cycle(_SYMBOLS), strict=False
        )
    ]


def _plane(
    title: str, coordinates: pd.DataFrame, cells: pd.Series | None, first: Sequence[str] = ()
) -> go.Figure:
    across, upward = map(style.axis, coordinates.columns)
    legend = {"title": {"text": "" if cells is None else short_text(cells.name)}}
    layout = style.layout(title, xaxis=across, yaxis=upward, showlegend=True, legend=legend)
    return go.Figure(_points(coordinates, cells, first), layout)


def sample_map(
    projection: "Projection", colour: str | None = None, classes: Sequence[str] = ()
) -> go.Figure:
    """Draw a projection, coloured by a sample column or else the class. Outliers have a ring.

    `classes`, the negative and the positive, get the colours that they have in a panel's plots.
    """
    samples, coordinates = projection.samples, projection.coordinates
    cells = samples.get(CLASS) if colour is None else column_of(samples, colour)
    title = "The samples" + (": this view used the class labels" if projection.uses_labels else "")
    far = coordinates.loc[projection.outliers.index]
    rings = go.Scatter(
        x=far.iloc[:, 0],
        y=far.iloc[:, 1],
        mode="markers+text",
        name="Outlying",
        showlegend=False,
        text=list(map(short_text, far.index[:_MOST_NAMED])),
        textposition="top center",
        marker={"symbol": "circle-open", "size": 16, "color": style.INK},
        hoverinfo="skip",
        cliponaxis=False,
    )
    return _plane(title, coordinates, cells, classes).add_trace(rings)


def cluster_map(clusters: "Clusters") -> go.Figure:
    """Draw the clusters on the first two principal components."""
    cells = clusters.table["cluster"].astype("str").rename("Cluster")
    return _plane("The clusters", clusters.coordinates, cells)


def stability_curve(clusters: "Clusters") -> go.Figure:
    """Draw how unstable each number of clusters is, beside data without any."""
    table = clusters.stability
    lines = [
        go.Scatter(x=table.index, y=table[column], name=name, mode="lines+markers", line=line)
        for column, name, line in (
            ("ambiguous", "These data", {"color": style.LINE}),
            ("without_clusters", "Without clusters", {"color": style.FAINT, "dash": "dot"}),
        )
    ]
    layout = style.layout(
        "Instability: lower is better",
        xaxis=style.axis("Number of clusters", dtick=1),
        yaxis=style.axis("Pairs of samples in doubt", tickformat=".0%", rangemode="tozero"),
        showlegend=True,
        legend=style.TOP_LEGEND,
    )
    return go.Figure(lines, layout)


def consensus_map(clusters: "Clusters") -> go.Figure:
    """Draw how often each two samples fall together, ordered by cluster."""
    if clusters.consensus is None:
        raise SettingsError("Only consensus clustering has a consensus to draw.")
    order = clusters.table.sort_values(["cluster", "membership"], ascending=[True, False]).index
    shown = order[:: len(order) // _MOST_CONSENSUS_ROWS + 1]
    cells = go.Heatmap(
        z=clusters.consensus.loc[shown, shown].to_numpy(np.float32),
        zmin=0,
        zmax=1,
        colorscale=[[0, "white"], [1, style.LINE]],
        colorbar={"thickness": 10, "tickformat": ".0%"},
        hovertemplate="%{z:.0%}<extra></extra>",
    )
    bare = {"showticklabels": False, "ticks": "", "showgrid": False}
    part = f" ({len(shown):,} drawn)" if len(shown) < len(order) else ""
    axes = {
        "xaxis": style.axis(f"Samples{part}", **bare),
        "yaxis": style.axis("", autorange="reversed", **bare),
    }
    return go.Figure([cells], style.layout("How often two samples fall together", **axes))
