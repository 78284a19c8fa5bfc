"""Bytes as lines of text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from bs4.dammit import EncodingDetector, UnicodeDammit

from kscreen.errors import InputError
from kscreen.io import limits
from kscreen.io.packed import Packed

_UNCHANGED = "latin-1"  # gives each byte a character of its own, to be decoded later


class Lines:
    """Reads whole lines, which end in a line feed whatever the file's own are."""

    def __init__(self, name: str, stream: io.TextIOWrapper) -> None:
        self._name, self._stream = name, stream

    def take(self, n_characters: int = 0) -> str:
        """Return that many characters and the rest of their line; at the end, nothing."""
        start, rest = self._stream.read(n_characters), self._stream.readline(limits.LONGEST_LINE)
        if len(rest) == limits.LONGEST_LINE:
            raise InputError(f"A line of {self._name} is over the limit of {len(rest) >> 20} MiB.")
        text = start + rest
        if "\0" in text:
            raise InputError(f"{self._name} is not a text file. Save the table as CSV or xlsx.")
        if text.isascii() or self._stream.encoding != _UNCHANGED:
            return text.removeprefix("\ufeff")
        # Statistical guessers misread tables, which hold few letters.
        decoded = UnicodeDammit(text.encode(_UNCHANGED), user_encodings=["utf-8", "cp1252"])
        return decoded.unicode_markup or text


@contextmanager
def lines_of(packed: Packed) -> Iterator[Lines]:
    _, marked = EncodingDetector.strip_byte_order_mark(packed.head(8))
    with packed.open() as stream:
        yield Lines(packed.name, io.TextIOWrapper(stream, marked or _UNCHANGED, "replace"))
