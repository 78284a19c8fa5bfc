"""Plots of one feature."""

from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from kscreen.data.dataset import Dataset
from kscreen.data.labels import CLASS
from kscreen.plots import style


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
