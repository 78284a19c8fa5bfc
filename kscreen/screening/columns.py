"""A sample column as a member of panels."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.common.words import counted, some_of
from kscreen.data.grouping import keys_of
from kscreen.data.labels import CLASS
from kscreen.errors import InputError, SettingsError
from kscreen.preprocess.filling import FEWEST_MEASUREMENTS


@dataclass(frozen=True)
class Column:
    """A sample column as a member of a panel: numbers, or two `levels` that count as 0 and 1."""

    name: str
    levels: tuple[str, ...] = ()

    @classmethod
    def of(cls, cells: pd.Series, notes: list[str]) -> "Column":
        column = cls(name := str(cells.name))
        if not pd.api.types.is_numeric_dtype(cells):
            column = cls(name, tuple(sorted(set(keys_of(cells)) - {""})))
            if len(column.levels) > 2:
                raise SettingsError(
                    f"Column '{name}' must hold numbers or two categories to be included, "
                    f"but it has {some_of(column.levels)}."
                )
            notes.append(f"{name}: read {some_of(column.levels)} as 0 and 1.")
        known = (numbers := column.numbers(cells))[~np.isnan(numbers)]
        if len(known) < FEWEST_MEASUREMENTS or not np.ptp(known):
            raise SettingsError(
                f"'{name}' cannot be included: it is constant, or measured too rarely."
            )
        if n_missing := len(numbers) - len(known):
            notes.append(f"{name}: Filled {counted(n_missing, 'missing value')} with the median.")
        return column

    def numbers(self, cells: pd.Series) -> NDArray[np.float64]:
        keys = pd.Series(keys_of(cells), dtype=object)
        if self.levels:
            numbers = keys.map({level: float(at) for at, level in enumerate(self.levels)})
        else:
            numbers = pd.to_numeric(keys.replace({"true": "1", "false": "0"}), "coerce")
        if len(unknown := keys[numbers.isna() & (keys != "")].unique()):
            expected = some_of(self.levels) or "numbers"
            raise InputError(f"Column '{self.name}' holds {some_of(unknown)}, not {expected}.")
        values = numbers.to_numpy(float)
        return np.where(np.isfinite(values), values, np.nan)


def includable(table: pd.DataFrame) -> list[str]:
    """Return the sample columns that could be members of a panel."""
    names = []
    for name in table.columns.drop(CLASS, errors="ignore"):
        with suppress(SettingsError):
            names.append(Column.of(table[name], []).name)
    return names
