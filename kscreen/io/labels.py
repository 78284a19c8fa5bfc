"""The class label file."""

from pathlib import Path

import pandas as pd

from kscreen.errors import InputError
from kscreen.io.delimited import Delimited
from kscreen.io.table import Table
from kscreen.samples import CLASS, MISSING_LABELS, with_class_column


def read_labels(path: Path, name: str | None = None, class_column: str | None = None) -> Table:
    text = Delimited.open(path, name, header_word=class_column or CLASS)
    name = text.source.name
    # The header is checked first, so that a matrix given by mistake is refused at once.
    titled = {at: title for at, title in enumerate(text.header) if title or not at}
    header = with_class_column(pd.DataFrame(columns=list(titled.values())), name, class_column)
    if len(titled) < 2 or header.columns.has_duplicates:
        raise InputError(f"{name} needs a column of sample names, and a different title on each.")

    text.require_whole_rows()
    rows = text.read([""], dtype={at: str for at in titled if at})
    frame = rows[list(titled)].set_axis(header.columns, axis=1)
    frame = frame.set_index(header.columns.drop(CLASS)[0])
    if (frame.index.isna() | (frame.index == "")).any():
        raise InputError(f"A row of {name} has a label but no sample name.")
    typed = frame.apply(
        lambda column: column if column.name == CLASS else _typed(column, text.delimiter)
    )
    return Table(typed, text.source, tuple(text.notes))


def _typed(column: pd.Series, delimiter: str) -> pd.Series:
    column = column.str.strip()
    column = column.mask(column.str.casefold().isin(MISSING_LABELS))
    decimal = "." if delimiter == ";" else ","
    numbers = pd.to_numeric(column.str.replace(",", decimal), errors="coerce")
    is_code = column.str.match(r"0\d").any()
    return numbers if numbers.count() == column.count() and not is_code else column
