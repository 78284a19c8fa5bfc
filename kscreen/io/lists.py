"""Lists of features that a user types, pastes or brings as a file."""

import csv
import re
from collections.abc import Container
from os import PathLike
from pathlib import Path

import pandas as pd

from kscreen.errors import InputError
from kscreen.io.packed import Packed
from kscreen.io.parts import Parts, grid_of, is_text
from kscreen.io.text import lines_of
from kscreen.io.titles import NAME_TITLES

_LONGEST_LIST = 2**26
_HEADER = re.compile(r"(feature|gene|probe|marker|candidate|symbol|name|id)[\w ]*", re.IGNORECASE)


def split_names(text: str, known: Container[str]) -> tuple[str, ...]:
    """Split at line breaks, and at commas, tabs or spaces within a line that is not one name."""
    names = []
    for line in filter(None, map(str.strip, text.splitlines())):
        cells = [line] if line in known else next(csv.reader([re.sub(r"[\t;]", ",", line)]))
        for cell in map(str.strip, cells):
            words = cell.split()
            names += words if cell not in known and all(w in known for w in words) else [cell]
    return tuple(names)


def read_names(path: Path, known: Container[str], name: str | None = None) -> tuple[str, ...]:
    """Read a list, or the one column of a table that holds names of features."""
    part, name = only_part(path, name)
    names = _column_of_names(part, name, known)
    if names is None:
        names = tuple(filter(None, split_names(_text_of(part, name), known)))
    if names and names[0] not in known and (names[0] in NAME_TITLES or _HEADER.fullmatch(names[0])):
        names = names[1:]
    if not names:
        raise InputError(f"{name} is empty.")
    return names


def _column_of_names(part: Packed, name: str, known: Container[str]) -> tuple[str, ...] | None:
    """Return None for text that is no table, or has names in more than one column."""
    try:
        grid = grid_of(part, name)
        body = grid.as_text()
    except InputError:
        if is_text(part):
            return None
        raise
    columns = [[title, *body[at].tolist()] for at, title in enumerate(grid.header)]
    counts = [sum(cell in known for cell in column) for column in columns]
    title, *names = columns[counts.index(most := max(counts))]
    n_elsewhere = sum(counts) - most + sum(cell in known for row in grid.above for cell in row)
    is_table = bool(names and most) and (not n_elsewhere or title in NAME_TITLES)
    if is_text(part) and (grid.delimiter == " " or not is_table):
        return None
    return tuple(filter(None, ([title] if title in known else []) + names))


def read_groups(path: Path, name: str | None = None) -> list[tuple[str, str]]:
    """Read features and their groups from the first two columns. A header does no harm."""
    grid = grid_of(*only_part(path, name))
    if len(grid.header) < 2:
        raise InputError(f"{grid.name} needs a column of features and one of their groups.")
    cells = grid.as_text()
    pairs = [(grid.header[0], grid.header[1]), *zip(cells[0], cells[1], strict=True)]
    return [(feature, group) for feature, group in pairs if group not in ("", "NA")]


def read_as_text(given: object, name: str | None, role: str) -> pd.DataFrame:
    """Return a file or DataFrame as text under its header. `attrs["name"]` is what to call it."""
    is_path = isinstance(given, str | PathLike)
    part, name = only_part(given, name) if is_path else (given, name or f"your {role}")
    grid = grid_of(part, name)
    table = grid.as_text().set_axis(grid.header, axis=1)
    table.attrs["name"] = name
    return table


def text_of_file(path: Path, name: str | None) -> tuple[str, str]:
    """Return the text of a file, packed or not, and its name."""
    part, name = only_part(path, name)
    return _text_of(part, name), name


def _text_of(part: Packed, name: str) -> str:
    with lines_of(part) as text:
        lines = text.take(_LONGEST_LIST)
    if len(lines) >= _LONGEST_LIST:
        raise InputError(f"{name} is longer than the limit of {_LONGEST_LIST >> 20} MB for a list.")
    return lines


def only_part(path: object, name: str | None) -> tuple[Packed, str]:
    parts = Parts.of(path, name, "list")
    filled = [part for part in parts.by_name.values() if part.head(64).strip(b"\xef\xbb\xbf")]
    if len(filled) > 1:
        raise InputError(f"{parts.source.name} holds several tables. Save the list on its own.")
    return (filled or list(parts.by_name.values()))[0], parts.source.name
