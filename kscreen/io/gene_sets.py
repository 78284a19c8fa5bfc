"""Gene sets from GMT files: a name, a description and the genes on each line."""

from functools import cache
from os import PathLike
from pathlib import Path

from kscreen.data.gene_tables import GO_SETS
from kscreen.errors import InputError
from kscreen.io.lists import text_of_file

GeneSets = dict[str, tuple[str, ...]]


def read_gene_sets(path: str | PathLike[str], name: str | None = None) -> GeneSets:
    text, name = text_of_file(Path(path), name)
    sets: GeneSets = {}
    for line in text.splitlines():
        title, *cells = (cell.strip(' "') for cell in line.split("\t"))
        if title and (members := tuple(filter(None, cells[1:]))):
            sets[title] = tuple(dict.fromkeys(sets.get(title, ()) + members))
    if not sets:
        raise InputError(
            f"{name} is not a GMT file: each line needs a set's name, a description and its genes, "
            "parted by tabs."
        )
    return sets


@cache
def go_sets() -> GeneSets:
    """The bundled biological processes of the Gene Ontology."""
    return read_gene_sets(GO_SETS)
