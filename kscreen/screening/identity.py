"""What decides the result of a run, to tell its checkpoint from any other."""

from collections.abc import Iterable
from hashlib import sha256
from pickle import PicklingError
from typing import Any

from kscreen.data.dataset import Dataset, require_dataset
from kscreen.engine.running.checkpoint import identity_in_version_1
from kscreen.errors import SettingsError
from kscreen.settings import OF_THE_MACHINE, OPTIONS, Settings, as_of_version_1


def as_begun(
    data: Dataset, options: dict[str, Any], checkpoint: object, among: Iterable[str] | None = None
) -> tuple[Dataset, Settings]:
    """A run that began in a checkpoint of version 1 goes on with the defaults of that time."""
    if not (stored := identity_in_version_1(checkpoint)):
        return data, Settings.of(options, among)
    require_dataset(data)
    settings = Settings.of(as_of_version_1(options), among, allows_idle=True)
    return data.as_hashed(stored.get("data", "")), settings


def identity_of(data: Dataset, positive: str, negative: str, settings: Settings) -> dict[str, str]:
    options = {
        name: text_of(getattr(settings, name)) for name in OPTIONS if name not in OF_THE_MACHINE
    }
    return {"data": data.hash, "positive": repr(positive), "negative": repr(negative)} | options


def text_of(value: object) -> str:
    """scikit-learn's own text for an estimator leaves things out, and holds addresses."""
    from joblib import hash as hash_of

    if not hasattr(value, "get_params"):
        return repr(value)
    try:
        return f"{type(value).__name__}, with the hash {hash_of(value)}"
    except PicklingError as error:
        raise SettingsError(
            f"A checkpoint cannot tell this estimator from others: {error}"
        ) from None


def annotation_of(data: Dataset) -> str:
    return sha256("\t".join(data.symbols.fillna("")).encode()).hexdigest()
