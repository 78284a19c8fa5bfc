"""Excel and OpenDocument workbooks. A sheet is read as the text that it would be saved as."""

import csv
import io
import re
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kscreen.io import limits
from kscreen.io.packed import Packed, as_damage

_SHEET_FILE = re.compile(r"xl/worksheets/[^/]+\.xml")
_LAST_CELL = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')


def is_workbook(members: dict[str, Packed]) -> bool:
    return "[Content_Types].xml" in members or {"mimetype", "content.xml"} <= members.keys()


def sheets_of(packed: Packed, members: dict[str, Packed]) -> dict[str, Packed]:
    """Return the visible sheets, as tab-separated text."""
    for name in filter(_SHEET_FILE.fullmatch, members):
        _require_extent(replace(members[name], name=f"A sheet of {packed.name}"))
    with packed.seekable() as stream, as_damage(packed.name, "workbook"):
        book = CalamineWorkbook.from_filelike(stream)
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]

    @cache
    def text(name: str) -> bytes:
        saved = io.StringIO()
        with as_damage(packed.name, "workbook"):
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        csv.writer(saved, delimiter="\t", lineterminator="\n").writerows(
            [int(cell) if type(cell) is float and _is_whole(cell) else cell for cell in row]
            for row in rows
        )
        return saved.getvalue().encode("utf-8-sig")

    def opened(name: str) -> nullcontext[io.BytesIO]:
        return nullcontext(io.BytesIO(text(name)))

    where = "sheet '{}' of {}" if len(names) > 1 else "{1}"
    return {
        name: Packed(where.format(name, packed.name), partial(opened, name), delimiter="\t")
        for name in names
    }


def _is_whole(number: float) -> bool:
    """Excel holds the sample 1005 as 1005.0."""
    return number.is_integer() and abs(number) < 2**53


def _require_extent(sheet: Packed) -> None:
    """The library holds every cell up to the farthest, and ends the process if that fails."""
    stated = _LAST_CELL.findall(sheet.head(4096))
    if not stated or _extent(stated) > limits.MOST_WORKBOOK_CELLS:  # may be mere formatting
        with sheet.open() as stream:
            n_cells = _extent(_FILLED_CELL.findall(stream.read()))
        limits.require_cells(sheet.name, n_cells, limits.MOST_WORKBOOK_CELLS)


def _extent(cells: list[tuple[bytes, bytes]]) -> int:
    letters = max({column for column, _ in cells}, key=lambda at: (len(at), at), default=b"")
    n_columns = sum((code - 64) * 26**place for place, code in enumerate(letters[::-1]))
    return int(n_columns * max((int(row) for _, row in cells), default=0))
