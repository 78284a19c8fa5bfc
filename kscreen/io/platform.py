"""A user's own table of features and their genes, or a GEO platform file."""

import re
from itertools import dropwhile, islice, takewhile
from os import PathLike
from typing import Any

import pandas as pd

from kscreen.common.words import some_of
from kscreen.data.symbols import SYMBOL_TITLE, symbols_of
from kscreen.errors import InputError
from kscreen.io.limits import MOST_NAMES
from kscreen.io.lists import only_part, read_as_text
from kscreen.io.packed import Packed
from kscreen.io.text import lines_of

_SOFT_HEAD = 2**24
_NAME_TITLE = re.compile(r"(?i)(gene|protein)[ ._]?(title|description)|description|name")


def read_annotation(given: Any, name: str | None = None) -> pd.DataFrame:
    """Return a table as text, titles included. A dict or Series maps features to symbols."""
    if isinstance(given, dict | pd.Series):
        given = pd.Series(given).rename("symbol").rename_axis("feature").reset_index()
    if isinstance(given, str | PathLike):
        part, name = only_part(given, name)
        if b"!platform_table_begin" in part.head(_SOFT_HEAD) and part.head(1) == b"^":
            return _soft_table(part, name)
    return read_as_text(given, name, "annotation")


def _soft_table(part: Packed, name: str) -> pd.DataFrame:
    """In a family file, the platform's table is followed by one for each sample."""
    with lines_of(part) as text:
        lines = dropwhile(lambda line: "!platform_table_begin" not in line, iter(text.take, ""))
        rows = takewhile(lambda line: line[0] != "!", islice(lines, 1, MOST_NAMES))
        header = next(rows, "").rstrip("\n").split("\t")
        cells = [(row.rstrip("\n").split("\t") + [""] * len(header))[: len(header)] for row in rows]
    table = pd.DataFrame(cells, columns=header, dtype="str")
    table.attrs["name"] = name
    return table


def annotation_for(features: pd.Index, table: pd.DataFrame) -> pd.DataFrame:
    """Return the `symbol` and `name` of the features, from whichever column lists them."""
    ids, name = features.str.replace(r" \(\d+\)$", "", regex=True), table.attrs["name"]
    if ids.isin(table.columns).any():  # There was no header.
        table = pd.concat([pd.DataFrame([table.columns], columns=table.columns), table])
        table.columns = pd.Index(
            ["feature", "symbol", *map(str, range(table.shape[1]))][: table.shape[1]]
        )
    counts = [int(ids.isin(cells).sum()) for _, cells in table.items()]
    if not max(counts):
        raise InputError(
            f"{name} lists none of the features. They are named like {some_of(features[:3])}, and "
            f"its first column holds {some_of(table.iloc[:3, 0])}."
        )
    key = counts.index(max(counts))
    described = table.iloc[:, [at for at in range(len(counts)) if at != key]]
    described = described.set_axis(pd.Index(table.iloc[:, key]))
    described = described[described.index.isin(ids) & ~described.index.duplicated()]
    described = described.loc[:, ~described.columns.duplicated()]
    if "gene_assignment" in described:  # Affymetrix writes "transcript // symbol // name // …".
        parts = described["gene_assignment"].str.extract(r"^.*? // (.*?) // (.*?)(?: //|$)")
        described = parts.set_axis(["symbol", "name"], axis=1)
    titles = [title for title in described.columns if _NAME_TITLE.fullmatch(title)]
    if described.shape[1] == 1 and not titles and not SYMBOL_TITLE.fullmatch(described.columns[0]):
        described = described.set_axis(["symbol"], axis=1)
    symbols = symbols_of(described.reset_index(drop=True).rename(index="row {}".format))
    if symbols.isna().all():
        raise InputError(
            f"No column of {name} holds gene symbols or ids. Title one 'symbol'; its columns are "
            f"{some_of(table.columns, 8)}."
        )
    found = pd.DataFrame({"symbol": symbols.to_numpy()}, described.index, dtype="str")
    if titles:
        names = described[titles[:1]].iloc[:, 0].str.replace(r"\s*///.*", "", regex=True)
        found["name"] = names.mask((names == "") | (names == found["symbol"]))
    return found.reindex(ids).set_axis(features)
