"""What the plots of a result share."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from kscreen.plots import style
from kscreen.screening.result import Result

Position = dict[str, list[float]]


def score_title(result: Result) -> str:
    return f"Screening {result.metric.column}"


def titled(result: Result, title: str) -> str:
    return f"{title}<br><sup>{result.caveat}</sup>" if result.caveat else title


def hover_labels(result: Result, rows: NDArray[np.int32]) -> NDArray[Any]:
    members = result.members[rows]
    used, places = np.unique(members, return_inverse=True)
    features = result.origin.labels.iloc[used[used < len(result.candidates)]].tolist()
    names = np.array([f"{style.as_text(name)}<br>" for name in features] + [""], object)
    scores = [f"{result.metric.column} {score:.4f}" for score in result.scores[rows].tolist()]
    return np.asarray(names[places].sum(axis=1) + np.array(scores, object))


def ring(is_3d: bool = False) -> Any:
    """Return the empty trace that marks the picked panel."""
    marker = {"symbol": "circle-open", "color": style.PICKED, "size": 13, "line": {"width": 2.5}}
    trace = {
        "x": [],
        "y": [],
        "mode": "markers",
        "marker": marker,
        "hoverinfo": "skip",
        "name": style.RING,
    }
    return go.Scatter3d(z=[], **trace) if is_3d else go.Scatter(**trace)
