"""What decides the result of a run, to tell its checkpoint from any other."""

from collections.abc import Callable, Iterable
from functools import partial
from hashlib import sha256
from os import PathLike
from pathlib import Path
from pickle import PicklingError
from types import SimpleNamespace
from typing import Any

from kscreen.data.dataset import Dataset, require_dataset
from kscreen.engine.execution.checkpoint import Checkpoint, Identity, identity_in_version_1
from kscreen.errors import SettingsError
from kscreen.screening.design import Design
from kscreen.settings import (
    AS_LOADED,
    AUTO,
    BEFORE_IT_EXISTED,
    OF_THE_MACHINE,
    OPTIONS,
    Settings,
    as_of_version_1,
)

SCORING = 1  # Raise it when the same data and options come to give other scores or folds.

CheckpointPath = str | PathLike[str] | None


def as_begun(
    data: Dataset, options: dict[str, Any], checkpoint: object, among: Iterable[str] | None = None
) -> tuple[Dataset, Settings]:
    """A run that began in a checkpoint of version 1 goes on with the defaults of that time."""
    if not (stored := identity_in_version_1(checkpoint)):
        return data, Settings.of(options, among)
    require_dataset(data)
    settings = Settings.of(as_of_version_1(options), among, allows_idle=True)
    return data.as_hashed(stored.get("data", "")), settings


def checkpoint_at(
    path: CheckpointPath,
    data: Dataset,
    design: Design,
    more: Callable[[Callable[[object], str]], Identity] = lambda _: {},
) -> Checkpoint | None:
    """Open or begin the checkpoint of a run.

    `more` gives whatever else decides its result, given a way to put an estimator into words.
    """
    if path is None:
        return None
    if not isinstance(path, str | PathLike) or not str(path):
        raise SettingsError(f"checkpoint must be the name of a file, not {path!r}.")
    outcome, settings = design.samples.outcome, design.settings
    identity = {"data": data.hash, "scoring": str(SCORING)}
    identity |= {"positive": repr(outcome.positive), "negative": repr(outcome.negative)}
    identity |= {
        name: text_of(getattr(settings, name)) for name in OPTIONS if name not in OF_THE_MACHINE
    }
    identity |= more(text_of)
    return Checkpoint(Path(path).expanduser(), identity, partial(_as_meant, settings, more))


def _as_meant(
    settings: Settings, more: Callable[..., Identity], stored: Identity, version: int
) -> Identity:
    """Version 1 held options as they were given, and not what the data made of them."""
    absent = {"scoring": "1"} | {name: repr(value) for name, value in BEFORE_IT_EXISTED.items()}
    if version > 1:
        return absent | stored
    decided = {"impute": repr(AS_LOADED["impute"]), "scale": repr(settings.scale)}
    meant = {key: text for key, text in decided.items() if stored.get(key) == repr(AUTO)}
    if not settings.measure.takes_specificity:
        meant["specificity"] = repr(None)
    if more(_hashed).items() <= stored.items():
        meant |= more(text_of)
    return absent | stored | meant


def text_of(value: Any) -> str:
    """Our own estimators go by their `kind` and the parameters that were set."""
    if not type(value).__module__.startswith("kscreen."):
        return _hashed(value)
    if not hasattr(value, "get_params"):
        return _hash_of(vars(value))
    usual, own = type(value)().get_params(deep=False), value.get_params(deep=False)
    texts = {name: _text_of_parameter(each) for name, each in sorted(own.items())}
    changed = {key: text for key, text in texts.items() if text != _text_of_parameter(usual[key])}
    return f"{value.kind} {changed}"


def _text_of_parameter(value: object) -> str:
    if isinstance(value, str | int | float | tuple | None):
        return repr(value)
    return text_of(value) if type(value).__module__.startswith("kscreen.") else _hash_of(value)


def _hashed(value: object) -> str:
    """scikit-learn's own text for an estimator leaves things out, and holds addresses."""
    if not hasattr(value, "get_params"):
        return repr(value)
    return f"{type(value).__name__}, with the hash {_hash_of(value)}"


def _hash_of(value: object) -> str:
    """A hash covers the module of each class, so ours are given as version 1 had them."""
    from joblib.hashing import NumpyHasher

    hasher = NumpyHasher()
    pickled = hasher.stream.getvalue
    hasher.stream = SimpleNamespace(
        getvalue=lambda: pickled().replace(b"kscreen.comparing.", b"kscreen.learners.")
    )
    try:
        return str(hasher.hash(value))
    except PicklingError as error:
        raise SettingsError(
            f"A checkpoint cannot tell this estimator from others: {error}"
        ) from None


def annotation_of(data: Dataset) -> str:
    return sha256("\t".join(data.symbols.fillna("")).encode()).hexdigest()
