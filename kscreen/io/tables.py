"""One file as it was understood, before it meets the other."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.data.dataset import Source

ROWS, COLUMNS = "rows", "columns"


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    source: Source = Source("", 0)
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()  # to choose from, if there are several
    sheet: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Labels(Table):
    """What is known of each sample, as text. The sample names are one of the columns."""

    frame: pd.DataFrame
    decimal: str = "."
    is_in_order: bool = False  # whether it names no samples, but follows the matrix


@dataclass(frozen=True, eq=False, kw_only=True)
class Matrix(Table):
    """The numbers as the file lays them out, and the text beside and among them."""

    numbers: pd.DataFrame
    about_rows: pd.DataFrame  # a row for each row of `numbers`
    about_columns: pd.DataFrame  # a row for each column of `numbers`
    is_low: NDArray[np.bool_] | None = None  # where a gap is a value below the detection limit
    samples_in: str | None = None  # ROWS or COLUMNS, if the format fixes it
    corner: str = ""  # the title over the names of the rows
    decimal: str = "."
    text_places: dict[str, int] = field(default_factory=dict)  # numeric columns before each
    labels: Labels | None = None  # from another sheet of the same file

    def noting(self, *notes: str) -> "Matrix":
        return replace(self, notes=(*self.notes, *notes))

    def transposed(self) -> "Matrix":
        return replace(
            self,
            numbers=self.numbers.T,
            about_rows=self.about_columns,
            about_columns=self.about_rows,
            is_low=None if self.is_low is None else self.is_low.T,
        )

    def with_rows(self, kept: NDArray[np.bool_]) -> "Matrix":
        if kept.all():
            return self
        places = np.flatnonzero(kept)
        is_run = len(places) and places[-1] - places[0] + 1 == len(places)
        rows = slice(places[0], places[-1] + 1) if is_run else places  # a run needs no copy
        return replace(
            self,
            numbers=self.numbers.iloc[rows],
            about_rows=self.about_rows.iloc[rows].reset_index(drop=True),
            is_low=None if self.is_low is None else self.is_low[rows],
        )

    def with_columns(self, kept: NDArray[np.bool_]) -> "Matrix":
        return self if kept.all() else self.transposed().with_rows(kept).transposed()


def text_table(columns: Iterable[tuple[str, Any]], n_rows: int) -> pd.DataFrame:
    """Return titled columns of text. A repeated title is numbered."""
    frame: dict[str, pd.Series] = {}
    for title, cells in columns:
        unique, count = title, 1
        while unique in frame:
            unique = f"{title} ({(count := count + 1)})"
        frame[unique] = pd.Series(pd.array(cells, "str"))
    return pd.DataFrame(frame, pd.RangeIndex(n_rows))
