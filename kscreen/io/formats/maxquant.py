"""MaxQuant's proteinGroups.txt."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kscreen.errors import InputError
from kscreen.io.grid import Grid
from kscreen.io.numbers import read_numbers
from kscreen.io.tables import COLUMNS, Matrix

_QUANTITIES = ("LFQ intensity ", "Reporter intensity corrected ", "Intensity ", "iBAQ ")
_FLAGS = ("Reverse", "Potential contaminant", "Contaminant", "Only identified by site")
_ANNOTATIONS = ("Gene names", "Protein names", "Majority protein IDs")


def read(grid: Grid, decimal: str | None) -> Matrix | None:
    header = [title.replace(".", " ") for title in grid.header]  # as R may have respelled it
    if not {"Protein IDs", "Majority protein IDs"} & set(header[:1]):
        return None
    columns = {
        prefix: [at for at, title in enumerate(header) if title.startswith(prefix)]
        for prefix in _QUANTITIES
    }
    quantity = next((prefix for prefix in _QUANTITIES if columns[prefix]), None)
    if quantity is None:
        if set(_FLAGS) & set(header):
            raise InputError(f"{grid.name} has no column of intensities for each sample.")
        return None
    matrix = read_numbers(grid, columns[quantity], decimal)
    about = matrix.about_rows.rename(columns=lambda title: title.replace(".", " "))
    is_flagged = (about.filter(_FLAGS) == "+").any(axis=1).to_numpy()
    is_zero = matrix.numbers.to_numpy() == 0
    names = pd.Index([title[len(quantity) :] for title in matrix.numbers.columns])
    matrix = replace(
        matrix,
        numbers=matrix.numbers.mask(is_zero).set_axis(names, axis=1),
        is_low=is_zero | np.isnan(matrix.numbers.to_numpy()),
        about_rows=about.filter(_ANNOTATIONS),
        samples_in=COLUMNS,
    )
    return matrix.with_rows(~is_flagged).noting(
        f"Read {grid.name} as MaxQuant output: the {quantity}columns are the samples, and a zero "
        "means not detected.",
        f"Dropped {is_flagged.sum():,} of {len(is_flagged):,} rows as reverse, contaminant or "
        "only identified by site.",
    )
