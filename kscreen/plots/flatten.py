"""Figures for print. WebGL can only be saved as pixels, so a 3D plot is redrawn in 2D."""

from itertools import product
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from kscreen.plots import style

PRINT_WIDTH, PRINT_HEIGHT = 700, 520  # CSS pixels: 7.3 x 5.4 inches
_TICK_GAP, _TITLE_GAP = 0.07, 0.2

Points = NDArray[np.float64]


def for_print(figure: go.Figure) -> go.Figure:
    """Return a copy that saves as true vectors; a 3D scatter is seen from its current camera."""
    is_3d = figure.data[0].type == "scatter3d"
    traces = [trace for trace in figure.data if trace.name != style.RING]
    flat = _flattened(figure) if is_3d else go.Figure(traces, figure.layout)
    return flat.update_layout(
        width=PRINT_WIDTH, height=PRINT_HEIGHT, font_size=14, title_font_size=16, margin_t=50
    )


class Camera:
    """plotly's view of a scene whose box is the cube from -0.5 to 0.5."""

    def __init__(self, camera: Any) -> None:
        self.eye = _vector(camera.eye, (1.25, 1.25, 1.25))
        forward = _unit(_vector(camera.center, (0, 0, 0)) - self.eye)
        right = np.cross(forward, _vector(camera.up, (0, 0, 1)))
        right = _unit(right) if right.any() else np.array([1.0, 0, 0])
        self._axes = np.array([right, np.cross(right, forward), forward])

    def project(self, points: Points) -> Points:
        """Return across, up and depth for each point. Points behind the eye are NaN."""
        seen = (points - self.eye) @ self._axes.T
        depth = np.where(seen[..., 2:] > 1e-6, seen[..., 2:], np.nan)
        return np.concatenate([seen[..., :2] / depth, depth], axis=-1)


def _vector(given: Any, default: tuple[float, float, float]) -> Points:
    pairs = zip("xyz", default, strict=True)
    return np.array([usual if given[axis] is None else given[axis] for axis, usual in pairs], float)


def _unit(vector: Points) -> Points:
    return np.asarray(vector / np.linalg.norm(vector))


def _in_cube(values: Any, axis: Any) -> Points:
    low, high = axis.range
    return np.asarray((np.asarray(values, float) - low) / (high - low) - 0.5)


def _flattened(figure: go.Figure) -> go.Figure:
    scene = figure.layout.scene
    camera, axes = Camera(scene.camera), [scene.xaxis, scene.yaxis, scene.zaxis]
    points = [_points(source, camera, axes) for source in figure.data if source.name != style.RING]
    labels = [trace for along in range(3) for trace in _axis_labels(camera, axes[along], along)]
    layout = style.layout(
        figure.layout.title.text,
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x"},
        margin={"l": 10, "r": 10, "b": 10},
    )
    flat = go.Figure(
        [_walls(camera, axes), *points, *labels], layout | {"showlegend": len(points) > 1}
    )
    return flat.update_traces(showlegend=False, selector=lambda trace: trace.mode != "markers")


def _points(source: Any, camera: Camera, axes: list[Any]) -> go.Scatter:
    in_cube = [_in_cube(source[name], axis) for name, axis in zip("xyz", axes, strict=True)]
    seen = camera.project(np.column_stack(in_cube))
    far_first = np.argsort(-seen[:, 2], kind="stable")
    marker = source.marker.to_plotly_json() | {"line": {"width": 0.3, "color": style.INK}}
    if np.ndim(source.marker.color):
        marker["color"] = np.asarray(source.marker.color)[far_first]
    marker["size"] = 1.8 * source.marker.size
    return go.Scatter(
        x=seen[far_first, 0], y=seen[far_first, 1], mode="markers", marker=marker, name=source.name
    )


def _walls(camera: Camera, axes: list[Any]) -> go.Scatter:
    """Draw the grid on the three faces of the cube that are farthest from the eye."""
    far = -np.copysign(0.5, camera.eye)
    ends = []
    for wall, across in product(range(3), repeat=2):
        if wall != across:
            for tick in (-0.5, *_in_cube(axes[across].tickvals, axes[across]), 0.5):
                line = np.full((3, 3), [[-0.5], [0.5], [np.nan]])
                line[:2, wall], line[:2, across] = far[wall], tick
                ends.append(line)
    x, y, _ = camera.project(np.concatenate(ends)).T
    return go.Scatter(x=x, y=y, mode="lines", line={"color": "#c3ccd6", "width": 1})


def _axis_labels(camera: Camera, axis: Any, along: int) -> list[go.Scatter]:
    """Write ticks and title outside the lowest edge along an axis; for z, the leftmost."""
    middles = np.array([np.insert(sides, along, 0) for sides in product((-0.5, 0.5), repeat=2)])
    is_far = middles == -np.copysign(0.5, camera.eye)
    outline = middles[is_far.sum(axis=1) == 1]
    edge = outline[np.argmin(camera.project(outline)[:, 0 if along == 2 else 1])]
    ticks = np.tile(edge * (1 + 2 * _TICK_GAP), (len(axis.tickvals), 1))
    ticks[:, along] = _in_cube(axis.tickvals, axis)
    title = edge[None, :] * (1 + 2 * _TITLE_GAP)
    named = _text(camera, title, [axis.title.text])
    if along == 2:  # A long name would run into the ticks.
        named.textposition = "middle left"
    return [_text(camera, ticks, axis.ticktext), named]


def _text(camera: Camera, places: Points, texts: Any) -> go.Scatter:
    x, y, _ = camera.project(places).T
    return go.Scatter(x=x, y=y, mode="text", text=texts, cliponaxis=False)
