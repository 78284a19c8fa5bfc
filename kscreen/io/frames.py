"""Tables whose columns have types already: DataFrames and Parquet files."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from kscreen.data.labels import label_text
from kscreen.errors import InputError
from kscreen.io import limits
from kscreen.io.grid import Block, Grid, Piece, block_of
from kscreen.io.packed import Packed, as_damage
from kscreen.io.titles import NAME_TITLES

Columns = list[pa.Array]
_SAMPLE_ROWS = 60
_UNNAMED = re.compile(r"^Unnamed: \d+$")  # as pandas titles a column that had no title
_BLOCK_CELLS, _FEWEST_BLOCK_ROWS = 2**21, 256


@dataclass(frozen=True, eq=False)
class Typed(Grid):
    blocks: Callable[[], Iterator[Columns]]

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, name: str) -> "Typed":
        if frame.empty:
            raise InputError(f"{name} is empty.")
        limits.require_shape(name, *frame.shape)
        *above, titles = (
            [_UNNAMED.sub("", label_text(title)) for title in frame.columns.get_level_values(level)]
            for level in range(frame.columns.nlevels)
        )
        index: Columns = []
        if not _is_default(frame.index) or not _names_rows(frame):
            titles, index = [str(frame.index.name or ""), *titles], [_array(frame.index)]
        step = _block_rows(len(titles))

        def blocks() -> Iterator[Columns]:
            for start in range(0, len(frame), step):
                columns = (_array(column) for _, column in frame.iloc[start : start + step].items())
                yield [*(names[start : start + step] for names in index), *columns]

        firsts = [[str(title or "")] * len(index) for title in frame.columns.names]
        above = [first + row for first, row in zip(firsts, above, strict=False)]
        return replace(cls._of(name, titles, blocks), above=above)

    @classmethod
    def of_parquet(cls, packed: Packed) -> "Typed":
        from pyarrow.parquet import ParquetFile

        name, kind = packed.name, "Parquet file"
        with packed.seekable() as stream, as_damage(name, kind):
            file = ParquetFile(stream)
            titles, written = file.schema_arrow.names, file.schema_arrow.pandas_metadata or {}
            limits.require_cells(name, file.metadata.num_rows * len(titles), limits.MOST_CELLS)
            index = [title for title in written.get("index_columns", []) if title in titles]
            order = sorted(range(len(titles)), key=lambda at: titles[at] not in index)
            first = file.schema_arrow.field(order[0])
            numbers = _stored_range(written, file.metadata.num_rows)
        has_names = first.name in NAME_TITLES or not _is_number(first.type)
        is_named = bool(index) or (has_names and _is_default(numbers))
        header = ["" if titles[at].startswith("__index_level_") else titles[at] for at in order]

        def blocks() -> Iterator[Columns]:
            with packed.seekable() as stream, as_damage(name, kind):
                start = 0
                for batch in ParquetFile(stream).iter_batches(_block_rows(len(titles))):
                    batch.validate(full=True)
                    numbering = [pa.array(numbers[start : (start := start + len(batch))])]
                    yield [
                        _plain(a) for a in numbering * (not is_named) + batch.select(order).columns
                    ]

        return cls._of(name, ([str(numbers.name or "")] if not is_named else []) + header, blocks)

    @classmethod
    def _of(cls, name: str, titles: list[str], blocks: Callable[[], Iterator[Columns]]) -> "Typed":
        columns = [_as_text(column[:_SAMPLE_ROWS]).to_pylist() for column in next(blocks(), [])]
        rows = [list(row) for row in zip(*columns, strict=True) if any(row)]
        return cls(name, [title.strip() for title in titles], rows, [], "", blocks)

    def read(
        self, convert: Callable[[Block], Piece], numeric: Collection[int], decimal: str
    ) -> Iterator[Piece]:
        wanted = set(numeric)
        for block in self.blocks():
            yield convert(
                block_of(
                    [
                        column.cast(pa.float64(), safe=False)
                        if at in wanted and _is_number(column.type)
                        else _as_text(column)
                        for at, column in enumerate(block)
                    ]
                )
            )


def _stored_range(written: dict[str, Any], n_rows: int) -> pd.RangeIndex:
    """pandas stores an index that is a range as its description, and not as a column."""
    for index in written.get("index_columns", []):
        if isinstance(index, dict):
            found = pd.RangeIndex(index["start"], index["stop"], index["step"], name=index["name"])
            if len(found) == n_rows:
                return found
    return pd.RangeIndex(n_rows)


def _block_rows(n_columns: int) -> int:
    return max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // n_columns)


def _is_default(index: pd.Index) -> bool:
    """Whether pandas made the index up. Any other range, such as 1 to n, names the rows."""
    is_from_zero = isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1)
    return is_from_zero and index.name is None


def _names_rows(frame: pd.DataFrame) -> bool:
    """Whether the first column holds names, as after `read_csv` with no index."""
    return frame.columns[0] in NAME_TITLES or frame.dtypes.iloc[0].kind not in "fiu"


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind))


def _array(column: pd.Series | pd.Index) -> pa.Array:
    if column.dtype.kind in "fiu":
        return pa.array(column.to_numpy(float, na_value=float("nan")), from_pandas=True)
    return pa.array([label_text(cell) for cell in column.tolist()], pa.string())


def _plain(column: pa.Array) -> pa.Array:
    return column if _is_number(column.type) else _array(column.to_pandas())


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type):  # Arrow would write a long id with an exponent.
        return pa.array([label_text(cell) for cell in column.to_pylist()], pa.string())
    return column.cast(pa.string()).fill_null("")
