"""A result as one file: a zip archive of JSON and plain arrays. Nothing in it is ever run."""

import io
import json
import zipfile
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kscreen.data.dataset import Dataset, require_dataset
from kscreen.engine.scorer import DETAILS
from kscreen.engine.spaces import Rules
from kscreen.engine.tally import STEP_SCORES, Tally
from kscreen.errors import InputError
from kscreen.io import versioned
from kscreen.io.export import write_bytes
from kscreen.io.packed import Packed
from kscreen.screening.result import Result
from kscreen.screening.study import Study
from kscreen.screening.trial import Trial
from kscreen.screening.verdict import Verdict
from kscreen.settings import OPTIONS, Settings, as_of_version_1

VERSION = 2
_INDEX = "result.json"
_NAMES = ("data_name", "positive", "negative")
_TALLY_ARRAYS = ("subsets", "measured", "by_score", "by_feature")

Arrays = dict[str, np.ndarray]


def save_result(result: Result, path: str | PathLike[str]) -> None:
    write_bytes(result_bytes(result), Path(path).expanduser())


def result_bytes(result: Result) -> bytes:
    study, stages = result.study, [*[result.reduced_from] * bool(result.reduced_from), result]
    arrays = {
        "values": study.values,
        "is_positive": study.samples["is_positive"].to_numpy(),
        "units": study.samples["unit"].to_numpy(),
        "folds": study.folds.loc[study.samples.index].to_numpy().T,
        **({} if study.rules.groups is None else {"feature_groups": study.rules.groups}),
    }
    index = versioned.heading("result", VERSION) | {
        **{name: getattr(study, name) for name in _NAMES},
        "data_hash": study.data_hash,
        "settings": _plain_settings(study.settings),
        "candidates": study.candidates.tolist(),
        "symbols": study.symbols.fillna("").tolist(),
        "samples": study.samples.index.tolist(),
        "samples_in_order_of_data": study.folds.index.tolist(),
        "notes": study.notes,
        "stages": [
            _plain_stage(stage, f"{at}/", arrays) for at, stage in enumerate(stages) if stage
        ],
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


def _plain_stage(result: Result, folder: str, arrays: Arrays) -> dict[str, Any]:
    tally, verdict = result.tally, None
    arrays |= {folder + name: getattr(tally, name) for name in _TALLY_ARRAYS}
    if result.verdict:
        verdict = {
            name: value.to_dict("tight") if isinstance(value, pd.DataFrame) else value
            for name, value in vars(result.verdict).items()
        }
    return {
        "n_screened": tally.n_screened,
        "best_score": tally.best_score,
        "best_scores": list(result.best_scores.items()),
        "n_planned": result.n_planned,
        "partial": result.partial,
        "verdict": verdict,
    }


def load_result(
    path: str | PathLike[str], data: Dataset | None = None, *, name: str | None = None
) -> Result:
    """Open a result that `save` wrote.

    Args:
        path: The file.
        data: The data that it came from, which must have the same hash. They are needed only to
            lock a panel, for `holdout`, and for whatever ranks features again.
        name: What to call the file in an error.

    Example:
        >>> ks.screen(ks.example("ALL1"), "T").save("run.kscreen")
        >>> ks.load_result("run.kscreen").n_passed
        120
    """
    packed = Packed.of_file(path := Path(path).expanduser(), name := name or path.name)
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
        study, result = _study(index, arrays), None
        for at, stage in enumerate(index["stages"]):
            result = replace(_stage(study, stage, f"{at}/", arrays), reduced_from=result)
        _require(result is not None, "it has no table")
    assert result
    if data is None:
        return result
    require_dataset(data)
    return result.with_data(data)


def _require(condition: object, fault: str) -> None:
    """The kernels check no bounds, so nothing may reach them that is out of range."""
    if not condition:
        raise ValueError(fault)


def _study(index: dict[str, Any], arrays: Arrays) -> Study:
    options = index["settings"]
    if index["version"] == 1:
        options = as_of_version_1(options)
    if isinstance(stored := options["classifier"], dict):
        from kscreen.engine.classifiers.estimator import as_estimator

        options["classifier"] = as_estimator(str(stored["name"])).set_params(**stored["parameters"])
    settings, values = Settings(**options), arrays["values"].astype(np.float64)
    names = pd.Index(index["candidates"], name="Feature")
    samples = pd.Index(index["samples"], name="Sample")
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
    return Study(
        **vars(Trial.of(settings, rules, values, is_positive, folds)),
        **{name: index[name] for name in _NAMES},
        candidates=names,
        samples=pd.DataFrame({"is_positive": is_positive, "unit": arrays["units"]}, samples),
        values=values,
        folds=pd.DataFrame(folds.T, samples)
        .rename_axis(columns="Repeat")
        .loc[index["samples_in_order_of_data"]],
        notes=tuple(index["notes"]),
        source=str(index["data_hash"]),
        kept_symbols=tuple(index.get("symbols", ())),
    )


def _stage(study: Study, stage: dict[str, Any], folder: str, arrays: Arrays) -> Result:
    subsets, measured, by_score, by_feature = (arrays[folder + name] for name in _TALLY_ARRAYS)
    n_candidates = len(study.candidates)
    shapes = [array.shape for array in (subsets, measured, by_score, by_feature)]
    rows = len(subsets)
    _require(
        shapes
        == [
            (rows, study.settings.sizes[-1]),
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
    tally = Tally(
        subsets.astype(np.int32),
        measured,
        by_score,
        by_feature,
        stage["n_screened"],
        stage["best_score"],
    )
    fields = {name: _restored(value) for name, value in (stage["verdict"] or {}).items()}
    verdict = Verdict(**fields) if fields else None
    return Result(
        study,
        tally,
        dict(stage["best_scores"]),
        stage["n_planned"],
        stage["partial"],
        verdict=verdict,
    )


def _restored(value: Any) -> Any:
    if isinstance(value, dict):
        return pd.DataFrame.from_dict(value, "tight")
    return tuple(value) if isinstance(value, list) else value
