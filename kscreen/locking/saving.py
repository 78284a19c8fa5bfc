"""A locked panel as JSON."""

import json
from dataclasses import asdict
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from kscreen.common.checks import as_switch
from kscreen.engine.classifiers import CLASSIFIERS, classifier_for
from kscreen.engine.classifiers.model import Model
from kscreen.engine.pairs.votes import PairVotes
from kscreen.errors import InputError, SamplesInFileError
from kscreen.io import versioned
from kscreen.io.packed import Packed
from kscreen.locking.panel import Panel
from kscreen.preprocess.filling import Filling
from kscreen.preprocess.logarithm import Logarithm
from kscreen.preprocess.normalization import Normalization
from kscreen.preprocess.prepared import Steps
from kscreen.preprocess.ratios import Ratios
from kscreen.preprocess.scaling import Scaling
from kscreen.screening.columns import Column
from kscreen.screening.fitted import Fitted

VERSION = 2
_LARGEST = 2**29


def panel_bytes(panel: Panel, with_samples: bool = False) -> bytes:
    fitted, kind = panel.fitted, panel.fitted.model.kind
    if kind is None:
        raise InputError(
            f"A panel of {panel.classifier} can predict, but cannot be saved without storing code. "
            f"Use one of kscreen's own classifiers: {', '.join(CLASSIFIERS)}."
        )
    if fitted.model.holds_samples and not as_switch("with_samples", with_samples):
        raise SamplesInFileError(panel.classifier)
    steps = fitted.steps
    content = versioned.heading("panel", VERSION) | {
        "members": panel.members,
        "positive": panel.positive,
        "negative": panel.negative,
        "classifier": panel.classifier,
        "summary": panel.summary(),
        "expectation": panel.expectation,
        "columns": list(map(asdict, panel.columns)),
        "normalization": steps.normalization and vars(steps.normalization),
        "logarithm": steps.logarithm and vars(steps.logarithm),
        "filling": vars(steps.filling),
        "column_fills": fitted.column_fills,
        "scaling": vars(fitted.scaling),
        "model_kind": kind,
        "model": vars(fitted.model),
        "threshold": fitted.threshold,
        "calibration": panel.calibration,
        "class_sizes": panel.class_sizes,
        "class_means": panel.class_means,
        "data_hash": panel.data_hash,
        "repeated": panel.repeated,
        "groups": panel.groups,
        "replaced": panel.replaced,
        "skips_normalizing": panel.skips_normalizing,
        "features": panel.features,
    }
    content = json.loads(json.dumps(content, default=lambda array: array.tolist()))
    return json.dumps(
        content | {"checksum": _checksum(content)}, indent=1, allow_nan=False
    ).encode()


def _checksum(content: dict[str, Any]) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def load_panel(path: str | PathLike[str], *, name: str | None = None) -> Panel:
    """Open a panel that `save` wrote. `name` is what to call the file in an error.

    Example:
        >>> ks.lock(ks.screen(ks.example("ALL1"), "T")).save("panel.json")
        >>> ks.load_panel("panel.json").positive
        'T'
    """
    packed = Packed.of_file(path := Path(path).expanduser(), name := name or path.name)
    if packed.head(2) == b"PK":
        raise InputError(f"{name} is not a panel. If it is a saved result, open it and lock one.")
    with versioned.reading("panel", name):
        content = json.loads(packed.head(_LARGEST))
        versioned.require_heading(content, "panel", VERSION, name)
        if content.pop("checksum") != _checksum(content):
            raise InputError(f"{name} is damaged, or was edited after it was locked.")
        panel = _panel(content)
        blank = (
            np.full((1, len(panel.features)), np.nan),
            np.arange(1),
            np.full((1, len(panel.columns)), np.nan),
        )
        ratios, places = panel.fitted.steps.normalization, range(len(panel.features))
        if isinstance(ratios, Ratios) and not np.isin(ratios.reference, places).all():
            raise ValueError("a reference is out of range")  # The kernel checks no bounds.
        if not np.isfinite(panel.fitted.score(*blank)).all():
            raise ValueError("its model gives no number")
    return panel


def _arrays(content: dict[str, Any]) -> dict[str, Any]:
    return {
        key: np.array(value, float) if isinstance(value, list) else value
        for key, value in content.items()
    }


def _normalization(fields: dict[str, Any]) -> Normalization | Ratios:
    if "reference" not in fields:
        return Normalization(**fields)
    return Ratios(**fields | {"reference": fields["reference"].astype(np.intp)})


def _model_of(kind: str) -> type[Model]:
    models: list[type[Model]] = [PairVotes, *(classifier_for(name).model for name in CLASSIFIERS)]
    return {model.kind: model for model in models}[kind]


def _filling(fills: dict[str, Any]) -> Filling:
    """Version 1 has no fill for high values: take one as far over the median as low is under."""
    return Filling(**{"for_high": 2 * fills["for_missing"] - fills["for_low"]} | fills)


def _panel(content: dict[str, Any]) -> Panel:
    features = tuple(content["features"])
    columns = tuple(Column(each["name"], tuple(each["levels"])) for each in content["columns"])
    places = {name: at for at, name in enumerate(features)} | {
        column.name: ~at for at, column in enumerate(columns)
    }
    members = np.array([places[name] for name in content["members"]], np.intp)
    steps = Steps(
        content["normalization"] and _normalization(_arrays(content["normalization"])),
        content["logarithm"] and Logarithm(**content["logarithm"]),
        members[members >= 0],
        _filling(_arrays(content["filling"])),
    )
    fitted = Fitted(
        members,
        steps,
        np.array(content["column_fills"], float),
        Scaling(**_arrays(content["scaling"])),
        _model_of(content["model_kind"])(**_arrays(content["model"])),
        content["threshold"],
    )
    return Panel(
        content["positive"],
        content["negative"],
        content["classifier"],
        features,
        columns,
        fitted,
        tuple(content["calibration"]),
        tuple(content["class_sizes"]),
        np.array(content["class_means"], float),
        content["expectation"],
        tuple(content["repeated"]),
        groups=content.get("groups"),
        replaced=tuple(map(tuple, content.get("replaced", ()))),
        skips_normalizing=content.get("skips_normalizing", False),
        data_hash=content.get("data_hash"),
    )
