"""Tables of edges: interactions between genes, and the targets of miRNAs."""

import re
from typing import Any

import pandas as pd

from kscreen.data.names import is_numbering
from kscreen.errors import InputError
from kscreen.io.lists import read_as_text
from kscreen.io.odd import share_of_genes

MOST_EDGES = 20_000_000
MIRNA = r"(?i)(?:^|[-_.])(?:mir|let)[-_.]?\d"
_ROWS_SAMPLED = 1000
_RECORD = re.compile(r"(?i).*(?:interaction|record|edge|base)[ _.]?id")
_TITLE = re.compile(
    r"(?i)[#\W]*(.*(gene|protein|node|source|target|mirna|microrna|symbol|interactor).*"
    r"|from|to|[abxy]|v?\d|id.?\d?|)"
)


def read_edges(given: Any, name: str | None = None) -> tuple[pd.DataFrame, str]:
    """Take the first two columns of symbols or, without them, of any names that are no scores."""
    if isinstance(given, pd.DataFrame):  # Its index would count as a column.
        given = given.astype("str").reset_index(drop=True)
    table = read_as_text(given, name, "network")
    name, columns = table.attrs["name"], [cells for _, cells in table.items()]
    if len(table) > MOST_EDGES:
        raise InputError(f"{name} has more than the limit of {MOST_EDGES:,} edges.")
    known = [cells for cells in columns if len(columns) > 2 and _are_symbols(cells)]
    columns = known if len(known) >= 2 else columns
    for is_no_name in (
        lambda cells: bool(_RECORD.fullmatch(str(cells.name))),
        lambda cells: is_numbering(cells[:100]),
        _are_values,
        lambda cells: cells.nunique() <= 3,
    ):
        rest = [cells for cells in columns if not is_no_name(cells)]
        columns = rest if len(rest) >= 2 else columns
    if len(columns) < 2 or _are_values(columns[1]):
        raise InputError(f"{name} needs two columns of names, with an interaction in each row.")
    first_row = [str(cells.name) for cells in columns[:2]]
    has_header = all(map(_TITLE.fullmatch, first_row)) and not any(
        cells.isin(first_row).any() for cells in columns[:2]
    )
    edges = pd.DataFrame({0: columns[0], 1: columns[1]})
    if not has_header:
        edges = pd.concat([pd.DataFrame([first_row]), edges])
    edges = edges[(~edges.isin(["", "NA", "-"])).all(axis=1) & (edges[0] != edges[1])]
    if edges.empty:
        raise InputError(f"{name} holds no interaction.")
    return edges.drop_duplicates(ignore_index=True).astype("str"), name


def _are_symbols(cells: pd.Series) -> bool:
    some = pd.Index(cells[:_ROWS_SAMPLED])
    return share_of_genes(some) > 0.5 or some.str.contains(MIRNA).mean() > 0.5


def _are_values(cells: pd.Series) -> bool:
    return bool(cells[:_ROWS_SAMPLED].str.fullmatch(r"-?\d*[.,]\d+(e-?\d+)?").mean() > 0.5)


def read_interactions(given: Any, name: str | None = None) -> tuple[pd.DataFrame, str]:
    edges, name = read_edges(given, name)
    if min(shares := _shares_of_mirnas(edges)) < 0.1 and max(shares) > 0.9:
        raise InputError(
            f"{name} links miRNAs to genes, so it holds targets and not interactions. Are the two "
            "files swapped?"
        )
    return edges, name


def read_targets(given: Any, name: str | None = None) -> pd.DataFrame:
    edges, name = read_edges(given, name)
    first, second = _shares_of_mirnas(edges)
    if max(first, second) < 0.1 and edges[0].isin(edges[1]).mean() > 0.1:
        raise InputError(
            f"{name} names no miRNAs, and has the same genes in both columns, so it holds "
            "interactions and not targets. Are the two files swapped?"
        )
    return edges[[1, 0]].set_axis([0, 1], axis=1) if second > first else edges


def _shares_of_mirnas(edges: pd.DataFrame) -> list[float]:
    return [float(edges[side][:10_000].str.contains(MIRNA).mean()) for side in (0, 1)]
