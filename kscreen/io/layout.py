"""Finds the delimiter and the header of a text table, from its first lines."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from statistics import mode

from kscreen.errors import NotATableError
from kscreen.io.cells import is_like_a_number, is_word
from kscreen.io.grid import Row
from kscreen.io.titles import CLASS_TITLES, SAMPLE_TITLES

GCT_VERSIONS = ("#1.2", "#1.3")
_MOST_TITLES, _MANY_CELLS = 5, 10
_DELIMITERS = "\t;,"  # commas last, since they may be decimal marks


def rows_of(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, Row]]:
    """Yield each row, and the number of its last line."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):  # a cell longer than any name: the wrong delimiter, or an open quote
        for row in reader:
            yield reader.line_num, row


def n_filled(row: Row) -> int:
    return len(row) - list(map(str.strip, row)).count("")


def trimmed(row: Row) -> Row:
    return row[: next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)]


def find_delimiter(lines: list[str], name: str) -> str:
    lines = [line for line in lines if line.strip()]
    body = [line for line in lines if not line.startswith(("#", "*"))] or lines
    counts = {mark: _regularity(body, mark) for mark in _DELIMITERS}
    delimiter = max(counts, key=counts.__getitem__)
    spaced = _regularity(body, " ") if 2 * counts[delimiter] < len(body) else 0
    if not spaced and not counts[delimiter]:
        raise NotATableError(
            f"{name} is not a table: no comma, tab, semicolon or space parts its columns."
        )
    return " " if spaced > counts[delimiter] else delimiter


def _regularity(lines: list[str], delimiter: str) -> int:
    """Count the rows that split into the commonest number of columns."""
    split = [line for line in lines if delimiter in line]
    if delimiter == "\t":  # Editors strip the tabs that end a line, so widths differ.
        return sum(delimiter in line.strip() for line in split)
    widths = [len(row) for _, row in rows_of(split, delimiter) if len(row) > 1]
    return widths.count(mode(widths)) if widths else 0


def find_header(rows: list[Row]) -> int:
    """Return the place of the header among rows, none of which is blank."""
    if rows[0][0].strip() in GCT_VERSIONS:
        return min(2, len(rows) - 1)
    places = [at for at, row in enumerate(rows) if not row[0].startswith("!")] or [0]
    counts = {at: n_filled(rows[at]) for at in places}
    if len(rows[0]) == 2 and not rows[0][0].strip() and all(len(row) == 2 for row in rows):
        return 0  # One sample, under an empty corner.
    # A long list of settings may have more rows than the sample of the table, but fewer cells.
    n_rows = Counter(count for count in counts.values() if count > 1)
    usual = max(n_rows, key=lambda count: n_rows[count] * min(count, _MANY_CELLS), default=1)
    wide = [
        at
        for at in places
        if counts[at] >= min(usual, max(2, usual - 1)) or _is_indented(rows[at], usual)
    ]
    if len(wide) > 1 and _is_indented(rows[wide[0]], usual):
        return wide[0]
    uncommented = [at for at in wide if not rows[at][0].startswith("#")]
    if uncommented and any(cell in SAMPLE_TITLES for cell in rows[uncommented[0]][:2]):
        wide = uncommented  # cBioPortal describes its columns in comments first.
    for at in wide[:_MOST_TITLES]:
        cells = map(str.lower, map(str.strip, rows[at][1:100]))
        if "class" in cells and not _is_indented(rows[at], usual):
            return at
    for at, below in zip(wide, wide[1:], strict=False):
        is_comment = rows[at][0].startswith("#") and len(rows[at]) != len(rows[below])
        is_shorter = counts[at] < counts[below] and rows[at][0].strip()
        is_title = _is_only_words(rows[below]) and (rows[at][0].startswith("#") or is_shorter)
        if is_comment or (_is_label_row(rows[at]) and not _has_fractions(rows[below])):
            continue
        if not is_title or _holds_class(rows[at]) or _is_like_next(rows, below):
            return at
    return wide[-1] if len(wide) == 1 or rows[wide[0]][0].startswith("#") else wide[0]


def _is_indented(row: Row, usual: int) -> bool:
    """Whether a row stands over the numbers alone, which lie beside several columns of text."""
    cells = trimmed(row)
    start = len(cells) - n_filled(cells)
    return 1 < start < len(cells) - 2 and len(cells) >= usual and not any(cells[:start])


def _is_label_row(row: Row) -> bool:
    """Whether a row holds the class of each column, under a title that says so or none."""
    cells = trimmed(row)[1:]
    is_titled = row[0] in CLASS_TITLES
    is_plain = not row[0].strip() and len(set(cells)) <= len(cells) / 2 and all(map(is_word, cells))
    return (is_titled or is_plain) and len(cells) > 2 and len(set(cells)) < len(cells)


def _has_fractions(row: Row) -> bool:
    return any("." in cell and is_like_a_number(cell) for cell in row[1:100])


def is_footnote(row: Row) -> bool:
    first = row[0].strip()
    is_prose = len(first.split()) > 2 or first.lower().startswith(("* ", "note:"))
    return is_prose and all(is_word(cell) or not cell.strip() for cell in row[1:])


def _holds_class(row: Row) -> bool:
    return any(cell in CLASS_TITLES for cell in row[:100])


def _is_only_words(row: Row) -> bool:
    cells = [cell for cell in row[1:100] if cell.strip()]
    return all(map(is_word, cells)) and len(set(cells)) == len(cells)


def _is_like_next(rows: list[Row], at: int) -> bool:
    """Whether a row of words is one of many, as in a table of labels, rather than a header."""
    following = rows[at + 1 : at + 2]
    return not _holds_class(rows[at]) and any(map(_is_only_words, following))
