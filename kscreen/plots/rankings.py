"""A feature's values, rankings of features, and their agreement and power."""

from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from kscreen.data.dataset import Dataset
from kscreen.data.labels import CLASS
from kscreen.data.symbols import with_symbols
from kscreen.errors import SettingsError
from kscreen.outcomes.intervals import LEVEL
from kscreen.plots import style

_BEST_POINTS, _OTHER_POINTS = 1500, 2500
_MOST_LABELLED_METHODS = 9


def volcano(ranking: pd.DataFrame, title: str = "Volcano plot") -> go.Figure:
    """Draw the p-value against the fold change, from a table of `kscreen.rank`."""
    if ranking["p_value"].isna().all():
        raise SettingsError("A volcano plot needs p-values. Rank by a test, such as 'limma'.")
    p_values, changes = ranking["p_value"].to_numpy(), ranking["log2_fold_change"].to_numpy()
    rows = np.arange(len(ranking))
    if len(rows) > _BEST_POINTS + _OTHER_POINTS:
        outer = [
            np.argsort(key)[:count]
            for key, count in ((p_values, _BEST_POINTS), (-np.abs(changes), 500))
        ]
        rows = np.unique(np.concatenate([*outer, rows[:: len(rows) // _OTHER_POINTS + 1]]))
        drawn = f"{len(rows):,} of {len(ranking):,} features"
        title += f"<br><sub>{drawn}: the extremes, and a sample of the rest</sub>"
    is_significant = ranking["q_value"].to_numpy()[rows] <= LEVEL
    symbols = ranking.get("symbol", pd.Series(dtype="str"))
    least = p_values[p_values > 0].min(initial=1)
    points = go.Scatter(
        x=changes[rows],
        y=-np.log10(p_values[rows].clip(least)),
        mode="markers",
        marker={
            "size": 5,
            "opacity": 0.7,
            "color": is_significant.astype(np.int8),
            "colorscale": [[0, style.FAINT], [1, style.LINE]],
            "cmin": 0,
            "cmax": 1,
        },
        text=[style.as_text(name) for name in with_symbols(ranking.index[rows], symbols)],
        customdata=rows.astype(np.int32),
        hovertemplate="%{text}<br>log2 fold change %{x:.2f}<extra></extra>",
    )
    upward = style.axis(f"-log10 p (blue: q ≤ {LEVEL})")
    return go.Figure(
        [points], style.layout(title, xaxis=style.axis("log2 fold change"), yaxis=upward)
    )


def agreement_map(shares: pd.DataFrame, title: str = "Agreement between rankers") -> go.Figure:
    """Draw a comparison's `overlap` or `agreement`."""
    cells = go.Heatmap(
        z=shares.to_numpy(),
        zmin=min(0, float(shares.to_numpy().min())),
        zmax=1,
        colorscale=style.PALE_COLOURS,
        textfont={"color": style.INK},
        xgap=1,
        ygap=1,
        texttemplate="%{z:.2f}" if len(shares) <= _MOST_LABELLED_METHODS else "",
        hovertemplate="%{y} and %{x}: %{z:.2f}<extra></extra>",
        colorbar={"thickness": 10},
    )
    every = style.listed_axis(list(map(style.as_text, shares.index)))
    return go.Figure(
        [cells], style.layout(title, xaxis=every, yaxis=every | {"autorange": "reversed"})
    )


def power_curves(power: pd.DataFrame) -> go.Figure:
    """Draw the chance of finding a marker against the sample size, from `kscreen.power`."""
    gaps = list(power["gap"].unique())
    colours = sample_colorscale("Viridis", np.linspace(0.9, 0, len(gaps)))
    lines = [
        go.Scatter(
            x=rows["n_each"],
            y=rows["power"],
            xaxis="x" if shape == "a" else "x2",
            name=f"{gap:g}",
            legendgroup=f"{gap:g}",
            showlegend=shape == "a",
            mode="lines+markers",
            line_color=colours[gaps.index(gap)],
            hovertemplate="%{x} a class: %{y:.1%}",
        )
        for (shape, gap), rows in power.sort_values("n_each").groupby(["shape", "gap"])
    ]
    sizes = {"type": "log", "tickvals": sorted(power["n_each"].unique())}
    layout = style.layout(
        "Chance that a weak marker beats the noise floor",
        xaxis=style.axis("Samples a class; shape a (longer tail)", domain=[0, 0.48], **sizes),
        xaxis2=style.axis(
            "Samples a class; shape b (shift)", domain=[0.52, 1], anchor="y", **sizes
        ),
        yaxis=style.axis("Chance", tickformat=".0%", range=[-0.03, 1.03]),
        showlegend=True,
        legend={"title": {"text": "Gap"}, "traceorder": "reversed"},
    )
    return go.Figure(lines, layout)


def histogram(data: Dataset, feature: str) -> go.Figure:
    """Draw a feature's distribution in each class, on shared bins."""
    values = data.values[feature].dropna()
    groups = {name: values[data.samples[CLASS] == name] for name in data.classes}
    edges = np.histogram_bin_edges(values, bins=int(np.clip(2 * len(values) ** 0.5, 8, 40)))
    bars = [
        go.Bar(
            x=(edges[:-1] + edges[1:]) / 2,
            y=np.histogram(own, edges)[0],
            name=style.as_text(name),
            marker_color=colour,
        )
        for (name, own), colour in zip(
            (groups or {"All": values}).items(), cycle(style.CLASS_COLOURS)
        )
    ]
    layout = style.layout(
        f"{style.as_text(data.labels_of([feature])[0])} by class",
        xaxis=style.axis("Value", showgrid=False),
        yaxis=style.axis("Samples"),
        barmode="group",
        bargap=0.15,
        showlegend=True,
    )
    return go.Figure(bars, layout)
