"""Olink's long table: a row for each sample and assay."""

import numpy as np
import pandas as pd
import pyarrow as pa

from kscreen.common.words import counted
from kscreen.errors import InputError
from kscreen.io import limits
from kscreen.io.cells import as_numbers, marks_of
from kscreen.io.grid import Grid
from kscreen.io.numbers import stray_text
from kscreen.io.tables import ROWS, Matrix, text_table

_VALUES = ("npx", "quantifiedvalue")
_ABOUT_ASSAYS = ("assay", "uniprot", "panel")
_CONTROLS = (
    r"(?i)(?:control[_ ]sample|sample[_ ]control|neg(?:ative)?[_ ]c|plate[_ ]c|ipc(?:\W|_|$))"
)


def read(grid: Grid, decimal: str | None) -> Matrix | None:
    keys = [title.casefold().replace("_", "").replace(" ", "") for title in grid.header]
    value = next((key for key in _VALUES if key in keys), None)
    if value is None or not {"sampleid", "olinkid"} <= set(keys):
        return None
    table = grid.as_text()
    column = {key: table[keys.index(key)] for key in keys}
    is_control = column["sampleid"].str.match(_CONTROLS)
    for key, usual in (("sampletype", "sample"), ("assaytype", "assay")):
        if key in column:
            is_control |= column[key].str.contains("(?i)control|ctrl") & (column[key] != usual)
    table = table[~is_control]
    if table.empty:
        raise InputError(f"{grid.name} holds no samples other than controls.")
    rows, samples = pd.factorize(table[keys.index("sampleid")])
    places, assays = pd.factorize(table[keys.index("olinkid")])
    limits.require_shape(grid.name, len(samples), len(assays))
    if (again := np.flatnonzero(pd.Index(rows * len(assays) + places).duplicated())).size:
        raise InputError(
            f"{grid.name} has sample '{samples[rows[again[0]]]}' twice for assay "
            f"'{assays[places[again[0]]]}'. Give each replicate a SampleID of its own."
        )
    cells = table[keys.index(value)]
    marks = marks_of(cells.iloc[:5000].tolist(), grid.delimiter, grid.name, decimal)
    found = as_numbers(pa.array(cells.to_numpy(), pa.string()), marks)
    if found.is_text.any():
        at = int(found.is_text.argmax())
        row = f"{samples[rows[at]]}, {assays[places[at]]}"
        raise stray_text(grid.name, cells.iloc[at], row, grid.header[keys.index(value)])
    values, is_low = np.full((len(samples), len(assays)), np.nan), None
    values[rows, places] = found.values
    if found.is_low.any():
        is_low = np.zeros(values.shape, bool)
        is_low[rows, places] = found.is_low

    def constant_within(groups: np.ndarray, titles: list[int]) -> pd.DataFrame:
        by_group = table[titles].groupby(groups)
        kept = [at for at, most in by_group.nunique().max().items() if most == 1]
        first = by_group.first()
        return text_table([(grid.header[at], first[at]) for at in titles if at in kept], len(first))

    others = [
        at for at, key in enumerate(keys) if key and key not in ("sampleid", "olinkid", value)
    ]
    about_samples = constant_within(rows, [at for at in others if keys[at] not in _ABOUT_ASSAYS])
    notes = [f"Read {grid.name} as Olink's long table, with a feature for each OlinkID."]
    notes += [f"Left out {counted(int(is_control.sum()), 'row')} of controls."] * bool(
        is_control.any()
    )
    return Matrix(
        numbers=pd.DataFrame(values, samples, assays, copy=False),
        about_rows=about_samples.loc[:, about_samples.nunique() > 1],
        about_columns=constant_within(places, [at for at in others if keys[at] in _ABOUT_ASSAYS]),
        is_low=is_low,
        samples_in=ROWS,
        decimal=marks.decimal,
        notes=tuple(notes),
    )
