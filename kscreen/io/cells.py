"""What a cell holds: a number, a gap, a value too low or too high to measure, or a word."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kscreen.common.arrays import Floats, Mask
from kscreen.errors import SettingsError

MISSING_CELLS = [
    *("", "NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "null", "NULL", "None", "<NA>", "n.a."),
    *("#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NULL!", "#NAME?"),
    *("-", "--", "---", ".", "?", "Filtered", "No Data"),
]
UNCLEAR_CELLS = ("ND", "nd", "N.D.", "n.d.", "NQ", "NF", "N/F")  # not detected, or not done
DECIMAL_MARKS = (".", ",")
LOW, HIGH, MISSING = "low", "high", "missing"
_NUMBER = r"(?i)^[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|infinity|nan)$"
_LIMIT = (
    r" ?(?:[lu]?lo[dq]|m?dl|min|max|(?:std |standard )?(?:range|curve)"
    r"|[-+]?[\d.,]+(?:e[-+]?\d+)?)[↓↑]?"
)
_BOUNDS = {
    LOW: re.compile(
        rf"(?:<=?|≤|below){_LIMIT}|bdl|bl?lo?[dq]|oor ?<|not detected|<", re.IGNORECASE
    ),
    HIGH: re.compile(
        rf"(?:>=?|≥|above){_LIMIT}|alo?q|oor ?>|ov(?:e?r)?fl?o?w|saturated|>"
        r"|undet(?:ermined|\.)?|no (?:c[tq]|amp(?:lification)?)",  # A Ct that never came is high.
        re.IGNORECASE,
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
_GAPS, _GAP_CELLS = frozenset(MISSING_CELLS), pa.array([*MISSING_CELLS, None], pa.string())
_VALUE = re.compile(
    "|".join(
        [f"(?!(?:{_DATE.pattern})$){_LIKE_A_NUMBER.pattern}", "[-+]?(?:inf(?:inity)?|nan)"]
        + [bound.pattern for bound in _BOUNDS.values()]
    ),
    re.IGNORECASE,
)


class Marks(NamedTuple):
    decimal: str = "."
    parts_thousands: bool = False  # whether the other mark may part them
    doubtful: str = ""  # a cell whose mark may be either


class Numbers(NamedTuple):
    values: Floats  # NaN for all but a number
    is_other: Mask  # neither a number nor a gap


def as_array(cells: pd.Series | pd.Index) -> pa.Array:
    array = pa.array(cells.array, pa.string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def as_numbers(cells: pa.Array, marks: Marks) -> Numbers:
    is_missing = pc.is_in(cells, _GAP_CELLS)
    if marks.decimal == ".":
        with suppress(pa.ArrowInvalid):  # Most cells are plain, and this is several times quicker.
            values = pc.if_else(is_missing, None, cells).cast(pa.float64())
            return Numbers(values.to_numpy(zero_copy_only=False), np.zeros(len(cells), bool))
    values, is_other = _parsed(cells, marks)
    is_other &= ~np.asarray(is_missing)
    if is_other.any():  # They are few, or repeat themselves.
        others = cells.filter(is_other).dictionary_encode()
        bare, codes = _undressed(others.dictionary), np.asarray(others.indices)
        again = _parsed(bare, marks)
        values[is_other] = again.values[codes]
        is_other[is_other] = (again.is_other & ~np.asarray(pc.is_in(bare, _GAP_CELLS)))[codes]
    return Numbers(values, is_other)


def _parsed(cells: pa.Array, marks: Marks) -> Numbers:
    cells = cells.fill_null("")
    if marks.decimal == ",":  # Swapping the marks makes a point among decimal commas an error.
        for old, new in ((".", "\0"), (",", "."), ("\0", ",")):
            cells = pc.replace_substring(cells, old, new)
    if marks.parts_thousands:
        is_grouped = pc.match_substring_regex(cells, _GROUPED)
        cells = pc.if_else(is_grouped, pc.replace_substring(cells, ",", ""), cells)
    is_number = pc.match_substring_regex(cells, _NUMBER)
    values = pc.if_else(is_number, cells, None).cast(pa.float64())
    return Numbers(values.to_numpy(zero_copy_only=False, writable=True), ~np.asarray(is_number))


def _undressed(cells: pa.Array) -> pa.Array:
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "−", "-")
    if not pc.any(is_dressed := pc.match_substring_regex(cells, _DRESSED)).as_py():
        return cells
    return pc.if_else(is_dressed, pc.replace_substring_regex(cells, rf"{_SPACERS}|\*", ""), cells)


def number_texts(values: Floats) -> pa.Array:
    """Write whole numbers in full: Arrow alone would give a long id an exponent."""
    is_whole = (values == np.rint(values)) & (np.abs(values) < 2**63)
    whole = pa.array(np.where(is_whole, values, 0).astype(np.int64)).cast(pa.string())
    return pc.if_else(
        is_whole, whole, pa.array(values, from_pandas=True).cast(pa.string())
    ).fill_null("")


def bound_of(cell: str) -> str | None:
    """Return LOW or HIGH, for a value beyond what the instrument can measure."""
    return next((end for end, pattern in _BOUNDS.items() if pattern.fullmatch(cell)), None)


def is_like_a_number(cell: str) -> bool:
    return bool(_LIKE_A_NUMBER.fullmatch(cell)) and not _DATE.fullmatch(cell)


def is_gap(cell: str) -> bool:
    return cell.strip() in _GAPS


def is_word(cell: str) -> bool:
    """Whether a cell is neither a gap nor an attempt at a value."""
    return (cell := cell.strip()) not in _GAPS and not _VALUE.fullmatch(cell)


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
