"""GEO's series matrix files."""

from dataclasses import replace

import pandas as pd

from kscreen.errors import InputError
from kscreen.io.grid import Grid
from kscreen.io.numbers import read_numbers
from kscreen.io.tables import COLUMNS, Matrix, text_table

_PREFIX, _END = "!Sample_", "!series_matrix_table_end"
_DESCRIPTIVE = ("title", "source_name", "description", "platform_id", "organism", "molecule")


def is_series(grid: Grid) -> bool:
    return any(row[0].startswith(_PREFIX) for row in grid.above)


def read(grid: Grid, decimal: str | None) -> Matrix | None:
    if not is_series(grid):
        return None
    if all(row[0] == _END for row in grid.first_rows):
        raise InputError(
            f"{grid.name} describes samples but holds no values, as GEO's files of RNA-seq do. "
            "Load the series' supplementary counts as the matrix, and this file as the labels."
        )
    matrix = read_numbers(grid, range(1, len(grid.header)), decimal)
    matrix = matrix.with_rows(matrix.numbers.index != _END)
    stated = [row[1] for row in grid.above if row[0] == f"{_PREFIX}data_row_count" and row[1:]]
    if stated and stated[0].isdigit() and int(stated[0]) > len(matrix.numbers):
        raise InputError(
            f"{grid.name} should have {int(stated[0]):,} rows, but has {len(matrix.numbers):,}. "
            "The download may be cut short. To load rows that you chose, delete the lines above "
            "the header."
        )
    about = samples_of(grid).iloc[: matrix.numbers.shape[1]]
    note = f"Read {grid.name} as a GEO series; its characteristics are the sample columns."
    return replace(matrix, about_columns=about, samples_in=COLUMNS).noting(note)


def samples_of(grid: Grid) -> pd.DataFrame:
    """Return the characteristics by their keys, since samples need not list them in one order."""
    n_samples = len(grid.header) - 1
    keyed: dict[str, list[str]] = {}
    others = []
    for title, *cells in grid.above:
        cells = (cells + [""] * n_samples)[:n_samples]
        kind = title.removeprefix(_PREFIX).removesuffix("_ch1")
        if kind.startswith("characteristics"):
            _add_characteristics(keyed, cells, kind)
        elif kind in _DESCRIPTIVE and len(set(cells)) > 1:
            others.append((kind, cells))
    return text_table([*keyed.items(), *others], n_samples)


def _add_characteristics(keyed: dict[str, list[str]], cells: list[str], kind: str) -> None:
    channel = kind.removeprefix("characteristics")
    for sample, cell in enumerate(cells):
        pairs = [part.partition(":") for part in cell.split(";")]
        if not all(colon for _, colon, _ in pairs):
            pairs = [cell.partition(":") if ":" in cell else ("characteristics", ":", cell)]
        for key, _, value in pairs if cell.strip() else ():
            column = keyed.setdefault(key.strip() + channel, [""] * len(cells))
            column[sample] = "; ".join(filter(None, (column[sample], value.strip())))
