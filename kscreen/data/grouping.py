"""Sample columns that group the samples."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.common.words import counted, some_of
from kscreen.data.labels import CLASS, MISSING_LABELS, label_text
from kscreen.errors import SettingsError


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
