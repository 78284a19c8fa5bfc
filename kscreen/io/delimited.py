"""Delimited text: unpacking it, and finding its delimiter and header."""

import csv
import gzip
import io
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any

import pandas as pd
from bs4.dammit import UnicodeDammit

from kscreen.dataset import Source
from kscreen.errors import InputError
from kscreen.words import counted

MOST_BYTES = 4 * 2**30
_DELIMITERS = "\t;,"  # commas last, since they may be decimal marks
_SAMPLE_ROWS = 60
_OTHER_FORMATS = {b"PK\x03\x04": "a workbook or zip archive", b"\xd0\xcf\x11\xe0": "a workbook"}


@dataclass(frozen=True, eq=False)
class Delimited:
    source: Source
    content: bytes
    delimiter: str
    header: list[str]
    first_rows: list[list[str]]
    n_title_rows: int

    @classmethod
    def open(cls, path: Path, name: str | None, header_word: str | None = None) -> "Delimited":
        """Look at the top of a file. A row that holds `header_word` is its header."""
        name = name or path.name
        content = read_text(path, name)
        samples = {mark: _sample(content, mark) for mark in _DELIMITERS}
        delimiter = max(samples, key=lambda mark: _regularity(samples[mark]))
        rows = samples[delimiter]
        if not any(map(_filled, rows)):
            raise InputError(f"{name} is empty.")
        if _regularity(rows) == 0:
            raise InputError(
                f"{name} is not a table: no comma, tab or semicolon parts its columns."
            )
        top = _header_row(rows, header_word)
        body = [row for row in rows[top + 1 :] if _filled(row)]
        if not body:
            raise InputError(f"{name} has a header but no rows under it.")
        header = [cell.strip() for cell in rows[top]]
        if all(len(row) == len(header) + 1 for row in body) and any(row[-1] for row in body):
            header.insert(0, "")  # R writes no title over the row names
        if not any(header[1:]):
            raise InputError(f"The header of {name} names no column after the first.")
        source = Source(name, path.stat().st_size)
        return cls(source, content, delimiter, header, body, top)

    @property
    def notes(self) -> list[str]:
        skipped = f"Skipped {counted(self.n_title_rows, 'line')} above the header"
        return [f"{skipped} of {self.source.name}."] if self.n_title_rows else []

    def read(self, missing: list[str], **options: Any) -> pd.DataFrame:
        """Return the rows under the header. Columns are numbered, and the first stays text."""
        # The spare column shows a row that is too long, which pandas would cut or shift.
        spare = len(self.header)
        options["na_values"] = dict.fromkeys(range(1, spare + 1), missing)
        try:
            with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                frame: pd.DataFrame = pd.read_csv(
                    io.BytesIO(self.content),
                    sep=self.delimiter,
                    skiprows=self.n_title_rows + 1,
                    names=range(spare + any(len(row) > spare for row in self.first_rows)),
                    index_col=False,
                    converters={0: str.strip},
                    keep_default_na=False,
                    skipinitialspace=True,
                    **options,
                )
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            self.require_whole_rows()
            raise InputError(f"{self.source.name} cannot be read as a table: {error}") from None
        if frame.iloc[:, spare:].notna().any(axis=None):
            self.require_whole_rows()
        frame = frame.iloc[:, :spare]
        if (runaway := frame[0][frame[0].astype("str").str.contains(r"[\r\n]")]).size:
            start = runaway.iloc[0].splitlines()[0][:40]
            raise InputError(f"In {self.source.name}, a stray quote joins rows from '{start}' on.")
        return frame[(frame[0] != "") | frame.iloc[:, 1:].notna().any(axis=1)]

    def require_whole_rows(self) -> None:
        """Refuse the first row that has more or fewer cells than the header."""
        width = len(_trimmed(self.header))
        rows = enumerate(_rows(self.content, self.delimiter), start=1)
        for number, row in islice(rows, self.n_title_rows + 1, None):
            if _filled(row) and (len(row) < width or len(_trimmed(row)) > len(self.header)):
                raise InputError(
                    f"Row {number:,} of {self.source.name} ('{row[0][:40]}') has "
                    f"{counted(len(row), 'cell')}, but the header has {width:,}. The file may be "
                    "cut short, or a name may hold an unquoted delimiter."
                )


def _unpacked(path: Path, name: str) -> bytes:
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            content = io.BytesIO()
            while piece := stream.read(2**24):
                if content.write(piece) and content.tell() > MOST_BYTES:
                    raise InputError(f"{name} holds more than the limit of {MOST_BYTES >> 30} GiB.")
            return content.getvalue()
    except FileNotFoundError:
        raise InputError(f"There is no file at {path}.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{name} is a damaged or incomplete gzip file.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}.") from None


def read_text(path: Path, name: str) -> bytes:
    """Return a text file as UTF-8."""
    content = _unpacked(path, name)
    if kind := _OTHER_FORMATS.get(content[:4]):
        raise InputError(f"{name} is {kind}. Save it as CSV or TSV, and load that.")
    # A byte order mark decides. Statistical guessers misread tables, which hold few letters.
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text[:4096]:
        raise InputError(f"{name} is not a text file. Save the table as CSV or TSV.")
    return text.encode()


def _rows(content: bytes, delimiter: str) -> Iterator[list[str]]:
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    try:
        yield from csv.reader(text, delimiter=delimiter, skipinitialspace=True)
    except csv.Error:  # a cell longer than any name: the wrong delimiter, or an unclosed quote
        return


def _sample(content: bytes, delimiter: str) -> list[list[str]]:
    return list(islice(_rows(content, delimiter), _SAMPLE_ROWS)) or [[]]


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _trimmed(row: list[str]) -> list[str]:
    return row[: max((at + 1 for at, cell in enumerate(row) if cell.strip()), default=0)]


def _regularity(rows: list[list[str]]) -> int:
    """Count the rows that split into the commonest number of columns."""
    widths = [len(row) for row in rows if len(row) > 1]
    return widths.count(mode(widths)) if widths else 0


def _header_row(rows: list[list[str]], header_word: str | None) -> int:
    for at, row in enumerate(rows):
        if header_word and header_word.casefold() in (cell.strip().casefold() for cell in row):
            return at
    usual = mode([_filled(row) for row in rows if _filled(row) > 1] or [1])
    least = min(usual, max(2, usual - 1))
    return next(at for at, row in enumerate(rows) if _filled(row) >= least)
