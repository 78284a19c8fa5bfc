"""What kscreen's own files share: a name, a version, and a clear refusal of anything else."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version as version_of
from typing import Any

from kscreen.errors import InputError, KscreenError


class Schema:
    """The keys that a record has in a file. They never change, whatever becomes of its class.

    A field that gets another name is given as `key="new_name"`.
    """

    def __init__(self, *keys: str, **renamed: str) -> None:
        self.keys = dict(zip(keys, keys, strict=True)) | renamed

    def stored(self, record: object) -> dict[str, Any]:
        return {key: getattr(record, field) for key, field in self.keys.items()}

    def fields(self, stored: dict[str, Any]) -> dict[str, Any]:
        """A key that an older file lacks is left to the field's default."""
        return {field: stored[key] for key, field in self.keys.items() if key in stored}


def heading(kind: str, version: int) -> dict[str, Any]:
    return {"format": f"kscreen {kind}", "version": version, "written_by": version_of("kscreen")}


def require_heading(content: Any, kind: str, newest: int, name: str) -> None:
    if not isinstance(content, dict) or content.get("format") != f"kscreen {kind}":
        raise InputError(f"{name} is not a {kind} that kscreen saved.")
    if content["version"] > newest:
        raise InputError(
            f"{name} is in version {content['version']} of the format, from a newer kscreen. This "
            f"one reads up to version {newest}; update it."
        )


@contextmanager
def reading(kind: str, name: str) -> Iterator[None]:
    try:
        yield
    except (KscreenError, MemoryError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error)[:120]}"
        raise InputError(
            f"{name} is damaged, or is not a {kind} that kscreen saved ({cause})."
        ) from None
