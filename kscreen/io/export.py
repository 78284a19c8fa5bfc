"""Tables as CSV or TSV."""

import gzip
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from kscreen.errors import InputError
from kscreen.io.inputs import refuse_to_overwrite

DELIMITERS = {"csv": ",", "tsv": "\t"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\n")
_HARMLESS = re.compile(r"[-+](\d+\.?\d*)?", re.ASCII)  # as the classes -1 and 1, or + and -


def table_bytes(table: pd.DataFrame, form: str) -> bytes:
    """Return a table as a file in which no name can act as a spreadsheet formula."""
    text = table.select_dtypes(exclude="number")
    safe = table.assign(**{column: text[column].map(_as_text) for column in text.columns})
    safe = safe.rename(columns=_as_text)
    content = safe.to_csv(sep=DELIMITERS[form], index=False, lineterminator="\n")
    # Excel reads UTF-8 as such only after a byte order mark.
    return content.encode("ascii" if content.isascii() else "utf-8-sig")


def form_of(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} would not be a workbook. Name it .csv, which Excel opens.")
    return "tsv" if suffix in (".tsv", ".txt") else "csv"


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write TSV if the name says so, otherwise CSV."""
    content = table_bytes(table, form_of(path))
    write_bytes(gzip.compress(content) if path.suffix.lower() == ".gz" else content, path)


def write_bytes(content: bytes, path: Path) -> None:
    """A file appears whole or not at all."""
    try:
        refuse_to_overwrite(path)
        if path.exists() and not path.is_file():  # a pipe or a device
            path.write_bytes(content)
            return
        with replacing(path.resolve()) as file:
            file.write(content)
    except OSError as error:
        raise unwritable(path, error) from None


def unwritable(path: Path, error: OSError) -> InputError:
    advice = " If it is open in Excel, close it." if isinstance(error, PermissionError) else ""
    return InputError(f"{path} cannot be written: {error.strerror}.{advice}")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _as_text(cell: object) -> str:
    text = "" if cell is pd.NA or cell != cell else str(cell).replace("\r", "\n")  # It is quoted.
    return (
        f"'{text}" if text.startswith(_FORMULA_STARTS) and not _HARMLESS.fullmatch(text) else text
    )
