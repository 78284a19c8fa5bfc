"""A locked panel as JSON."""

import json
from hashlib import sha256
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
from kscreen.io.versioned import Schema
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
_PANEL = Schema(
    *("positive", "negative", "classifier", "expectation", "calibration", "class_sizes"),
    *("class_means", "data_hash", "repeated", "groups", "replaced", "skips_normalizing"),
)
_COLUMN = Schema("name", "levels")
_STEPS = {
    Normalization: Schema("method", "is_logged", "target"),
    Ratios: Schema("method", "is_logged", "reference", "typical", "stand_ins"),
    Logarithm: Schema("offset", "floor", "n_negative"),
    Filling: Schema("for_missing", "for_low", "for_high", "limits"),
    Scaling: Schema("means", "deviations"),
}


def to_bytes(panel: Any, with_samples: bool) -> bytes:
    fitted: Fitted = panel.fitted
    if fitted.model.kind is None:
        raise InputError(
            f"A panel of {panel.classifier} can predict, but cannot be saved without storing code. "
            f"Use one of kscreen's own classifiers: {', '.join(CLASSIFIERS)}."
        )
    if fitted.model.holds_samples and not as_switch("with_samples", with_samples):
        raise SamplesInFileError(panel.classifier)
    content = versioned.heading("panel", VERSION) | {
        "members": panel.members,
        "summary": panel.summary(),
        **_PANEL.stored(panel),
        "columns": list(map(_COLUMN.stored, panel.columns)),
        "normalization": _stored(fitted.steps.normalization),
        "logarithm": _stored(fitted.steps.logarithm),
        "filling": _stored(fitted.steps.filling),
        "column_fills": fitted.column_fills,
        "scaling": _stored(fitted.scaling),
        "model_kind": fitted.model.kind,
        "model": vars(fitted.model),
        "threshold": fitted.threshold,
        "features": panel.features,
    }
    content = json.loads(json.dumps(content, default=lambda array: array.tolist()))
    content["checksum"] = _checksum(content)
    return json.dumps(content, indent=1, allow_nan=False).encode()


def _stored(step: object) -> dict[str, Any] | None:
    return _STEPS[type(step)].stored(step) if step else None


def _checksum(content: dict[str, Any]) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def read(path: Path, name: str) -> dict[str, Any]:
    """Return the fields of a Panel."""
    packed = Packed.of_file(path, name)
    if packed.head(2) == b"PK":
        raise InputError(f"{name} is not a panel. If it is a saved result, open it and lock one.")
    with versioned.reading("panel", name):
        content = json.loads(packed.head(_LARGEST))
        versioned.require_heading(content, "panel", VERSION, name)
        if content.pop("checksum") != _checksum(content):
            raise InputError(f"{name} is damaged, or was edited after it was locked.")
        fields = {key: _as_tuples(value) for key, value in _PANEL.fields(content).items()}
        columns = tuple(Column(each["name"], tuple(each["levels"])) for each in content["columns"])
        fitted = _fitted(content, columns)
        _require_usable(fitted, len(content["features"]), len(columns))
        means = np.array(content["class_means"], float)
        fields["features"] = tuple(content["features"])
        return fields | {"columns": columns, "fitted": fitted, "class_means": means}


def _require_usable(fitted: Fitted, n_features: int, n_columns: int) -> None:
    ratios = fitted.steps.normalization
    if isinstance(ratios, Ratios) and not np.isin(ratios.reference, range(n_features)).all():
        raise ValueError("a reference is out of range")  # The kernel checks no bounds.
    features, columns = (np.full((1, count), np.nan) for count in (n_features, n_columns))
    if not np.isfinite(fitted.score(features, np.arange(1), columns)).all():
        raise ValueError("its model gives no number")


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def _arrays(content: dict[str, Any]) -> dict[str, Any]:
    return {
        key: np.array(value, float) if isinstance(value, list) else value
        for key, value in content.items()
    }


def _step(kind: type, stored: dict[str, Any] | None) -> Any:
    return stored and kind(**_STEPS[kind].fields(_arrays(stored)))


def _normalization(stored: dict[str, Any] | None) -> Any:
    if not stored or "reference" not in stored:
        return _step(Normalization, stored)
    return _step(Ratios, stored | {"reference": np.array(stored["reference"], np.intp)})


def _model_of(kind: str) -> type[Model]:
    models: list[type[Model]] = [PairVotes, *(classifier_for(name).model for name in CLASSIFIERS)]
    return {model.kind: model for model in models}[kind]


def _filling(stored: dict[str, Any]) -> Any:
    """Version 1 has no fill for high values: take one as far over the median as low is under."""
    fills = _arrays(stored)
    return _step(Filling, {"for_high": 2 * fills["for_missing"] - fills["for_low"]} | fills)


def _fitted(content: dict[str, Any], columns: tuple[Column, ...]) -> Fitted:
    places = {name: at for at, name in enumerate(content["features"])}
    places |= {column.name: ~at for at, column in enumerate(columns)}
    members = np.array([places[name] for name in content["members"]], np.intp)
    steps = Steps(
        _normalization(content["normalization"]),
        _step(Logarithm, content["logarithm"]),
        members[members >= 0],
        _filling(content["filling"]),
    )
    return Fitted(
        members,
        steps,
        np.array(content["column_fills"], float),
        _step(Scaling, content["scaling"]),
        _model_of(content["model_kind"])(**_arrays(content["model"])),
        content["threshold"],
    )
