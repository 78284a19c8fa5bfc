"""Plots of the network forest."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kscreen.io.edges import MIRNA
from kscreen.plots import style
from kscreen.plots.style import short_text

if TYPE_CHECKING:  # It loads scikit-learn.
    from kscreen.comparing.findings import ForestFindings

_KINDS = {
    "neighbours": (1, 1, "solid", style.INK),
    "two steps apart": (2, 2, "dash", style.LINE),
    "further apart": (3, np.inf, "dot", style.FAINT),
}


def walk_curve(forest: "ForestFindings") -> go.Figure:
    """Draw the share of trees with a training error, which chooses the length of the walks."""
    curve, chosen = forest.curve, forest.model.walk_length_
    line = go.Scatter(
        x=curve.index,
        y=curve.to_numpy(),
        mode="lines+markers",
        line_color=style.LINE,
        marker={
            "size": np.where(curve.index == chosen, 13, 6),
            "color": np.where(curve.index == chosen, style.PICKED, style.LINE),
        },
        hovertemplate="%{y:.1%}<extra></extra>",
    )
    layout = style.layout(
        f"Trees that still make errors: length {chosen} is used",
        xaxis=style.axis("Length of the walk", dtick=1),
        yaxis=style.axis("Trees with a training error", tickformat=".0%", range=[-0.03, 1.05]),
    )
    return go.Figure([line], layout)


def importance_bars(forest: "ForestFindings", count: int = 15) -> go.Figure:
    """Draw the features that the trees gained most from."""
    best = forest.importances.head(count)
    names = [short_text(name) for name in forest.named(best.index)]
    return style.bars("The most important features", names, best["importance"], "Share of the gain")


def interaction_network(forest: "ForestFindings", count: int = 30) -> go.Figure:
    """Draw the genes that the trees split on one below the other, for the heaviest pairs."""
    pairs = forest.interactions.query("first_gene != second_gene")
    pairs = pairs.drop_duplicates(["first_gene", "second_gene"]).head(count)
    codes, genes = pd.factorize(pd.concat([pairs["first_gene"], pairs["second_gene"]]))
    ends = codes.reshape(2, -1)
    places = _places(ends, len(genes))
    edges = []
    for name, (least, most, dash, colour) in _KINDS.items():
        own = places[ends[:, pairs["distance"].fillna(np.inf).between(least, most).to_numpy()]]
        x, y = np.stack([*own, np.full(own.shape[1:], np.nan)], axis=1).reshape(-1, 2).T
        line = {"dash": dash, "color": colour, "width": 1.5}
        edges.append(go.Scatter(x=x, y=y, mode="lines", name=name, line=line, hoverinfo="skip"))
    weights = forest.importances.groupby("gene")["importance"].sum()[genes].to_numpy()
    is_mirna = np.asarray(pd.Index(genes, dtype="str").str.contains(MIRNA))
    nodes = go.Scatter(
        x=places[:, 0],
        y=places[:, 1],
        mode="markers+text",
        text=list(map(short_text, genes)),
        textposition="top center",
        marker={
            "size": 7 + 15 * np.sqrt(weights / weights.max(initial=1e-12)),
            "color": np.where(is_mirna, style.CLASS_COLOURS[2], style.CLASS_COLOURS[1]),
            "symbol": np.where(is_mirna, "diamond", "circle"),
            "opacity": 1,
        },
        customdata=weights,
        hovertemplate="%{text}: importance %{customdata:.3f}<extra></extra>",
        showlegend=False,
        cliponaxis=False,
    )
    layout = style.layout(
        f"The {len(pairs)} heaviest interactions in the trees, and their link in the network",
        xaxis={"visible": False},
        yaxis={"visible": False},
        showlegend=True,
        legend={"orientation": "h", "y": 0},
    )
    return go.Figure([*edges, nodes], layout)


def _places(ends: np.ndarray, count: int) -> np.ndarray:
    """Keep nodes as far apart as the steps between them."""
    from scipy.sparse.csgraph import shortest_path
    from sklearn.manifold import smacof

    if count < 3:
        return np.eye(2)[:count]
    links = np.zeros((count, count))
    links[ends[0], ends[1]] = 1
    steps = shortest_path(links, directed=False).clip(max=4) ** 0.6  # evens the spacing
    return np.asarray(smacof(steps, n_init=4, random_state=0)[0])
