"""The tables that a file holds: one, or the sheets of a workbook, or the files of an archive."""

from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from kscreen.data.dataset import Source
from kscreen.errors import ChoiceError, InputError
from kscreen.io.delimited import Delimited
from kscreen.io.frames import Typed
from kscreen.io.grid import Grid
from kscreen.io.inputs import remember
from kscreen.io.packed import Packed
from kscreen.io.unread import refuse_unread

_GZIP, _ZIP, _OLD_WORKBOOK, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_DEEPEST, _MOST_FILES = 3, 200


class Parts(NamedTuple):
    source: Source
    by_name: dict[str, Any]  # each a Packed, or an object in memory

    @classmethod
    def of(cls, given: object, name: str | None, role: str) -> "Parts":
        if isinstance(given, Parts):
            return given
        if not isinstance(given, str | PathLike):
            return cls(Source(name or f"your {role}", 0), {"": given})
        path = Path(given).expanduser()
        packed = Packed.of_file(path, name or path.name)
        if not (parts := _parts_of(packed, _DEEPEST)):
            raise InputError(f"{packed.name} is empty.")
        remember(path)
        return cls(Source(packed.name, path.stat().st_size), parts)

    def named(self, sheet: object, keyword: str) -> Any:
        if str(sheet) in self.by_name:
            return self.by_name[str(sheet)]
        if len(self.by_name) == 1:
            raise InputError(f"{self.source.name} has no sheet '{sheet}'; it is a single table.")
        question = f"{self.source.name} has no sheet '{sheet}'. Choose one"
        raise ChoiceError(question, keyword, self.by_name)


def _parts_of(packed: Packed, depth: int) -> dict[str, Packed]:
    head = packed.head(4)
    if head.startswith((_GZIP, _ZIP)) and not depth:
        raise InputError(f"{packed.name} has archives within archives. Unpack it first.")
    if head.startswith(_GZIP):
        return _parts_of(packed.gunzipped(), depth - 1)
    if head not in (_ZIP, _OLD_WORKBOOK):
        return {"": packed}
    from kscreen.io.workbook import is_workbook, sheets_of

    members = packed.members() if head == _ZIP else {}
    if head == _OLD_WORKBOOK or is_workbook(members):
        return sheets_of(packed, members)
    if len(members) > _MOST_FILES:
        raise InputError(f"{packed.name} holds more than the limit of {_MOST_FILES} files.")
    return {
        f"{name}/{inner}".removesuffix("/"): part
        for name, member in members.items()
        for inner, part in _parts_of(member, depth - 1).items()
    }


def is_text(part: object) -> bool:
    return isinstance(part, Packed) and part.head(4) != _PARQUET


def grid_of(part: object, name: str) -> Grid:
    if isinstance(part, Packed):
        refuse_unread(part)
        return Delimited.open(part) if is_text(part) else Typed.of_parquet(part)
    if isinstance(part, pd.DataFrame):
        return Typed.of_frame(part, name)
    raise InputError(
        f"Give the path of a file, a DataFrame or an AnnData for {name}, not {type(part).__name__}."
    )
