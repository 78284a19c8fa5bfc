"""Lists of features that a user types, pastes or brings as a file."""

import csv
import re
from collections.abc import Container
from pathlib import Path

from kscreen.errors import InputError
from kscreen.io.delimited import Delimited, read_text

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


def read_names(path: Path, known: Container[str]) -> tuple[str, ...]:
    names = split_names(read_text(path, path.name).decode(), known)
    if not names:
        raise InputError(f"{path.name} is empty.")
    return names[1:] if names[0] not in known and _HEADER.fullmatch(names[0]) else names


def read_groups(path: Path, name: str | None = None) -> list[tuple[str, str]]:
    """Read features and their groups from the first two columns. A header does no harm."""
    text = Delimited.open(path, name)
    rows = text.read(["", "NA"], dtype={1: str}).dropna(subset=1)
    return [(text.header[0], text.header[1]), *zip(rows[0], rows[1], strict=True)]
