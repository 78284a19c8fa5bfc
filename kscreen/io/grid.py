"""A table of cells under a header, whatever kind of file it came from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kscreen.common.words import counted
from kscreen.io import limits

Row = list[str]
Piece = TypeVar("Piece")


@dataclass(frozen=True)
class FlatBlock:
    """Rows of text, end to end. An array for each of a million columns would cost gigabytes."""

    cells: pa.Array
    width: int

    def __len__(self) -> int:
        return len(self.cells) // self.width

    def __getitem__(self, column: int) -> pa.Array:
        return self.of_columns([column])

    def of_columns(self, columns: Sequence[int]) -> pa.Array:
        return self.cells.take((np.arange(len(self))[:, None] * self.width + columns).ravel())


Block: TypeAlias = pa.RecordBatch | FlatBlock  # some rows; each column is text, or float64


@dataclass(frozen=True, eq=False)
class Grid(ABC):
    name: str
    header: Row
    first_rows: list[Row]  # as wide as the header
    above: list[Row]  # the rows over the header
    delimiter: str  # empty where no text was parted
    n_ragged: int = field(default=0, kw_only=True)  # first rows that may end early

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
        blocks, n_rows = [block_of([pa.array([], pa.string())] * len(self.header))], 0
        for block in self.read(_without_blank_rows, (), "."):
            blocks.append(block)
            n_rows += len(block)
            limits.require_cells(self.name, n_rows * len(self.header), limits.MOST_TEXT_CELLS)
        columns = map(text_of, pa.Table.from_batches(blocks).columns)
        return pd.DataFrame(dict(enumerate(columns)))


def block_of(columns: list[pa.Array]) -> pa.RecordBatch:
    return pa.record_batch(columns, names=list(map(str, range(len(columns)))))


def _without_blank_rows(block: Block) -> pa.RecordBatch:
    if isinstance(block, FlatBlock):
        block = block_of([block[at] for at in range(block.width)])
    is_blank = np.ones(len(block), bool)
    for column in block.columns:
        is_blank &= np.asarray(pc.equal(pc.utf8_trim_whitespace(column), ""))
        if not is_blank.any():
            return block
    return block.filter(~is_blank)


def text_of(column: pa.ChunkedArray) -> pd.Series:
    return pd.Series(pd.array(pc.utf8_trim_whitespace(column), "str"))
