"""Delimited text, parsed by Arrow a block of lines at a time."""

import io
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kscreen.common.threads import in_order
from kscreen.common.words import counted
from kscreen.errors import InputError
from kscreen.io import layout, limits
from kscreen.io.cells import MISSING_CELLS
from kscreen.io.grid import Block, FlatBlock, Grid, Piece, Row
from kscreen.io.packed import Packed
from kscreen.io.text import Lines, lines_of

_SAMPLE_LINES, _MOST_TOP_LINES, _MOST_TOP_CHARACTERS = 40, 50_000, 2**20
_LONGEST_PREAMBLE = 100
_CELL = re.compile(r"[\t,;]+")
# GEO, SomaLogic and the Metabolomics Workbench mark where their table starts and ends.
_FRAMED = re.compile(r'"?(?:!Series_|!Checksum|\^[A-Z]{4}|#METABOLOMICS WORKBENCH)')
_TABLE_START = re.compile(r'(?i)"?[!^]?\w*(?:table_begin|_data_start)"?[\s,;]*$')
_TABLE_END = re.compile(r'(?im)^"?[!^]?\w*_(?:table|data)_end\b')
_BLOCK_CHARACTERS, _BLOCK_LINES, _LARGEST_BLOCK = 3 * 2**19, 256, 2**24
_MOST_LINES_IN_A_CELL = 50
_MOST_THREADS = 4
_FEWEST_TO_SPLIT = 3000  # columns; Arrow's parser is slow to set up for each
_MOST_ARROW_COLUMNS = 30_000  # Arrow's parser reserves kilobytes for each


@dataclass(frozen=True, eq=False)
class Delimited(Grid):
    packed: Packed
    n_top_lines: int  # down to the end of the header
    has_spaced_quotes: bool  # which Arrow would keep in the cell
    is_stripped: bool
    is_framed: bool

    @classmethod
    def open(cls, packed: Packed) -> "Delimited":
        name = packed.name
        with lines_of(packed) as text:
            lines, n_before = _top_lines(text)
        if not any(line.strip(' \t\n,;"') for line in lines):
            raise InputError(f"{name} is empty.")
        delimiter = packed.delimiter or layout.find_delimiter(lines[n_before:] or lines, name)
        filled = [pair for pair in layout.rows_of(lines, delimiter) if any(map(str.strip, pair[1]))]
        if not filled:
            raise InputError(f"{name} is not a table, or a quote in its first row is never closed.")
        rows = [row for _, row in filled]
        start = min(sum(number <= n_before for number, _ in filled), len(rows) - 1)
        top = start + layout.find_header(rows[start:])
        header = _titles(rows[top], body := rows[top + 1 :])
        limits.require_shape(name, 1, len(header))
        first_rows = [(row + [""] * (len(header) - len(row)))[: len(header)] for row in body]
        is_spaced = delimiter != " " and any(f'{delimiter} "' in line for line in lines)
        return cls(
            name,
            header,
            first_rows,
            rows[:top],
            delimiter,
            packed,
            filled[top][0],
            is_spaced,
            _is_stripped("".join(lines[filled[top][0] :]), body, header, delimiter),
            bool(n_before),
        )

    def read(
        self, convert: Callable[[Block], Piece], numeric: Collection[int], decimal: str
    ) -> Iterator[Piece]:
        parse = partial(self._parse, cache(partial(self._arrow_options, numeric, decimal)))
        with lines_of(self.packed) as text:
            yield from in_order(
                lambda block: convert(parse(*block)),
                enumerate(self._blocks(text)),
                most=_MOST_THREADS,
            )

    def _blocks(self, text: Lines) -> Iterator[str]:
        for _ in range(self.n_top_lines):
            text.take()
        size = min(max(_BLOCK_CHARACTERS, 8 * _BLOCK_LINES * len(self.header)), _LARGEST_BLOCK)
        while block := text.take(size):
            if self.is_framed and (end := _table_end(block)) is not None:
                yield from filter(None, [block[:end]])
                return
            is_in_a_cell = '"' in block and block.count('"') % 2
            yield block + _rest_of_cell(text) if is_in_a_cell else block

    def _row_name(self, block: int, line: int) -> str:
        """Lines are counted only for an error, since that would slow every file."""
        with lines_of(self.packed) as text:
            n_before = sum(each.count("\n") for each in islice(self._blocks(text), block))
        return f"{self.n_top_lines + n_before + line:,} of {self.name}"

    def _arrow_options(
        self, numeric: Collection[int], decimal: str
    ) -> list[pyarrow.csv.ConvertOptions]:
        """Return the ways to try: numbers where they are expected, then text throughout."""
        if self.has_spaced_quotes or len(self.header) > _MOST_ARROW_COLUMNS:
            return []
        as_text = dict.fromkeys(map(str, range(len(self.header))), pa.string())
        as_numbers = as_text | dict.fromkeys(map(str, numeric), pa.float64())
        return [
            pyarrow.csv.ConvertOptions(
                column_types=types,
                null_values=MISSING_CELLS,
                decimal_point=decimal,
                check_utf8=False,
            )
            for types in (([as_numbers] if numeric else []) + [as_text])
        ]

    def _split(self, text: str) -> FlatBlock | None:
        """Part lines of one width, in which quotes only stand around whole cells."""
        lines = pa.array(text.removesuffix("\n").split("\n"), pa.string())
        rows = pc.split_pattern(lines, self.delimiter)
        if set(rows.value_lengths().to_pylist()) != {len(self.header)}:
            return None
        cells = rows.flatten()
        if n_quotes := text.count('"'):
            is_quoted = pc.and_(pc.starts_with(cells, '"'), pc.ends_with(cells, '"'))
            if 2 * is_quoted.true_count != n_quotes:
                return None
            cells = pc.ascii_trim(cells, '"')
        return FlatBlock(cells, len(self.header))

    def _parse(
        self, options: Callable[[], list[pyarrow.csv.ConvertOptions]], block: int, text: str
    ) -> Block:
        if len(self.header) > _FEWEST_TO_SPLIT and (split := self._split(text)):
            return split
        ways = options()
        content, titles = text.encode(), list(map(str, range(len(self.header) if ways else 1)))
        has_quotes = '"' in text
        reading = pyarrow.csv.ReadOptions(
            use_threads=False, block_size=len(content) + 1, column_names=titles
        )
        parsing = pyarrow.csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=has_quotes)
        for converting in ways:
            with suppress(pa.ArrowInvalid):
                table = pyarrow.csv.read_csv(pa.py_buffer(content), reading, parsing, converting)
                if table.num_rows:
                    return table.combine_chunks().to_batches()[0]
        cells = [cell for row in self._evened(block, text) for cell in row]
        return FlatBlock(pa.array(cells, pa.string()), len(self.header))

    def _evened(self, block: int, text: str) -> Iterator[Row]:
        """Yield rows that are as wide as the header, from a block in which not all of them are."""
        width, needed = len(self.header), len(layout.trimmed(self.header))
        rows = list(layout.rows_of(io.StringIO(text), self.delimiter))
        n_lines = text.count("\n") + (not text.endswith("\n"))
        if (n_read := rows[-1][0] if rows else 0) < n_lines:
            raise InputError(f"A quote in row {self._row_name(block, n_read + 1)} is never closed.")
        is_stripped = text.endswith("\n") and (
            self.is_stripped
            or _is_stripped(text, [row for _, row in rows], self.header, self.delimiter)
        )
        last_whole = max(
            (number for number, row in rows if len(row) >= needed and row[-1]), default=0
        )
        filled = [number for number, row in rows if any(map(str.strip, row))]
        ragged = filled[: self.n_ragged] if block == 0 else []
        for number, row in rows:
            if number in ragged:
                row = row + [""] * (width - len(row))
            if not any(map(str.strip, row)) or (len(row) < needed and row[0][:1] in ("#", "!")):
                continue
            if len(row) < needed and layout.is_footnote(row) and number > last_whole:
                row = [self.delimiter.join(row), *[""] * width][:width]
            if (len(row) < needed and not is_stripped) or any(map(str.strip, row[width:])):
                raise InputError(
                    f"Row {self._row_name(block, number)} ('{row[0][:40].strip()}') has "
                    f"{counted(len(row), 'cell')}, but the header has {needed:,}. The file may be "
                    "cut short, or a name may hold an unquoted delimiter."
                )
            yield row if len(row) == width else (row + [""] * width)[:width]


def _top_lines(text: Lines) -> tuple[list[str], int]:
    """Return enough lines to tell the layout, and how many lie before a table that is framed."""
    lines: list[str] = []
    n_plain = n_characters = n_before = 0
    while len(lines) < _MOST_TOP_LINES and (line := text.take()):
        if n_before and _TABLE_END.match(line):
            break
        lines.append(line)
        if _TABLE_START.match(line):
            n_plain, n_characters, n_before = 0, 0, len(lines)
        elif (n_before or not _FRAMED.match(lines[0])) and _is_plain(line, len(lines) - n_before):
            n_plain, n_characters = n_plain + 1, n_characters + len(line)
        if n_plain >= _SAMPLE_LINES or (n_plain > 5 and n_characters > _MOST_TOP_CHARACTERS):
            break
    return lines, n_before


def _table_end(block: str) -> int | None:
    """The pattern alone would take as long as the parsing."""
    found = _TABLE_END.search(block) if "_end" in block or "_END" in block else None
    return found.start() if found else None


def _is_plain(line: str, number: int) -> bool:
    """Whether a line seems a row of data, and no comment, setting or indented heading."""
    if number > _LONGEST_PREAMBLE:
        return True
    is_narrow = len(_CELL.findall(line[:1000].rstrip(" \t\n,;"))) < 2 and len(line) < 1000
    return not (is_narrow or line.lstrip('"').startswith(("#", "!", "\t\t", ",,", ";;")))


def _is_stripped(text: str, rows: list[Row], header: Row, delimiter: str) -> bool:
    """An editor that strips the white space off each line takes the last empty cells with it."""
    n_short = sum(1 < len(row) < len(header) for row in rows)
    return delimiter == "\t" and "\t\n" not in text and n_short + ("\t\t" in text) > 1


def _titles(row: Row, body: list[Row]) -> Row:
    header = [" ".join(cell.split()) if "\n" in cell else cell.strip() for cell in row]
    is_one_short = all(len(row) == len(header) + 1 for row in body) and any(r[-1] for r in body)
    return ([""] if is_one_short else []) + header  # R writes no title over the row names


def _rest_of_cell(text: Lines) -> str:
    """Return the lines up to the one that closes a quote."""
    lines = [text.take()]
    while lines[-1].count('"') % 2 == 0 and len(lines) < _MOST_LINES_IN_A_CELL:
        lines.append(text.take())
    return "".join(lines)
