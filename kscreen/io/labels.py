"""The class label file."""

from pathlib import Path

import pandas as pd

from kscreen.errors import InputError
from kscreen.io.delimited import Delimited
from kscreen.io.table import Table
from kscreen.samples import CLASS, MISSING_LABELS, require_unique, with_class_column


def read_labels(path: Path, name: str | None = None, class_column: str | None = None) -> Table:
    text = Delimited.open(path, name, header_word=class_column or CLASS)
    name = text.source.name
    # The header is checked first, so that a matrix given by mistake is refused at once.
    titled = {at: title for at, title in enumerate(text.header) if at and title}
    with_class_column(pd.DataFrame(columns=list(titled.values())), name, class_column)

    rows = text.read([""], dtype=dict.fromkeys(titled, str))
    if (rows[0] == "").any():
        raise InputError(f"A row of {name} has a label but no sample name.")
    require_unique(rows[0], name)
    frame = rows.set_index(0)[list(titled)].set_axis(list(titled.values()), axis=1)
    frame = with_class_column(frame, name, class_column)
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
