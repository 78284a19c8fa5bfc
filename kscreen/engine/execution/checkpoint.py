"""Finished parts of a run, in one SQLite file, whose transactions survive a kill at any moment."""

import io
import json
import sqlite3
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from kscreen.errors import InputError

VERSION = 2
_APPLICATION = int.from_bytes(b"kscr")
_SECONDS, _PATIENCE = 1.0, 20  # It writes once a second, or for a twentieth of the time.

Arrays = Sequence[Any]
Identity = dict[str, str]  # what decides a run's result, by name
Upgrade = Callable[[Identity, int], Identity]  # what one in a file of some version means today


class Checkpoint:
    """A part is plain arrays, so that opening a file runs nothing."""

    def __init__(self, path: Path, identity: Identity, upgrade: Upgrade) -> None:
        self._path, self._due = path, time.monotonic() + _SECONDS
        self._waiting: dict[str, Arrays] = {}
        with self._opened() as file:
            file.execute("BEGIN IMMEDIATE")
            if not file.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                file.execute(f"PRAGMA application_id = {_APPLICATION}")
                file.execute(f"PRAGMA user_version = {VERSION}")
                file.execute("CREATE TABLE parts (name TEXT PRIMARY KEY, content BLOB)")
                file.execute("INSERT INTO parts VALUES ('identity', ?)", [json.dumps(identity)])
            if file.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise InputError(f"{path} is not a checkpoint. Give another name.")
            if (version := file.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise InputError(f"{path} is from a newer kscreen. Update it.")
            stored = upgrade(json.loads(_content(file, "identity")), version)
            self.names = {name for (name,) in file.execute("SELECT name FROM parts")}
        if reasons := [
            _difference(key, stored, identity)
            for key in stored | identity
            if stored.get(key) != identity.get(key)
        ]:
            raise InputError(
                f"The checkpoint {path} is of another run: {'; '.join(reasons)}. Give another "
                "name, or delete it to start afresh."
            )

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as file, file:
                yield file
        except sqlite3.OperationalError as error:
            raise InputError(f"The checkpoint {self._path} cannot be written: {error}.") from None
        except sqlite3.DatabaseError:
            raise InputError(
                f"{self._path} is not a checkpoint, or is damaged. Give another name."
            ) from None

    def read(self, name: str) -> Arrays | None:
        if name not in self.names:
            return None
        with self._opened() as file:
            return list(np.load(io.BytesIO(_content(file, name)), allow_pickle=False).values())

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def keep(self, name: str, arrays: Arrays) -> None:
        self._waiting[name] = arrays
        if self.is_due:
            self.flush()

    def flush(self) -> None:
        started, waiting, self._waiting = time.monotonic(), self._waiting, {}
        try:
            if waiting:
                self._write(waiting)
        except InputError as error:  # The run is worth more than its copy.
            self._waiting = waiting
            warnings.warn(f"{error} The run goes on.", stacklevel=1)
        self._due = time.monotonic() + max(_SECONDS, _PATIENCE * (time.monotonic() - started))

    def _write(self, parts: dict[str, Arrays]) -> None:
        with self._opened() as file:
            for name, arrays in parts.items():
                np.savez(content := io.BytesIO(), *arrays, allow_pickle=False)
                file.execute("REPLACE INTO parts VALUES (?, ?)", [name, content.getvalue()])


def identity_in_version_1(path: object) -> Identity:
    """It is empty for anything else, which is left for `Checkpoint` to open or refuse."""
    if not isinstance(path, str | PathLike) or not Path(path).expanduser().is_file():
        return {}
    with (
        suppress(sqlite3.Error, ValueError, TypeError),
        closing(sqlite3.connect(Path(path).expanduser())) as file,
    ):
        if file.execute("PRAGMA user_version").fetchone()[0] == 1:
            return dict(json.loads(_content(file, "identity")))
    return {}


def _content(file: sqlite3.Connection, name: str) -> Any:
    return file.execute("SELECT content FROM parts WHERE name = ?", [name]).fetchone()[0]


def _difference(key: str, stored: Identity, wanted: Identity) -> str:
    was, now = (each.get(key, "the default") for each in (stored, wanted))
    return (
        f"it has other {key}"
        if max(len(was), len(now)) > 40
        else f"{key} was {was}, and is now {now}"
    )
