"""What a cell holds: a number, a gap, a value too low or too high to measure, or a word."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kscreen.common.arrays import Floats, Mask
from kscreen.errors import SettingsError

MISSING_CELLS = [
    *("", "NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "null", "NULL", "None", "<NA>", "n.a."),
    *("#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NULL!", "#NAME?"),
    *("-", "--", "---", ".", "?", "Filtered", "No Data"),
]
DECIMAL_MARKS = (".", ",")
LOW, HIGH, MISSING = "low", "high", "missing"
_NUMBER = r"(?i)^[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|infinity|nan)$"
_LIMIT = (
    r" ?(?:[lu]?lo[dq]|m?dl|min|max|(?:std |standard )?(?:range|curve)|[-+]?[\d.,]+(?:e[-+]?\d+)?)"
)
_BOUNDS = {
    LOW: re.compile(rf"(?i)(?:<=?|≤|below){_LIMIT}|bdl|bl?lo?[dq]|oor ?<|not detected|<"),
    HIGH: re.compile(
        rf"(?i)(?:>=?|≥|above){_LIMIT}|alo?q|oor ?>|ov(?:e?r)?fl?o?w|saturated|>"
        r"|undet(?:ermined|\.)?|no (?:c[tq]|amp(?:lification)?)"  # A Ct that never came is high.
    ),
}
_SPACERS = "[ \u00a0\u202f\u2009'’]"
# Thousands parted by spaces, and the star that marks a value beyond the standard curve.
_DRESSED = rf"^[-+]?\d{{1,3}}(?:{_SPACERS}\d{{3}})+(?:[.,]\d+)?$|^\* ?[\d.,]+$|^[\d.,]+ ?\*$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$"
# Also numbers that are spelled wrongly, so that they are reported rather than taken for words.
_LIKE_A_NUMBER = re.compile(r"[-+−<>≤≥(*']?\s?[.,'’\s]*\d[\d.,'’\s]*([eE][-+]?\d+)?\s?[%*)]?")
_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d(\d\d)?|\d{4}\.\d\d\.\d\d")
_DECIMAL = {
    ".": re.compile(r"[-+]?\d*\.\d+([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?"),
}
_BOTH_MARKS = re.compile(r"-?[1-9]\d{0,2}(?:([,.])\d{3})+(?:\1\d{3}|(?!\1)[.,]\d+)")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[,.]\d{3}")
_GAPS = frozenset(MISSING_CELLS)


class Marks(NamedTuple):
    decimal: str = "."
    parts_thousands: bool = False  # whether the other mark may part them
    doubtful: str = ""  # a cell whose mark may be either


class Numbers(NamedTuple):
    values: Floats  # NaN for all but a number
    is_other: Mask  # neither a number nor a gap


def as_numbers(cells: pa.Array, marks: Marks) -> Numbers:
    if marks.decimal == ".":
        with suppress(pa.ArrowInvalid):  # Most cells are plain, and this is several times quicker.
            is_missing = pc.is_in(cells, pa.array(MISSING_CELLS, cells.type))
            values = pc.if_else(is_missing, None, cells).cast(pa.float64())
            return Numbers(values.to_numpy(zero_copy_only=False), np.zeros(len(cells), bool))
    cells = _undressed(cells)
    is_missing = pc.is_in(cells, pa.array(MISSING_CELLS, cells.type))
    if marks.decimal == ",":  # Swapping the marks makes a point among decimal commas an error.
        for old, new in ((".", "\0"), (",", "."), ("\0", ",")):
            cells = pc.replace_substring(cells, old, new)
    if marks.parts_thousands:
        is_grouped = pc.match_substring_regex(cells, _GROUPED)
        cells = pc.if_else(is_grouped, pc.replace_substring(cells, ",", ""), cells)
    is_number = pc.match_substring_regex(cells, _NUMBER)
    values = pc.if_else(is_number, cells, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return Numbers(values, ~np.asarray(pc.or_(is_number, is_missing)))


def _undressed(cells: pa.Array) -> pa.Array:
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells).fill_null(""), "−", "-")
    if not pc.any(is_dressed := pc.match_substring_regex(cells, _DRESSED)).as_py():
        return cells
    return pc.if_else(is_dressed, pc.replace_substring_regex(cells, rf"{_SPACERS}|\*", ""), cells)


def bound_of(cell: str) -> str | None:
    """Return LOW or HIGH, for a value beyond what the instrument can measure."""
    return next((end for end, pattern in _BOUNDS.items() if pattern.fullmatch(cell)), None)


def is_like_a_number(cell: str) -> bool:
    return bool(_LIKE_A_NUMBER.fullmatch(cell)) and not _DATE.fullmatch(cell)


def is_gap(cell: str) -> bool:
    return cell.strip() in _GAPS


def is_word(cell: str) -> bool:
    """Whether a cell is neither a gap nor an attempt at a value."""
    cell = cell.strip()
    return not (
        cell in _GAPS or is_like_a_number(cell) or bound_of(cell) or re.match(_NUMBER, cell)
    )


def kinds_of(cells: pa.Array) -> tuple[Mask, Mask]:
    """Mark the cells that are attempts at a value, and those that are words."""
    values, is_other = as_numbers(cells, Marks())
    are_words = np.zeros(len(cells), bool)
    if is_other.any():
        others = cells.filter(is_other).dictionary_encode()
        kinds = np.array(list(map(is_word, others.dictionary.to_pylist())))
        are_words[is_other] = kinds[np.asarray(others.indices)]
    return ~np.isnan(values) | (is_other & ~are_words), are_words


def marks_of(cells: Sequence[str], delimiter: str, decimal: str | None = None) -> Marks:
    """Find the decimal mark from a sample of cells, unless it is given."""
    if decimal is not None:
        if decimal not in DECIMAL_MARKS:
            raise SettingsError(f"decimal must be '.' or ',', not {decimal!r}.")
        return Marks(decimal, parts_thousands=True)
    if delimiter != ";" and "," not in "".join(cells):
        return Marks()
    cells = _undressed(pa.array(cells, pa.string())).to_pylist()
    if grouped := next(filter(None, map(_BOTH_MARKS.fullmatch, cells)), None):
        return Marks("." if grouped[1] == "," else ",", parts_thousands=True)
    found = {mark: list(filter(pattern.fullmatch, cells)) for mark, pattern in _DECIMAL.items()}
    usual = "," if delimiter == ";" else "."  # as a spreadsheet would write it
    mark = max(found, key=lambda mark: (len(found[mark]), mark == usual))
    may_part_thousands = mark == "," or any(cell.isdigit() for cell in cells)
    if mark != usual and may_part_thousands and all(map(_THOUSANDS.fullmatch, found[mark])):
        return Marks(mark, doubtful=found[mark][0])
    return Marks(mark if found[mark] else ".")
