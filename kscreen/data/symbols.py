"""From the ids and annotation of features to gene symbols."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from kscreen.common.words import shortened
from kscreen.data.gene_tables import symbols_by

# The id within a name, as tools write it: R's X1000_at, ENSG….5, sp|P04217-2|A1BG_HUMAN, CD3D|915.
# Whatever follows a separator is another id of a group, or the number of a repeated name.
_REST = r"(?:\s*(?:[;|]|///).*|,\s*[A-Z\d][\w.]*(?:,.*)?| \(\d+\))?$"
_FORMS = {
    "probe": r"^X?(\d+(?:_[a-z])?_at|AFFX\S+)",
    "ensembl": r"^(ENSG\d{11})(?:\.\d+)?",
    "uniprot": r"^(?:(?:[^;]*;)*?sp\||tr\|)?([A-Z]\d[A-Z\d]{3}\d(?:[A-Z][A-Z\d]{2}\d)?)(?:-\d+)?",
    "entrez": r"^(\d+)",
    "symbol": r"^([^\s;|,/]+)",
}
SYMBOL_TITLE = re.compile(
    r"(?i)(pg\.)?(genes?|(hgnc|gene|official|external)?[ ._]?(gene[ ._]?)?symbols?"
    r"|(external[ ._])?gene[ ._]?names?)"
)
_ENTREZ_TITLE = re.compile(r"(?i).*entrez.*|gene[ ._]?id")
_BLANKS = ("", "---", "-", "NA", "N/A", "nan", "None", "null")
# A metabolite such as GCA can share its name with a gene, so a kind must explain many of the ids.
_LEAST_SHARE, _IDS_TRIED, _MOST_COLUMNS = 0.25, 2000, 40

MORE = ";…"
_LONGEST_NAME = 120
_ACCESSION = r"[A-Z]\d[A-Z\d]{3}\d(?:[A-Z\d]{3}\d)?(?:-\d+)?"
_PROTEIN = re.compile(
    rf"(?:sp|tr)\|({_ACCESSION})\|[A-Z\d]+_[A-Z\d]+|({_ACCESSION})|((?:CON|REV)__.*)"
)


def look_up(ids: pd.Series, kinds: tuple[str, ...] = tuple(_FORMS)) -> pd.Series:
    """Return each id's symbol, or NaN. A name that is itself a symbol stays one."""
    ids = ids.astype("str").str.strip()
    found = pd.Series(index=ids.index, dtype="str")
    for kind in sorted(kinds, key=lambda kind: kind != "symbol"):
        cores = ids.str.replace(f"{_FORMS[kind]}{_REST}", r"\1", regex=True)
        table = symbols_by(kind)
        found = found.where(found.notna(), table.reindex(cores).to_numpy())
    return found


def kinds_among(ids: pd.Series, title: str = "") -> tuple[str, ...]:
    """Return the kinds of id that a whole column is written in."""
    tried = ids.iloc[:: len(ids) // _IDS_TRIED + 1].dropna().astype("str")

    def is_kind(kind: str) -> bool:
        least = _least_share_of_numbers(ids, title) if kind == "entrez" else _LEAST_SHARE
        looks_so = tried.str.match(_FORMS[kind] + _REST).mean() >= least
        return bool(looks_so and look_up(tried, (kind,)).notna().mean() >= least)

    return tuple(filter(is_kind, _FORMS))


def _least_share_of_numbers(ids: pd.Series, title: str) -> float:
    """A third of all small numbers are some gene's Entrez id, and of the first thousand, most."""
    if _ENTREZ_TITLE.fullmatch(title) or SYMBOL_TITLE.fullmatch(title):
        return _LEAST_SHARE
    if title:
        return np.inf
    if not len(ids) or not str(ids.iloc[len(ids) // 2]).isdecimal():  # Parsing text is slow.
        return 0.8
    largest = pd.to_numeric(ids, errors="coerce").max()
    # A whole transcriptome has many genes that code for no protein, and so are not in the table.
    return np.inf if largest < 20_000 else 0.4 if largest > 10**8 and len(ids) > 5000 else 0.8


def symbols_of(features: pd.DataFrame) -> pd.Series:
    """Return the symbols of a table of features: from its own columns first, then from its ids."""
    found = pd.Series(index=features.index, dtype="str", name="symbol")
    columns = [(str(title), cells) for title, cells in features.iloc[:, :_MOST_COLUMNS].items()]
    for title, cells in sorted(columns, key=lambda column: "symbol" not in column[0].lower()):
        if SYMBOL_TITLE.fullmatch(title.strip()):
            found = found.where(found.notna(), _as_symbols(cells).to_numpy())
    for title, cells in [("", features.index.to_series()), *columns]:
        if found.notna().all():
            break
        kinds = kinds_among(cells, title)
        if kinds:
            found = found.where(found.notna(), look_up(cells, kinds).to_numpy())
    return found


def _as_symbols(cells: pd.Series) -> pd.Series:
    """Take a column of symbols at its word, so that any species will do, unless it holds ids."""
    text = cells.astype("str")
    if kinds := tuple(set(kinds_among(text, "symbol")) - {"symbol"}):
        return look_up(text, kinds)
    first = text.str.replace(r"\s*(?:[;|,]|///).*$", "", regex=True).str.strip()
    return first.mask(first.isin(_BLANKS) | first.str.contains(r"\s|^\d+$", na=False))


def brief(name: str) -> str:
    """Name a protein group, which may list thousands of accessions, by its first."""
    if ";" in name or "|" in name:
        first, *rest = map(_PROTEIN.fullmatch, name.split(";"))
        if first and all(rest):  # Anything more, such as a site, may be what tells two apart.
            return first[first.lastindex or 0] + (MORE if rest else "")
    return shortened(name, _LONGEST_NAME)


def briefs(names: Iterable[str]) -> list[str]:
    """As `brief`, but groups that begin alike keep their names."""
    pairs = [(name, brief(name)) for name in names]
    counts = Counter(dict(pairs).values())
    return [
        short if counts[short] == 1 else shortened(name, _LONGEST_NAME) for name, short in pairs
    ]


def with_symbols(names: pd.Index, symbols: pd.Series) -> list[str]:
    """Return names for show, such as '38319_at (CD3D)'."""
    found = symbols.reindex(names).fillna("").tolist()
    return [
        name
        if not symbol or name.startswith(symbol) and not name[len(symbol) :][:1].isalnum()
        else f"{name} ({symbol})"
        for name, symbol in zip(briefs(names.tolist()), found, strict=True)
    ]


def beside(symbols: pd.Series, names: pd.Index) -> pd.DataFrame:
    """Return a column `symbol` to join to a table of features; or none, if it would add nothing."""
    own = symbols.reindex(names)
    return own.to_frame("symbol").iloc[:, : int((own.notna() & (own != names)).any())]


def with_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table for show: any column `symbol` moves into the names of its rows."""
    symbols = table["symbol"] if "symbol" in table else pd.Series(dtype="str")
    labels = pd.Index(with_symbols(table.index, symbols), name=table.index.name)
    return table.drop(columns="symbol", errors="ignore").set_axis(labels)
