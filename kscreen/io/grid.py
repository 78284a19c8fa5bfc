"""A table of cells under a header, whatever kind of file it came from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kscreen.io import limits
from kscreen.words import counted

Row = list[str]
Block = list[pa.Array]  # some rows, as one array for each column: of text, or of float64
Piece = TypeVar("Piece")


@dataclass(frozen=True, eq=False)
class Grid(ABC):
    name: str
    header: Row
    first_rows: list[Row]  # as wide as the header
    above: list[Row]  # the rows over the header
    delimiter: str  # empty where no text was parted

    @abstractmethod
    def read(
        self, convert: Callable[[Block], Piece], numeric: Collection[int], decimal: str
    ) -> Iterator[Piece]:
        """Convert the rows, a block at a time. `numeric` columns come as float64 where they can."""

    @property
    def notes(self) -> list[str]:
        skipped = f"Skipped {counted(len(self.above), 'line')} above the header of {self.name}."
        return [skipped] if self.above else []

    def top_rows(self, count: int) -> list[Row]:
        rows = self.first_rows if count <= len(self.first_rows) else self.as_text().to_numpy()
        return [list(row) for row in rows[:count]]

    def as_text(self) -> pd.DataFrame:
        """Return every row that is not blank. Columns are numbered."""
        blocks, n_rows = [[pa.array([], pa.string())] * len(self.header)], 0
        for block in self.read(_without_blank_rows, (), "."):
            blocks.append(block)
            n_rows += len(block[0])
            limits.require_cells(self.name, n_rows * len(self.header), limits.MOST_TEXT_CELLS)
        columns = (text_of(pa.chunked_array(arrays)) for arrays in zip(*blocks, strict=True))
        return pd.DataFrame(dict(enumerate(columns)))


def _without_blank_rows(block: Block) -> Block:
    is_blank = np.ones(len(block[0]), bool)
    for column in block:
        is_blank &= np.asarray(pc.equal(pc.utf8_trim_whitespace(column), ""))
        if not is_blank.any():
            return block
    return [column.filter(~is_blank) for column in block]


def text_of(column: pa.ChunkedArray) -> pd.Series:
    return pd.Series(pd.array(pc.utf8_trim_whitespace(column), "str"))
