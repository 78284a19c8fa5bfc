"""Tables as CSV or TSV."""

import gzip
import os
from pathlib import Path

import pandas as pd

from kscreen.errors import InputError

DELIMITERS = {"csv": ",", "tsv": "\t"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def table_bytes(table: pd.DataFrame, form: str) -> bytes:
    """Return a table as a file in which no name can act as a spreadsheet formula."""
    text = table.select_dtypes(exclude="number")
    safe = table.assign(**{column: text[column].map(_as_text) for column in text.columns})
    content = safe.to_csv(sep=DELIMITERS[form], index=False, lineterminator="\n")
    # Excel reads UTF-8 as such only after a byte order mark.
    return content.encode("ascii" if content.isascii() else "utf-8-sig")


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write TSV if the name says so, otherwise CSV. The file appears whole or not at all."""
    suffixes = [suffix.lower() for suffix in path.suffixes[-2:]]
    content = table_bytes(table, "tsv" if {".tsv", ".txt"} & set(suffixes) else "csv")
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_bytes(gzip.compress(content) if suffixes[-1:] == [".gz"] else content)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _as_text(cell: object) -> str:
    text = str(cell)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
