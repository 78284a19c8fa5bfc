"""Plots of top scoring pairs."""

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from kscreen.errors import SettingsError
from kscreen.plots import style
from kscreen.plots.style import short_text

if TYPE_CHECKING:  # It loads scikit-learn.
    from kscreen.comparing.top_pairs import PairRules

_NEGATIVE, _POSITIVE = style.CLASS_COLOURS[:2]


def pair_scatter(rules: "PairRules", pair: int | tuple[str, str] = 0) -> go.Figure:
    """Draw the two features of a rule, given by its number or their names, and where they tie."""
    table = rules.model.rules_
    if not isinstance(pair, tuple) and pair not in table.index:
        raise SettingsError(f"There is no rule {pair!r}: there are {len(table)}, numbered from 0.")
    names = list(pair if isinstance(pair, tuple) else table.loc[pair, ["first", "second"]])
    values, actual = rules.values_of(names), rules.actual
    known = values.to_numpy()[np.isfinite(values.to_numpy())]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    title = "Each sample, and the line where the two are equal"
    if np.isneginf(values.to_numpy()).any():
        low, title = low - 0.05 * (high - low), f"{title}<br><sub>Undetected: at the low end</sub>"
    if np.isposinf(values.to_numpy()).any():
        high += 0.05 * (high - low)
    points = [
        go.Scatter(
            x=own[names[0]].clip(low, high),
            y=own[names[1]].clip(low, high),
            name=short_text(name),
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 7, "opacity": 0.8},
            text=list(map(style.as_text, own.index)),
            hovertemplate="%{text}<extra></extra>",
        )
        for name, colour, symbol in zip(
            rules.design.samples.outcome.names,
            (_NEGATIVE, _POSITIVE),
            ("circle", "diamond"),
            strict=True,
        )
        for own in [values[actual == name]]
    ]
    equal = go.Scatter(
        x=[low, high],
        y=[low, high],
        mode="lines",
        line=style.DOTTED,
        showlegend=False,
        hoverinfo="skip",
    )
    across, upward = (style.axis(short_text(name)) for name in rules.named(names))
    return go.Figure(
        [*points, equal], style.layout(title, xaxis=across, yaxis=upward, showlegend=True)
    )


def vote_map(rules: "PairRules") -> go.Figure:
    """Draw each rule's vote on each of the samples that chose it, under their actual class."""
    votes, (negative, positive) = rules.votes, rules.design.samples.outcome.names
    actual = np.where(rules.actual == positive, 1, -1)
    order = np.lexsort((votes.sum(axis=1), actual))
    rows = np.vstack([actual, np.full(len(actual), np.nan), votes.T])[:, order]
    colours = [_NEGATIVE, "#eef2f6", _POSITIVE]
    cells = go.Heatmap(
        z=rows,
        y=np.arange(len(rows)),
        text=np.tile(list(map(style.as_text, votes.index[order])), (len(rows), 1)),
        zmin=-1.5,
        zmax=1.5,
        colorscale=[[(at + end) / 3, colours[at]] for at in range(3) for end in (0, 1)],
        ygap=2,
        hovertemplate="%{text}<extra></extra>",
        hoverongaps=False,
        colorbar={
            "thickness": 10,
            "len": 0.5,
            "tickvals": [-1, 0, 1],
            "ticktext": [short_text(negative), "no vote", short_text(positive)],
        },
    )
    names = ["Actual class", "", *(f"Rule {at + 1}" for at in range(votes.shape[1]))]
    layout = style.layout(
        "Votes on the samples that chose the rules",
        xaxis=style.axis("Samples", showticklabels=False, ticks="", showgrid=False),
        yaxis=style.listed_axis(names, autorange="reversed"),
    )
    return go.Figure([cells], layout)
