"""The data matrix: finding it in a file, and reading it in whichever format it has."""

from contextlib import suppress
from dataclasses import replace

from kscreen.data.samples import n_alike
from kscreen.errors import ChoiceError, InputError
from kscreen.io.formats import FORMATS, h5ad
from kscreen.io.grid import Grid
from kscreen.io.labels import holds_labels, read_labels
from kscreen.io.layout import is_label_row
from kscreen.io.numbers import numeric_columns, read_numbers
from kscreen.io.parts import Parts, grid_of
from kscreen.io.summaries import without_summaries
from kscreen.io.tables import Matrix, text_table


def read_matrix(
    given: object, name: str | None = None, *, sheet: str | None = None, decimal: str | None = None
) -> Matrix:
    parts = Parts.of(given, name, "matrix")
    names = tuple(parts.by_name)
    label_sheets = [each for each in names if len(names) > 1 and holds_labels(parts, each)]
    if sheet is None:
        sheet = _sheet_of_numbers(parts, label_sheets)
    try:
        matrix = _read_part(parts.named(sheet, "sheet"), parts.source.name, decimal)
    except MemoryError:
        raise InputError(f"{parts.source.name} does not fit in this computer's memory.") from None
    matrix = replace(matrix, source=parts.source)
    if len(names) == 1:
        return matrix
    note = f"Read the values from '{sheet}', one of {len(names)} in {parts.source.name}."
    others = [each for each in label_sheets if each != sheet]
    others = others or [each for each in names if each != sheet and _describes(parts, each, matrix)]
    labels = read_labels(parts, sheet=others[0]) if len(others) == 1 else None
    return replace(matrix, sheets=names, sheet=sheet, labels=labels).noting(note)


def _describes(parts: Parts, sheet: str, matrix: Matrix) -> bool:
    """Whether a sheet is mostly text, and has a row for each of the matrix's columns."""
    with suppress(InputError):
        grid, titles = grid_of(parts.by_name[sheet], sheet), matrix.numbers.columns
        n_named = n_alike(titles, [row[0] for row in grid.first_rows])
        has_text = len(numeric_columns(grid)) < len(grid.header) - 1
        return has_text and len(titles) < len(matrix.numbers) and 2 * n_named > len(grid.first_rows)
    return False


def _sheet_of_numbers(parts: Parts, label_sheets: list[str]) -> str:
    if len(parts.by_name) == 1:
        return next(iter(parts.by_name))
    numeric = []
    for name, part in parts.by_name.items():
        with suppress(InputError):
            grid = grid_of(part, name)
            if grid.first_rows and len(numeric_columns(grid)) > 1:
                numeric.append(name)
    others = [name for name in numeric if name not in label_sheets]
    if len(numeric) == 1 or (len(others) == 1 and len(numeric) == 2):
        return (others or numeric)[0]
    question = f"{parts.source.name} holds several tables. Choose the one with the values"
    raise ChoiceError(question, "sheet", numeric or parts.by_name)


def _read_part(part: object, name: str, decimal: str | None) -> Matrix:
    if annotated := h5ad.read(part, name):
        if decimal is not None:
            raise InputError(f"{name} holds numbers and not text, so it takes no decimal mark.")
        return annotated
    grid = grid_of(part, name)
    for read in FORMATS:
        if matrix := read(grid, decimal):
            return matrix
    if not any(grid.header[1:]):
        raise InputError(f"The header of {grid.name} names no column after the first.")
    if any(row[0].strip() == "OlinkID" for row in (*grid.above, grid.header, *grid.first_rows)):
        raise InputError(
            f"{grid.name} is Olink's wide table. Load the long one, with a row for each sample "
            "and assay."
        )
    numeric = numeric_columns(grid)
    if not numeric and any(title.casefold() == "class" for title in grid.header):
        raise InputError(f"{grid.name} holds no numbers; it looks like the class labels.")
    matrix = _with_labels_above(read_numbers(grid, numeric, decimal), grid, numeric)
    return without_summaries(matrix.noting(*grid.notes))


def _with_labels_above(matrix: Matrix, grid: Grid, numeric: list[int]) -> Matrix:
    if not any(map(is_label_row, grid.above)):
        return matrix
    titled = [at for at in numeric if grid.header[at] in matrix.numbers.columns]
    rows = [row for row in grid.above if is_label_row(row) and len(row) > max(titled, default=0)]
    above = [(row[0].strip() or "Group", [row[at].strip() for at in titled]) for row in rows]
    columns = [*above, *((str(title), cells) for title, cells in matrix.about_columns.items())]
    return replace(matrix, about_columns=text_table(columns, len(titled))) if rows else matrix
