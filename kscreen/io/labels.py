"""The class label file: a row for each sample, with its name and whatever else is known."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from kscreen.data.labels import CLASS
from kscreen.errors import ChoiceError, InputError, NotATableError
from kscreen.io.cells import MISSING_CELLS
from kscreen.io.formats import gct, geo
from kscreen.io.grid import Grid
from kscreen.io.parts import Parts, grid_of, is_text
from kscreen.io.tables import Labels, text_table
from kscreen.io.titles import CLASS_TITLES, SAMPLE_TITLES

_MOST_ROWS_TO_TURN = 50


def read_labels(given: object, name: str | None = None, *, sheet: str | None = None) -> Labels:
    given = pd.Series(given) if isinstance(given, dict) else given
    if isinstance(given, pd.Series):
        given = given.rename_axis("Sample").to_frame(CLASS)
    parts = Parts.of(given, name, "labels")
    names = tuple(parts.by_name)
    if sheet is None:
        likely = [each for each in names if len(names) == 1 or holds_labels(parts, each)]
        if len(likely) != 1:
            question = f"{parts.source.name} holds several tables. Choose the one with the labels"
            raise ChoiceError(question, "labels_sheet", likely or names)
        sheet = likely[0]
    labels = _read_part(parts.named(sheet, "labels_sheet"), parts.source.name)
    labels = replace(labels, source=parts.source)
    if len(names) == 1:
        return labels
    note = f"Read the labels from '{sheet}' in {parts.source.name}."
    return replace(labels, sheets=names, sheet=sheet, notes=(*labels.notes, note))


def holds_labels(parts: Parts, sheet: str) -> bool:
    part = parts.by_name[sheet]
    with suppress(InputError):
        if is_text(part) and gct.read_cls(part):
            return True
        header = grid_of(part, sheet).header
        is_narrow = len(header) < 3 and header[0] in SAMPLE_TITLES
        return is_narrow or any(title in CLASS_TITLES for title in header)
    return False


def _read_part(part: Any, name: str) -> Labels:
    if is_text(part) and (listed := gct.read_cls(part)):
        return listed
    try:
        grid = grid_of(part, name)
    except NotATableError as error:
        raise InputError(
            f"{error} The labels need a column of sample names and one of classes."
        ) from None
    if geo.is_series(grid):
        about = geo.samples_of(grid)
        about.insert(0, "GEO accession", grid.header[1:], allow_duplicates=True)
        return Labels(frame=about, notes=(f"Took the labels from the GEO series {grid.name}.",))
    if not grid.first_rows:
        raise InputError(f"{grid.name} has a header but no rows under it.")
    return Labels(frame=_titled(grid), delimiter=grid.delimiter, notes=tuple(grid.notes))


def _titled(grid: Grid) -> pd.DataFrame:
    header, cells = grid.header, grid.as_text()
    is_comment = (
        cells[0].str.startswith("#") & ~cells[0].isin(MISSING_CELLS)
    ).cummin()  # as QIIME's row of types
    if is_comment.any() and not is_comment.all():
        cells = cells[~is_comment].reset_index(drop=True)
    is_turned = len(cells) < min(len(header), _MOST_ROWS_TO_TURN) and not any(
        title in CLASS_TITLES for title in header
    )
    if is_turned and any(title in CLASS_TITLES for title in cells[0]):
        rows = [header, *cells.to_numpy().tolist()]
        return text_table([(row[0], row[1:]) for row in rows], len(header) - 1)
    used = [(title, cells[at]) for at, title in enumerate(header) if title or cells[at].any()]
    if len(used) < 2:
        raise InputError(f"{grid.name} needs a column of sample names and one of classes.")
    if sum(title.casefold() == CLASS.casefold() for title, _ in used) > 1:
        raise InputError(f"More than one column of {grid.name} is titled {CLASS}. Rename one.")
    return text_table(used, len(cells))
