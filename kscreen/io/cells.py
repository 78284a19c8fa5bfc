"""What a cell holds: a number, a gap, a value below the detection limit, or text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kscreen.errors import ChoiceError, SettingsError

MISSING_CELLS = [
    *("", "NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "null", "NULL", "None", "<NA>"),
    *("#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NULL!"),
]
DECIMAL_MARKS = (".", ",")
_NUMBER = r"(?i)^[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|infinity|nan)$"
_LOW = (
    r"(?i)^(?:(?:<=?|≤|below) ?(?:l?lo[dq]|m?dl|[-+]?[\d.,]+(?:e[-+]?\d+)?)|bdl|blo?[dq]|oor ?<)$"
)
_GROUPED = r"^[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$"
# Also numbers that are spelled wrongly, so that they are reported rather than taken for words.
_LIKE_A_NUMBER = re.compile(r"[-+−<>≤≥(']?\s?[\d.,'’\s]*\d[\d.,'’\s]*([eE][-+]?\d+)?\s?[%*)]?")
_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d(\d\d)?")
_DECIMAL = {
    ".": re.compile(r"[-+]?\d*\.\d+([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?"),
}
_BOTH_MARKS = re.compile(r"-?[1-9]\d{0,2}(?:([,.])\d{3})+(?:\1\d{3}|(?!\1)[.,]\d+)")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[,.]\d{3}")


class Marks(NamedTuple):
    decimal: str = "."
    parts_thousands: bool = False  # whether the other mark may part them


class Numbers(NamedTuple):
    values: NDArray[np.float64]
    is_low: NDArray[np.bool_]
    is_text: NDArray[np.bool_]


def as_numbers(cells: pa.Array, marks: Marks) -> Numbers:
    """Read cells of text. The value is NaN for all but a number."""
    if marks.decimal == ".":
        with suppress(pa.ArrowInvalid):  # Most cells are plain, and this is several times quicker.
            is_missing = pc.is_in(cells, pa.array(MISSING_CELLS, cells.type))
            values = pc.if_else(is_missing, None, cells).cast(pa.float64())
            return Numbers(values.to_numpy(zero_copy_only=False), *np.zeros((2, len(cells)), bool))
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells).fill_null(""), "−", "-")
    is_missing = pc.is_in(cells, pa.array(MISSING_CELLS, cells.type))
    if marks.decimal == ",":  # Swapping the marks makes a point among decimal commas an error.
        for old, new in ((".", "\0"), (",", "."), ("\0", ",")):
            cells = pc.replace_substring(cells, old, new)
    if marks.parts_thousands:
        is_grouped = pc.match_substring_regex(cells, _GROUPED)
        cells = pc.if_else(is_grouped, pc.replace_substring(cells, ",", ""), cells)
    is_number = pc.match_substring_regex(cells, _NUMBER)
    values = pc.if_else(is_number, cells, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
    is_other = pc.invert(pc.or_(is_number, is_missing))
    is_low = np.zeros(len(cells), bool)
    is_low[np.asarray(is_other)] = pc.match_substring_regex(cells.filter(is_other), _LOW)
    return Numbers(values, is_low, np.asarray(is_other) & ~is_low)


def is_like_a_number(cell: str) -> bool:
    return bool(_LIKE_A_NUMBER.fullmatch(cell)) and not _DATE.fullmatch(cell)


def is_word(cell: str) -> bool:
    """Whether a cell is neither a gap nor an attempt at a value."""
    cell = cell.strip()
    is_value = is_like_a_number(cell) or re.match(_LOW, cell) or re.match(_NUMBER, cell)
    return not is_value and cell not in MISSING_CELLS


def marks_of(cells: Sequence[str], delimiter: str, name: str, decimal: str | None) -> Marks:
    """Find the decimal mark from a sample of cells, unless it is given."""
    if decimal is not None:
        if decimal not in DECIMAL_MARKS:
            raise SettingsError(f"decimal must be '.' or ',', not {decimal!r}.")
        return Marks(decimal, parts_thousands=True)
    if delimiter != ";" and "," not in "".join(cells):
        return Marks()
    cells = [cell.strip() for cell in cells]
    if grouped := next(filter(None, map(_BOTH_MARKS.fullmatch, cells)), None):
        return Marks("." if grouped[1] == "," else ",", parts_thousands=True)
    found = {mark: list(filter(pattern.fullmatch, cells)) for mark, pattern in _DECIMAL.items()}
    usual = "," if delimiter == ";" else "."  # as a spreadsheet would write it
    mark = max(found, key=lambda mark: (len(found[mark]), mark == usual))
    may_part_thousands = mark == "," or any(cell.isdigit() for cell in cells)
    if mark != usual and may_part_thousands and all(map(_THOUSANDS.fullmatch, found[mark])):
        raise ChoiceError(
            f"The '{mark}' in '{found[mark][0]}' in {name} may be a decimal mark or part "
            "thousands. Choose the decimal mark",
            "decimal",
            DECIMAL_MARKS,
        )
    return Marks(mark if found[mark] else ".")
