"""The files that were read as data, so that no output can take their place."""

from pathlib import Path

from kscreen.errors import InputError

_READ: set[tuple[int, ...]] = set()


def _identity(path: Path) -> tuple[int, ...]:
    """The same under any name or link, and another once the file has been written anew."""
    status = path.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def remember(path: Path) -> None:
    _READ.add(_identity(path))


def refuse_to_overwrite(path: Path) -> None:
    if path.is_file() and _identity(path) in _READ:
        raise InputError(f"That would overwrite your input {path}. Choose another name.")
