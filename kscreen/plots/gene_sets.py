"""Plots of enriched gene sets."""

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from kscreen.common.words import shortened
from kscreen.plots import style

if TYPE_CHECKING:
    from kscreen.explore.enrichment import Enrichment
    from kscreen.explore.gsea import Gsea


def enrichment_bars(found: "Enrichment", count: int = 12) -> go.Figure:
    """Draw the best sets of `kscreen.enrich` or `kscreen.gsea`. Those over q = 0.05 are grey."""
    best = found.table.head(count)
    lengths, unit = -np.log10(best["p_value"].clip(1e-300)), "-log10 p"
    if "normalized" in best:
        lengths, unit = best["normalized"], "Normalised enrichment score"
    names = [style.as_text(shortened(str(name), 48)) for name in best.index]
    colours = np.where(best["q_value"] <= 0.05, style.LINE, style.FAINT)
    return style.bars("The best gene sets (blue: q ≤ 0.05)", names, lengths, unit, colours)


def running_sum(found: "Gsea", name: str) -> go.Figure:
    """Draw one set's running sum down the ranking, over a tick for each of its genes."""
    walk = found.running_sum(name)
    members = np.flatnonzero(walk["is_member"])
    corners = np.unique([0, *(members - 1).clip(0), *members, len(walk) - 1])
    line = go.Scatter(
        x=corners + 1,
        y=walk["sum"].iloc[corners],
        mode="lines",
        line_color=style.LINE,
        hoverinfo="skip",
    )
    ticks = go.Scatter(
        x=members + 1,
        y=np.zeros(len(members)),
        mode="markers",
        marker={"symbol": "line-ns-open", "size": 16, "color": style.INK, "line": {"width": 0.7}},
        text=list(map(style.as_text, walk.index[members])),
        hovertemplate="%{text}<extra></extra>",
    )
    positive, negative = (style.as_text(shortened(each, 18)) for each in found.classes[::-1])
    layout = style.layout(
        style.as_text(shortened(name, 70)),
        xaxis=style.axis(f"Genes, from higher in {positive} to higher in {negative}"),
        yaxis=style.axis("Running sum"),
    )
    return go.Figure([line, ticks], layout)
