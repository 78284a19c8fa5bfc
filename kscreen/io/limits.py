"""How large a table may be. Each limit is well above the largest studies of the field."""

from kscreen.errors import InputError

MOST_BYTES = 32 * 2**30
MOST_CELLS = 10**9
MOST_NAMES = 3_000_000  # rows, or columns
MOST_TEXT_CELLS = 200_000_000  # of a table that is held as text, such as Olink's
MOST_WORKBOOK_CELLS = 50_000_000
LONGEST_LINE = 64 * 2**20
# Tables of mostly zeros shrink about a hundredfold, and endless archives a thousandfold.
MOST_EXPANSION = 300
ALWAYS_UNPACKED = 64 * 2**20


def require_cells(name: str, n_cells: int, most: int) -> None:
    if n_cells > most:
        raise InputError(f"{name} has more than the limit of {most:,} cells.")


def require_shape(name: str, n_rows: int, n_columns: int) -> None:
    if max(n_rows, n_columns) > MOST_NAMES:
        raise InputError(f"{name} has more than the limit of {MOST_NAMES:,} rows or columns.")
    require_cells(name, n_rows * n_columns, MOST_CELLS)


def require_size(name: str, n_unpacked: int, n_packed: int) -> None:
    if n_unpacked > MOST_BYTES:
        raise InputError(f"{name} holds more than the limit of {MOST_BYTES >> 30} GiB.")
    if n_unpacked > max(ALWAYS_UNPACKED, MOST_EXPANSION * n_packed):
        raise InputError(
            f"{name} expands to over {MOST_EXPANSION} times its size, which is past the limit for "
            "an archive. If it is a real table, unpack it yourself and load that."
        )
