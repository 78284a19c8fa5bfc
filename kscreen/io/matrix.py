"""The data matrix: names down the first column and along the header, numbers elsewhere."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from kscreen.errors import InputError
from kscreen.io.delimited import Delimited
from kscreen.io.table import Table
from kscreen.samples import CLASS
from kscreen.words import counted, some_of

MISSING_CELLS = [
    *("", "NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "null", "NULL", "None"),
    *("#N/A", "#DIV/0!", "#NUM!", "#VALUE!"),
]
_TOTALS = ("total", "sum", "grand total")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_DECIMAL_POINT = re.compile(r"[-+]?\d*\.\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[,.]\d{3}")


def read_matrix(path: Path, name: str | None = None) -> Table:
    text = Delimited.open(path, name)
    name, notes, decimal = text.source.name, text.notes, _decimal_mark(text)
    if CLASS.casefold() in (title.casefold() for title in text.header):
        raise InputError(
            f"{name} has a column titled Class, so it looks like the class labels. "
            "The data matrix holds only names and numbers."
        )
    rows = text.read(MISSING_CELLS, decimal=decimal)
    cells = rows.set_index(0)
    if (is_class := cells.index.astype("str").str.casefold() == CLASS.casefold()).any():
        notes.append(f"Ignored the row named Class in {name}: labels are not a feature.")
        cells = cells[~is_class]
    if cells[max(at for at, title in enumerate(text.header) if title)].isna().any():
        text.require_whole_rows()
    cells = _without_untitled(_as_numbers(cells, text, decimal, notes), text)
    if cells.empty:
        raise InputError(f"{name} holds no numbers.")
    if (unnamed := cells.index == "").any():
        notes.append(f"Named {counted(int(unnamed.sum()), 'row')} of {name} 'unnamed'.")
    if decimal == ",":
        notes.append(f"Read the commas in {name} as decimal marks.")
    names = cells.index.where(~unnamed, "unnamed").rename(text.header[0])
    titles = [text.header[at] for at in map(int, cells.columns)]
    frame = pd.DataFrame(cells.to_numpy(np.float64), names, titles, copy=False)
    last = frame.iloc[-1]
    if str(last.name).casefold() in _TOTALS and np.allclose(frame.sum(), 2 * last, rtol=1e-3):
        notes.append(f"Ignored the last row of {name}, which is the sum of the others.")
        frame = frame.iloc[:-1]
    return Table(frame, text.source, tuple(notes))


def _decimal_mark(text: Delimited) -> str:
    cells = [cell.strip() for row in text.first_rows for cell in row[1:200]]
    with_comma = [cell for cell in cells if _DECIMAL_COMMA.fullmatch(cell)]
    with_point = [cell for cell in cells if _DECIMAL_POINT.fullmatch(cell)]
    mark, marked = (",", with_comma) if len(with_comma) > len(with_point) else (".", with_point)
    # Where a spreadsheet parts columns by semicolons, its decimal mark is a comma.
    may_part_thousands = mark == "," or any(cell.isdigit() for cell in cells)
    is_unusual = (mark == ",") != (text.delimiter == ";")
    if is_unusual and may_part_thousands and marked and all(map(_THOUSANDS.fullmatch, marked)):
        raise InputError(
            f"The '{mark}' in '{marked[0]}' in {text.source.name} may be a decimal mark or part "
            "thousands. Save the file without thousands separators, as plain CSV."
        )
    return mark


def _as_numbers(
    cells: pd.DataFrame, text: Delimited, decimal: str, notes: list[str]
) -> pd.DataFrame:
    """Drop the columns that are text throughout, and refuse text anywhere else."""
    annotations = []
    for at in [at for at, dtype in cells.dtypes.items() if dtype.kind not in "fiu"]:
        column, title = (
            cells[at].astype("str").str.strip().str.replace("−", "-"),
            text.header[int(str(at))],
        )
        column = column.mask(column.isin(MISSING_CELLS))
        # Swapping the marks makes a point that strays among decimal commas an error.
        swapped = column.str.translate(str.maketrans(",.", ".,")) if decimal == "," else column
        numbers = pd.to_numeric(swapped, errors="coerce")
        is_text = (numbers.isna() & column.notna()).to_numpy()
        if is_text.any() and not column.str.match(r"[-+<>]?[\d.,' ]+\W*$").any():
            annotations.append((at, title))
        elif is_text.any():
            row = int(is_text.argmax())
            raise InputError(
                f"{text.source.name} has text where a number belongs: {some_of([column.iloc[row]])}"
                f" in row '{cells.index[row]}', column '{title}'. Correct it, or leave the cell "
                "empty if the value is missing."
            )
        cells[at] = numbers
    if annotations:
        titles = some_of(title for _, title in annotations)
        notes.append(f"Ignored {counted(len(annotations), 'text column')} of the matrix: {titles}.")
    return cells.drop(columns=[at for at, _ in annotations])


def _without_untitled(cells: pd.DataFrame, text: Delimited) -> pd.DataFrame:
    untitled = [at for at in map(int, cells.columns) if not text.header[at]]
    for at in untitled:
        if cells[at].notna().any():
            raise InputError(f"Column {at + 1} of {text.source.name} has values but no name.")
    return cells.drop(columns=untitled)
