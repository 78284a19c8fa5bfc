"""Plots of a comparison of methods."""

import numpy as np
import plotly.graph_objects as go

from kscreen.comparing.comparison import MEASURES, Comparison, measure_named
from kscreen.data.symbols import with_symbols
from kscreen.plots import style
from kscreen.plots.style import short_text

_FEATURES_DRAWN = 20
_GUESSING = {"line": {"color": style.PICKED, "dash": "dash", "width": 1.5}, "layer": "above"}


def method_boxes(comparison: Comparison, measure: str = "bAcc") -> go.Figure:
    """Draw each method's scores in the folds, and any CV1 beside them."""
    column, methods = measure_named(measure), comparison.methods
    scores, biased = comparison.by_fold[column], comparison.cv1[column]
    boxes = go.Box(
        x=comparison.table.index.get_indexer(scores.index.get_level_values("Method")),
        y=scores.to_numpy(),
        name="CV2: each fold",
        line={"color": style.LINE, "width": 1.5},
        marker={"size": 4},
        hoverinfo="y",
    )
    first = go.Scatter(
        x=comparison.table.index.get_indexer(biased.index),
        y=biased.to_numpy(),
        name="CV1: biased",
        mode="markers",
        marker={"symbol": "diamond", "size": 10, "color": style.PICKED},
        hovertemplate="CV1 %{y:.3f}<extra></extra>",
    )
    level = {"Acc": None, "MCC": 0}.get(column, 0.5)
    layout = style.layout(
        f"{MEASURES[column].heading} in each fold",
        xaxis=style.listed_axis(list(map(short_text, methods))),
        yaxis=style.axis(column + (" (red dashes: guessing)" if level is not None else "")),
        shapes=[] if level is None else [style.level_line(level) | _GUESSING],
        showlegend=not biased.empty,
        legend=style.TOP_LEGEND,
    )
    return go.Figure([boxes, first], layout)


def chosen_features(comparison: Comparison) -> go.Figure:
    """Draw how often each method used the features that were used most."""
    shares = comparison.features.head(_FEATURES_DRAWN)
    names = [short_text(name) for name in with_symbols(shares.index, comparison.symbols)]
    cells = go.Heatmap(
        z=shares.to_numpy(),
        x=np.arange(shares.shape[1]),
        y=np.arange(len(shares)),
        zmin=0,
        zmax=1,
        colorscale=[[0, "white"], [1, style.LINE]],
        xgap=1,
        ygap=1,
        hovertemplate="%{y}<br>%{x}: %{z:.0%} of the folds<extra></extra>",
        colorbar={"thickness": 10, "tickformat": ".0%"},
    )
    layout = style.layout(
        "The features used most: share of the folds",
        xaxis=style.listed_axis(list(map(short_text, shares.columns))),
        yaxis=style.listed_axis(names, autorange="reversed"),
    )
    return go.Figure([cells], layout)
