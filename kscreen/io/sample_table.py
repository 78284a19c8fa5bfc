"""What is known of each sample, gathered from the label file and from the matrix."""

import re
from typing import Any

import numpy as np
import pandas as pd

from kscreen.data.labels import CLASS, MISSING_LABELS, looks_like_classes
from kscreen.data.samples import (
    are_row_numbers,
    is_numbering,
    loose_name,
    match_names,
    n_alike,
)
from kscreen.errors import ChoiceError, InputError, SampleMismatchError
from kscreen.io.tables import Labels, Matrix, text_table
from kscreen.io.titles import CLASS_TITLES, NAME_TITLES, SAMPLE_TITLES

_MOST_NAME_COLUMNS = 40
_NUMBER = re.compile(r"(?!0\d)[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?", re.ASCII)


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


def gather(
    matrix: Matrix, labels: Labels | None, known: dict[str, pd.Series], notes: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Return the table, as text and by sample name, and the columns to seek the class in."""
    measured = matrix.numbers.index
    own = matrix.about_rows.set_axis(measured)
    if labels is None:
        return own, list(own.columns)
    table = (
        _in_order(labels, measured)
        if labels.is_in_order
        else _by_name(labels, known, measured, notes)
    )
    titles = list(table.columns)
    more = own.columns.difference(titles, sort=False)
    if len(more) and measured.is_unique and table.index.is_unique:
        matches = match_names(measured.tolist(), table.index.tolist(), [])
        own = own.loc[list(matches), more].rename(index=matches)
        table = table.join(own).fillna("")
    return table, titles


def _in_order(labels: Labels, measured: pd.Index) -> pd.DataFrame:
    if len(labels.frame) != len(measured):
        raise SampleMismatchError(
            f"{labels.source.name} has {len(labels.frame):,} labels and no sample names, but the "
            f"matrix has {len(measured):,} samples."
        )
    return labels.frame.set_axis(measured)


def best_names(columns: dict[str, pd.Series], others: list[pd.Series] | list[pd.Index]) -> str:
    """Return the column of sample names: the first, unless another matches the others better.

    Numbered rows can match numbered samples by accident, so a column titled as samples beats them.
    """
    counts = {
        title: max((n_alike(cells, names) for names in others), default=0)
        for title, cells in columns.items()
    }
    first, *rest = columns
    half = min([len(columns[first]), *map(len, others)]) / 2
    matching = [title for title in rest if counts[title] > half]
    titled = [title for title in matching if title in SAMPLE_TITLES or title.casefold() == "id"]
    if titled and first not in SAMPLE_TITLES and are_row_numbers(columns[first]):
        return max(titled, key=counts.__getitem__)
    best = max(matching, key=counts.__getitem__, default=first)
    return best if counts[best] > counts[first] - is_numbering(columns[first]) else first


def _by_name(
    labels: Labels, known: dict[str, pd.Series], measured: pd.Index, notes: list[str]
) -> pd.DataFrame:
    frame, file = labels.frame, labels.source.name
    if not known:
        raise InputError(f"{file} needs a column of sample names and one of classes.")
    if (title := best_names(known, [measured])) != next(iter(known)):
        notes.append(f"Took the sample names from column '{title}' of the labels.")
    if loose_name(title) in set(map(loose_name, measured.tolist())):
        frame, title = _with_header(frame, title, labels, notes), "Sample"
    if (frame[title] == "").any():
        raise InputError(f"A row of {file} has a label but no sample name.")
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


def class_title(
    table: pd.DataFrame,
    titles: list[str],
    chosen: str | None,
    where: str,
    notes: list[str],
    insists: bool,
) -> str | None:
    """Return the column of labels: the one chosen or titled Class, or the only one that fits."""
    wanted, among = (CLASS, titles) if chosen is None else (str(chosen), list(table.columns))
    for title in among:
        if title == wanted or (chosen is None and title in CLASS_TITLES):
            _refuse_merged(table[title], where)
    for spelling in (str.strip, loose_name):
        if found := [title for title in among if spelling(title) == spelling(wanted.strip())]:
            return found[0]
    fitting = [title for title in titles if looks_like_classes(table[title])]
    if chosen is None:
        titled = [title for title in fitting if title in CLASS_TITLES]
        only = titled or (titles if insists and len(titles) == 1 else fitting * (len(titles) < 3))
        if len(only) == 1:
            notes.append(f"Took the classes from '{only[0]}'.")
            return only[0]
        if not insists:
            return None
    missing = f"There is no column named '{wanted}' in {where}"
    if not (options := fitting or among):
        raise InputError(f"{missing}, and nothing else that could hold the labels.")
    raise ChoiceError(f"{missing}. Choose the labels", "class_column", options)


def _refuse_merged(cells: pd.Series, where: str) -> None:
    filled = cells[cells != ""]
    if 2 <= len(filled) <= len(cells) / 3 and filled.is_unique and cells.iloc[0]:
        raise InputError(
            f"In {where}, '{cells.name}' names each class once and is otherwise blank, as merged "
            "cells are. Unmerge them, and give every sample its class."
        )


def typed(table: pd.DataFrame, class_title: str | None, decimal: str) -> pd.DataFrame:
    """Make numbers of the columns that hold nothing else. Labels and codes like 007 stay text."""
    columns = {
        title: cells.array if title == class_title else _typed(cells.tolist(), decimal)
        for title, cells in table.items()
    }
    return pd.DataFrame(columns, table.index)


def _typed(cells: list[str], decimal: str) -> Any:
    known = [None if cell.casefold() in MISSING_LABELS else cell for cell in cells]
    if decimal == "," and _points_part_thousands(cells):
        known = [cell and cell.replace(".", "") for cell in known]
    if all(cell is None or _NUMBER.fullmatch(cell.replace(decimal, ".")) for cell in known):
        numbers = np.array([cell.replace(decimal, ".") if cell else "nan" for cell in known], float)
        is_whole = all(cell and cell.isdigit() and len(cell) < 16 for cell in known)
        return numbers.astype(np.int64) if is_whole else numbers
    return pd.array([cell and text for cell, text in zip(known, cells, strict=True)], "str")


def _points_part_thousands(cells: list[str]) -> bool:
    """As in a column of days with 800 and 1.300."""
    is_grouped = all(_GROUPED.fullmatch(cell) for cell in cells if "." in cell)
    return is_grouped and any("," in cell or (cell.isdigit() and len(cell) == 3) for cell in cells)
