"""GEO's series matrix files."""

from dataclasses import replace

import pandas as pd

from kscreen.errors import InputError
from kscreen.io.grid import Grid
from kscreen.io.numbers import read_numbers
from kscreen.io.sample_table import keyed_columns
from kscreen.io.tables import COLUMNS, Matrix, text_table

_PREFIX = "!Sample_"
_DESCRIPTIVE = ("title", "source_name", "description", "platform_id", "organism", "molecule")


def is_series(grid: Grid) -> bool:
    return any(row[0].startswith(_PREFIX) for row in grid.above)


def read(grid: Grid, decimal: str | None) -> Matrix | None:
    if not is_series(grid):
        return None
    if not grid.first_rows:
        raise InputError(
            f"{grid.name} describes samples but holds no values, as GEO's files of RNA-seq do. "
            "Load the series' supplementary counts as the matrix, and this file as the labels."
        )
    matrix = read_numbers(grid, range(1, len(grid.header)), decimal)
    stated = [row[1] for row in grid.above if row[0] == f"{_PREFIX}data_row_count" and row[1:]]
    if stated and stated[0].isdigit() and int(stated[0]) > len(matrix.rows):
        raise InputError(
            f"{grid.name} should have {int(stated[0]):,} rows, but has {len(matrix.rows):,}. "
            "The download may be cut short. To load rows that you chose, delete the lines above "
            "the header."
        )
    columns = replace(matrix.columns, about=samples_of(grid))
    note = f"Read {grid.name} as a GEO series; its characteristics are the sample columns."
    return replace(matrix, columns=columns.take(columns.names != ""), samples_in=COLUMNS).noting(
        note
    )


def samples_of(grid: Grid) -> pd.DataFrame:
    """Return the characteristics by their keys, since samples need not list them in one order."""
    n_samples = len(grid.header) - 1
    keyed: dict[str, list[str]] = {}
    others = []
    for title, *cells in grid.above:
        cells = [cell.strip() for cell in (cells + [""] * n_samples)[:n_samples]]
        kind = title.removeprefix(_PREFIX).removesuffix("_ch1")
        if kind.startswith("characteristics"):
            channel = kind.removeprefix("characteristics")
            for key, values in keyed_columns(cells, ";").items():
                before = keyed.get(key := (key or "characteristics") + channel, [""] * n_samples)
                keyed[key] = [
                    "; ".join(filter(None, two)) for two in zip(before, values, strict=True)
                ]
        elif kind.removesuffix("_ch2") in _DESCRIPTIVE and len(set(cells)) > 1:
            others.append((kind, cells))
    return text_table([*keyed.items(), *others], n_samples)
