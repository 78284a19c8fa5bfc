"""What is known of each sample, gathered from the label file and from the matrix."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kscreen.common.arrays import Places
from kscreen.data.labels import CLASS, MISSING_LABELS, is_unknown
from kscreen.data.names import are_row_numbers, is_numbering, n_alike, n_matching, rows_for
from kscreen.errors import InputError, SampleMismatchError
from kscreen.io.cells import LOW, Marks, as_numbers, bound_of, is_gap, is_word, marks_of
from kscreen.io.tables import Axis, Labels, text_table
from kscreen.io.titles import CLASS_TITLES, NAME_TITLES, SAMPLE_TITLES

_MOST_NAME_COLUMNS = 40
_CODE = re.compile(r"0\d.*|\d{16,}")  # It would not survive as a number.


def name_columns(labels: Labels | None, class_column: str | None) -> dict[str, pd.Series]:
    """Return the columns that may hold the sample names, the first of all foremost."""
    if labels is None or labels.is_in_order:
        return {}
    frame, wanted = labels.frame, (class_column or CLASS).casefold()
    titles = [title for title in frame.columns if title.casefold() != wanted]
    return {
        title: frame[title]
        for title in titles[:_MOST_NAME_COLUMNS]
        if title == titles[0]
        or 2 * len(set(frame[title].tolist())) > len(frame)
        or title in NAME_TITLES
    }


def best_names(columns: dict[str, pd.Series], others: list[Any]) -> str:
    """Return the column of sample names: the first, unless another matches the others better.

    Numbered rows can match numbered samples by accident, so a column titled as samples beats them.
    """
    first, *rest = columns
    if not rest or not others:
        return first
    counts = {
        title: max(n_matching(cells, names) for names in others) for title, cells in columns.items()
    }
    half = min([len(columns[first]), *map(len, others)]) / 2
    matching = [title for title in rest if counts[title] > half]
    titled = [title for title in matching if title in SAMPLE_TITLES or title.casefold() == "id"]
    if titled and first not in SAMPLE_TITLES and are_row_numbers(columns[first]):
        return max(titled, key=counts.__getitem__)
    best = max(matching, key=counts.__getitem__, default=first)
    wins_a_tie = is_numbering(columns[first])
    return (
        best
        if counts[best] > counts[first] or wins_a_tie and counts[best] == counts[first]
        else first
    )


def labels_for(
    samples: Axis, labels: Labels, known: dict[str, pd.Series], notes: list[str]
) -> tuple[pd.DataFrame, Places]:
    """Return the labels' columns with a row for each sample, and each one's row there or -1."""
    if labels.is_in_order:
        if len(labels.frame) != len(samples):
            raise SampleMismatchError(
                f"{labels.source.name} has {len(labels.frame):,} labels and no sample names, but "
                f"the matrix has {len(samples):,} samples."
            )
        return labels.frame, np.arange(len(samples))
    table = _by_name(labels, known, samples.names, notes)
    rows = rows_for(samples.names.tolist(), table.index.tolist(), notes)
    table = (
        table.take(rows)
        if rows.min() >= 0
        else table.reset_index(drop=True).reindex(rows, fill_value="")
    )
    return table.reset_index(drop=True), rows


def with_labels(samples: Axis, table: pd.DataFrame) -> Axis:
    """Of two columns with one title, that of the labels stays."""
    own = samples.about.drop(columns=table.columns, errors="ignore")
    return replace(samples, about=pd.concat([table, own], axis=1))


def _by_name(
    labels: Labels, known: dict[str, pd.Series], measured: pd.Index, notes: list[str]
) -> pd.DataFrame:
    frame, file = labels.frame, labels.source.name
    if not known:
        raise InputError(f"{file} needs a column of sample names and one of classes.")
    if (title := best_names(known, [measured])) != next(iter(known)):
        notes.append(f"Took the sample names from column '{title}' of the labels.")
    if title not in NAME_TITLES and n_alike(measured, [title]):
        frame, title = _with_header(frame, title, labels, notes), "Sample"
    if (is_unnamed := frame[title] == "").any():  # One with no class may be a row of units.
        classes = [each for each in frame.columns if each in CLASS_TITLES] or frame.columns
        if (frame.loc[is_unnamed, classes] != "").any(axis=None):
            raise InputError(f"A row of {file} has a label but no sample name.")
        frame = frame[~is_unnamed]
    return frame.set_index(title)


def _with_header(frame: pd.DataFrame, title: str, labels: Labels, notes: list[str]) -> pd.DataFrame:
    if frame.shape[1] != 2:
        raise InputError(
            f"{labels.source.name} has sample '{title}' where its header should be. Add a first "
            "row that titles the columns, with Class over the labels."
        )
    notes.append(f"{labels.source.name} has no header; read it as sample names and classes.")
    other = frame.columns.drop(title)[0]
    columns = [("Sample", [title, *frame[title]]), (CLASS, [other, *frame[other]])]
    return text_table(columns, len(frame) + 1)


def keyed_columns(cells: list[str], mark: str) -> dict[str, list[str]]:
    """Part cells like 'sex: F; age: 54', which need not list their keys in one order."""
    keyed: dict[str, list[str]] = {}
    for sample, cell in enumerate(cells):
        pairs = [part.partition(":") for part in cell.split(mark)]
        if not all(colon for _, colon, _ in pairs):
            pairs = [cell.partition(":") if ":" in cell else ("", ":", cell)]
        for key, _, value in pairs if cell.strip() else ():
            column = keyed.setdefault(key.strip(), [""] * len(cells))
            column[sample] = "; ".join(filter(None, (column[sample], value.strip())))
    return keyed


def typed(
    table: pd.DataFrame, class_title: str | None, delimiter: str, notes: list[str]
) -> pd.DataFrame:
    """Make numbers of the columns that hold nothing else. Labels and codes like 007 stay text."""
    columns = {
        title: cells.array if title == class_title else _typed(cells, delimiter, notes)
        for title, cells in table.items()
    }
    return pd.DataFrame(columns, table.index)


def _typed(column: pd.Series, delimiter: str, notes: list[str]) -> Any:
    places: dict[str, int] = {}
    codes = np.array([places.setdefault(cell, len(places)) for cell in column.tolist()], np.intp)
    cells = list(places)
    known = ["" if is_gap(cell) or is_unknown(cell) else cell for cell in cells]
    texts = [None if cell.casefold() in MISSING_LABELS else cell for cell in cells]
    if any(map(is_word, known)) or any(map(_CODE.fullmatch, known)):
        return pd.array(texts, "str").take(codes)
    marks = _marks(known, delimiter)
    values, is_other = as_numbers(pa.array(known, pa.string()), marks)
    censored = [known[at] for at in np.flatnonzero(is_other)]
    are_few = is_other[codes].sum() < np.isfinite(values)[codes].sum() or not any(texts)
    if not are_few or not all(map(bound_of, censored)):
        return pd.array(texts, "str").take(codes)
    values = np.where(np.isinf(values), np.nan, values)
    if censored:
        values[is_other] = [_stand_in(cell, values, marks) for cell in censored]
        notes.append(
            f"In '{column.name}', values like '{censored[0]}' count as half of a lower limit, or "
            "as an upper one."
        )
    return values[codes].astype(np.int64) if all(map(str.isdigit, known)) else values[codes]


def _marks(cells: list[str], delimiter: str) -> Marks:
    """A doubtful mark parts thousands beside numbers like 800, or where commas part the cells."""
    marks = marks_of(cells, delimiter)
    has_hundreds = any(cell.isdigit() and len(cell) == 3 for cell in cells)
    if marks.doubtful and (has_hundreds or delimiter == ","):
        return Marks("." if marks.decimal == "," else ",", parts_thousands=True)
    return marks._replace(parts_thousands=True)


def _stand_in(cell: str, values: np.ndarray, marks: Marks) -> float:
    """Half of a lower limit, or an upper one. Where none is stated, the column's own end."""
    stated = as_numbers(pa.array([cell.lstrip("<>=≤≥ ")]), marks).values[0]
    if bound_of(cell) == LOW:
        limit = np.nanmin(values) if np.isnan(stated) else stated
        return float(limit - abs(limit) / 2)
    return float(np.nanmax(values) if np.isnan(stated) else stated)
