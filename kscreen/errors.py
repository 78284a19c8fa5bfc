"""Errors that a user can cause. Each message names the cause and, where it can, the remedy."""

from collections.abc import Iterable


class KscreenError(Exception):
    """Base of every error that a user can cause."""


class InputError(KscreenError, ValueError):
    """A file or table cannot be used as it is."""


class SampleMismatchError(InputError):
    """The matrix and the labels have no sample in common."""


class SettingsError(KscreenError, ValueError):
    """A setting is out of range, or does not suit the data."""


def some_of(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names for a message, and count the rest."""
    texts = [str(name) for name in names]
    quoted = ", ".join(f"'{text[:40]}{'…' * (len(text) > 40)}'" for text in texts[:most])
    return quoted + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
