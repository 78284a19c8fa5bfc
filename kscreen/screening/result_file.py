"""A result as one file: a zip archive of JSON and plain arrays. Nothing in it is ever run."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kscreen.engine.scorer import DETAILS
from kscreen.engine.spaces import Rules
from kscreen.engine.tally import STEP_SCORES, Tally
from kscreen.errors import InputError
from kscreen.io import versioned
from kscreen.io.packed import Packed
from kscreen.io.versioned import Schema
from kscreen.outcomes.outcome import Classes
from kscreen.outcomes.verdict import Verdict
from kscreen.screening.candidates import Candidates
from kscreen.screening.origin import Origin
from kscreen.settings import BEFORE_IT_EXISTED, OPTIONS, Settings, as_of_version_1

VERSION = 2
_INDEX = "result.json"
_TALLY_ARRAYS = Schema("subsets", "measured", "by_score", "by_feature")
_TALLY = Schema("n_screened", "best_score")
_VERDICT = Schema(
    *("kind", "sentence", "details", "warnings", "likely_groups", "winner", "p_value"),
    *("n_shuffles", "confounders", "nested_score", "interval", "score_by_guessing"),
    *("across_batches", "shuffled_best", "noise_counts", "stability", "nested_scores"),
)

Arrays = dict[str, np.ndarray]
Stage = dict[str, Any]  # a Result's own fields: of the whole screen, then of any reduced one


def to_bytes(origin: Origin, candidates: Candidates, stages: list[Stage]) -> bytes:
    arrays = {
        "values": candidates.values,
        "is_positive": candidates.outcome.is_positive,
        "units": origin.units,
        "folds": candidates.folds,
    }
    if candidates.rules.groups is not None:
        arrays["feature_groups"] = candidates.rules.groups
    index = versioned.heading("result", VERSION) | {
        "data_name": origin.name,
        "positive": candidates.outcome.positive,
        "negative": candidates.outcome.negative,
        "data_hash": origin.hash,
        "settings": _plain_settings(candidates.settings),
        "candidates": origin.candidates.tolist(),
        "symbols": origin.symbols.fillna("").tolist(),
        "samples": origin.samples.tolist(),
        "samples_in_order_of_data": origin.samples_in_order_of_data.tolist(),
        "notes": origin.notes,
        "stages": [_plain_stage(stage, f"{at}/", arrays) for at, stage in enumerate(stages)],
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_INDEX, json.dumps(index, indent=1))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
    return content.getvalue()


def _plain_settings(settings: Settings) -> dict[str, Any]:
    plain = {name: getattr(settings, name) for name in OPTIONS if name != "device"}
    if not isinstance(estimator := settings.classifier, str):
        from kscreen.engine.classifiers.estimator import is_stock

        parameters = estimator.get_params(deep=False)
        is_simple = all(
            isinstance(value, str | int | float | None) for value in parameters.values()
        )
        if not is_stock(estimator) or not is_simple:
            raise InputError(
                f"A result of {type(estimator).__name__} cannot be saved: only scikit-learn's own "
                "classifiers with plain parameters can be stored without code. Export its table."
            )
        plain["classifier"] = {"name": type(estimator).__name__, "parameters": parameters}
    return plain


def _plain_stage(stage: Stage, folder: str, arrays: Arrays) -> dict[str, Any]:
    tally, verdict = stage["tally"], None
    arrays |= {folder + name: array for name, array in _TALLY_ARRAYS.stored(tally).items()}
    if stage["verdict"]:
        verdict = {
            name: value.to_dict("tight") if isinstance(value, pd.DataFrame) else value
            for name, value in _VERDICT.stored(stage["verdict"]).items()
        }
    return _TALLY.stored(tally) | {
        "best_scores": list(stage["best_scores"].items()),
        "n_planned": stage["n_planned"],
        "partial": stage["partial"],
        "verdict": verdict,
    }


def read(path: Path, name: str) -> tuple[Origin, Candidates, list[Stage]]:
    packed = Packed.of_file(path, name)
    if packed.head(2) != b"PK" or _INDEX not in (members := packed.members()):
        raise InputError(f"{name} is not a result that kscreen saved.")
    with versioned.reading("result", name), zipfile.ZipFile(path) as archive:
        index = json.loads(archive.read(_INDEX))
        versioned.require_heading(index, "result", VERSION, name)
        arrays = {
            file.removesuffix(".npy"): np.load(io.BytesIO(archive.read(file)), allow_pickle=False)
            for file in members
            if file.endswith(".npy")
        }
        origin = _origin(index, arrays)
        candidates = _candidates(index, arrays, origin)
        stages = enumerate(index["stages"])
        _require(index["stages"], "it has no table")
        return (
            origin,
            candidates,
            [_stage(candidates, each, f"{at}/", arrays) for at, each in stages],
        )


def _require(condition: object, fault: str) -> None:
    """The kernels check no bounds, so nothing may reach them that is out of range."""
    if not condition:
        raise ValueError(fault)


def _origin(index: dict[str, Any], arrays: Arrays) -> Origin:
    samples, in_order = (
        pd.Index(index[key], name="Sample") for key in ("samples", "samples_in_order_of_data")
    )
    is_whole = in_order.isin(samples).all() and arrays["units"].shape == samples.shape
    _require(is_whole, "its samples do not fit")
    return Origin(
        index["data_name"],
        str(index["data_hash"]),
        pd.Index(index["candidates"], name="Feature"),
        samples,
        arrays["units"],
        in_order,
        tuple(index["notes"]),
        tuple(index.get("symbols", ())),
    )


def _candidates(index: dict[str, Any], arrays: Arrays, origin: Origin) -> Candidates:
    options = BEFORE_IT_EXISTED | index["settings"]
    if index["version"] == 1:
        options = as_of_version_1(options)
    if isinstance(stored := options["classifier"], dict):
        from kscreen.engine.classifiers.estimator import as_estimator

        options["classifier"] = as_estimator(str(stored["name"])).set_params(**stored["parameters"])
    settings, values = Settings(**options), arrays["values"].astype(np.float64)
    names, samples = origin.candidates, origin.samples
    is_positive, folds = arrays["is_positive"].astype(bool), arrays["folds"].astype(np.int64)
    _require(
        values.shape == (len(samples), len(names)) and np.isfinite(values).all(),
        "its values do not fit",
    )
    _require(
        folds.shape == (settings.repeats, len(samples))
        and 0 <= folds.min() < folds.max() < len(samples),
        "its folds do not fit",
    )
    _require(2 < is_positive.sum() < len(samples) - 2, "a class is too small")
    groups = arrays.get("feature_groups")
    _require(groups is None or groups.shape == names.shape, "its groups do not fit")
    rules = Rules(len(names), len(settings.include), groups)
    outcome = Classes.of_two(is_positive, index["negative"], index["positive"])
    return Candidates.of(settings, np.arange(len(names)), values, rules, outcome, folds)


def _stage(candidates: Candidates, stage: dict[str, Any], folder: str, arrays: Arrays) -> Stage:
    subsets, measured, by_score, by_feature = (arrays[folder + name] for name in _TALLY_ARRAYS.keys)
    n_candidates = len(candidates)
    shapes = [array.shape for array in (subsets, measured, by_score, by_feature)]
    rows = len(subsets)
    _require(
        shapes
        == [
            (rows, candidates.settings.sizes[-1]),
            (rows, 1 + len(DETAILS)),
            STEP_SCORES.shape,
            (n_candidates,),
        ],
        "its table does not fit",
    )
    is_rising = (np.diff(subsets) > 0) | (subsets[:, 1:] == n_candidates)
    _require(
        is_rising.all()
        and ((subsets >= 0) & (subsets <= n_candidates)).all()
        and (subsets[:, 0] < n_candidates).all(),
        "a panel is out of range",
    )
    tally = Tally(subsets.astype(np.int32), measured, by_score, by_feature, **_TALLY.fields(stage))
    fields = _VERDICT.fields(stage["verdict"] or {})
    verdict = {name: _restored(value) for name, value in fields.items()}
    return {
        "tally": tally,
        "best_scores": dict(stage["best_scores"]),
        "n_planned": stage["n_planned"],
        "partial": stage["partial"],
        "verdict": Verdict(**verdict) if verdict else None,
    }


def _restored(value: Any) -> Any:
    if isinstance(value, dict):
        return pd.DataFrame.from_dict(value, "tight")
    return tuple(value) if isinstance(value, list) else value
