"""Sample columns that group the samples, or hold some out."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.common.words import counted, some_of
from kscreen.data.contrast import Contrast
from kscreen.data.dataset import Dataset
from kscreen.data.labels import CLASS, MISSING_LABELS, SMALLEST_CLASS, label_text
from kscreen.errors import SettingsError
from kscreen.settings import Settings
from kscreen.stats.folds import held_out_share

_HELD_OUT = ("test", "testing", "validation", "validate", "holdout", "held out", "true", "yes", "1")


def keys_of(cells: pd.Series) -> list[str]:
    """Return cells as text in which case and stray spaces do not count. A gap is empty."""
    keys = (label_text(cell).casefold() for cell in cells.tolist())
    return ["" if key in MISSING_LABELS else key for key in keys]


def require_columns(table: pd.DataFrame, names: Iterable[str]) -> None:
    if unknown := [name for name in names if name not in table.columns]:
        columns = some_of(table.columns.drop(CLASS, errors="ignore"), most=30) or "none"
        raise SettingsError(
            f"There is no sample column {some_of(unknown)}. Sample columns: {columns}."
        )


def named_column(table: pd.DataFrame, name: str) -> pd.Series:
    if name == CLASS:
        raise SettingsError("The class cannot be a member of the panels, nor group the samples.")
    require_columns(table, [name])
    return table[name]


def codes_of(cells: pd.Series, notes: list[str]) -> NDArray[np.intp]:
    """Number the values of a column in order of first use. Each blank gets a number of its own."""
    keys = keys_of(cells)
    if n_blank := keys.count(""):
        notes.append(f"{cells.name}: took each of {counted(n_blank, 'blank')} to stand alone.")
    seen: dict[object, int] = {}
    return np.array([seen.setdefault(key or at, len(seen)) for at, key in enumerate(keys)], np.intp)


def held_out(data: Dataset, contrast: Contrast, settings: Settings) -> pd.Index:
    """Return the names of the contrast's samples that `holdout` sets aside."""
    table, holdout = data.samples.take(contrast.rows), settings.holdout
    subjects = codes_of(named_column(table, settings.groups), []) if settings.groups else None
    if isinstance(holdout, float):
        is_aside = held_out_share(contrast.is_positive, holdout, settings.seed, subjects)
    else:
        assert holdout
        name, *values = holdout
        keys = np.array(keys_of(named_column(table, name)))
        wanted = keys_of(pd.Series(values)) if values else _HELD_OUT
        if (values and not np.isin(wanted, keys).all()) or not (
            is_aside := np.isin(keys, wanted)
        ).any():
            raise SettingsError(
                f"Column '{name}' holds {some_of(dict.fromkeys(table[name].dropna()))}. Say which "
                f"to hold out, as in '{name}=value'."
            )
    if subjects is not None and (split := np.isin(subjects, subjects[is_aside]) & ~is_aside).any():
        raise SettingsError(
            f"Samples {some_of(contrast.samples[split])} share their {settings.groups} with a "
            "sample that is held out. Hold out all of a group, or none."
        )
    if (
        np.bincount(contrast.labels[~is_aside], minlength=len(contrast.classes)).min()
        < SMALLEST_CLASS
    ):
        raise SettingsError(f"The holdout leaves a class with under {SMALLEST_CLASS} samples.")
    return contrast.samples[is_aside]


def held_out_of(
    data: Dataset, positive: object, negative: object, settings: Settings
) -> tuple[Contrast, pd.Index]:
    """Select two classes or, without `positive`, all. Also return any samples to set aside."""
    contrast = data.all_classes() if positive is None else data.contrast(positive, negative)
    if isinstance(settings.holdout, float) and len(contrast.classes) > 2:
        raise SettingsError("A random holdout is drawn from two classes, so name them.")
    return contrast, held_out(data, contrast, settings) if settings.holdout else pd.Index([])


def held_out_data(data: Dataset, positive: str, negative: str, settings: Settings) -> Dataset:
    names = held_out(data, data.contrast(positive, negative), settings)
    name = f"the held-out samples of {data.name}"
    return data.subset(data.samples.index.intersection(names), name)
