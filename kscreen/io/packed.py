"""The bytes of a file, or of what an archive holds, as a stream that can be opened again."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from kscreen.errors import InputError, KscreenError
from kscreen.io import limits

Stream = IO[bytes]


@dataclass(frozen=True)
class Packed:
    name: str
    open: Callable[[], AbstractContextManager[Stream]]
    path: Path | None = None  # unless it lies inside an archive
    delimiter: str | None = None  # if it is text that kscreen wrote

    @classmethod
    def of_file(cls, path: Path, name: str) -> "Packed":
        with _opened(path, name):
            limits.require_size(name, *[path.stat().st_size] * 2)
        return cls(name, partial(_opened, path, name), path)

    def head(self, n_bytes: int) -> bytes:
        with self.open() as stream:
            return stream.read(n_bytes)

    @contextmanager
    def seekable(self) -> Iterator[Stream]:
        with self.open() as stream:
            yield stream if self.path else io.BytesIO(stream.read())

    def gunzipped(self) -> "Packed":
        return Packed(self.name, self._gunzip)

    def members(self) -> dict[str, "Packed"]:
        """Return the files of a zip archive, without the hidden ones that macOS adds."""
        with self._archive() as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        unpacked = sum(entry.file_size for entry in entries)
        limits.require_size(self.name, unpacked, sum(entry.compress_size for entry in entries))
        return {
            name: Packed(f"'{name}' in {self.name}", partial(self._member, name))
            for name in (entry.filename for entry in entries)
            if not PurePosixPath(name).name.startswith(".")
        }

    @contextmanager
    def _gunzip(self) -> Iterator[Stream]:
        with self.open() as packed:
            try:
                yield io.BufferedReader(_Watched(packed, self.name), 2**16)
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise InputError(f"{self.name} is a damaged or incomplete gzip file.") from None

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        kind = "workbook or zip archive"
        with self.seekable() as stream, as_damage(self.name, kind), zipfile.ZipFile(stream) as file:
            yield file

    @contextmanager
    def _member(self, name: str) -> Iterator[Stream]:
        with self._archive() as archive:
            if archive.getinfo(name).flag_bits & 1:
                raise InputError(f"{self.name} needs a password. Unpack it, and load the table.")
            with archive.open(name) as stream:
                yield stream


@contextmanager
def as_damage(name: str, kind: str) -> Iterator[None]:
    """Report what a library makes of a damaged file. Their errors share no base class."""
    try:
        yield
    except (KscreenError, MemoryError, KeyboardInterrupt, GeneratorExit, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        raise InputError(f"{name} is a damaged or incomplete {kind}: {str(error)[:200]}") from None


@contextmanager
def _opened(path: Path, name: str) -> Iterator[Stream]:
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError(f"{name} is a pipe or a device. Save the table to a file first.")
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise InputError(f"There is no file at {path}.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}.") from None


class _Watched(io.RawIOBase):
    """Gunzips a stream, and stops one that expands without end."""

    def __init__(self, packed: Stream, name: str) -> None:
        self._packed, self._name = packed, name
        self._stream = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._stream.tell()

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        limits.require_size(self._name, self.tell(), self._packed.tell())
        return count
