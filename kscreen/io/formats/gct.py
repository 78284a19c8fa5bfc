"""The Broad Institute's GCT matrices, versions 1.2 and 1.3, and CLS labels."""

import re
from dataclasses import replace

import numpy as np

from kscreen.common.words import some_of
from kscreen.data.labels import CLASS
from kscreen.errors import InputError
from kscreen.io.grid import Grid
from kscreen.io.layout import GCT_VERSIONS, trimmed
from kscreen.io.numbers import read_numbers
from kscreen.io.packed import Packed
from kscreen.io.tables import COLUMNS, Labels, Matrix, text_table
from kscreen.io.text import lines_of

_CLS_TOP = re.compile(r"\s*(\d+)\s+(\d+)\s+1\s*\n\s*#([^\n]*)\n(.*)", re.DOTALL)
_CLS_OF_NUMBERS = re.compile(r"(?i)\s*#numeric\s*\n(#.*)", re.DOTALL)
_GAP = "-666"  # in version 1.3
_LONGEST_CLS = 2**22


def read(grid: Grid, decimal: str | None) -> Matrix | None:
    if len(grid.above) != 2 or grid.above[0][0].strip() not in GCT_VERSIONS:
        return None
    sizes = " ".join(grid.above[1]).split()
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise InputError(
            f"The second line of {grid.name} must give its numbers of rows and columns."
        )
    n_features, n_samples, n_about_rows, n_about_columns = [*map(int, sizes), 1, 0][:4]
    numeric = range(1 + n_about_rows, len(trimmed(grid.header)))
    matrix = read_numbers(grid, numeric, decimal, n_skipped=n_about_columns)
    n_rows, n_columns = len(matrix.rows), len(matrix.columns)
    if (n_rows, n_columns) != (n_features, n_samples):
        raise InputError(
            f"{grid.name} says that it has {n_features:,} features and {n_samples:,} samples, but "
            f"has {n_rows:,} and {n_columns:,}. It may be cut short; if you edited it, correct its "
            "second line."
        )
    about = [
        (row[0].strip(), ["" if row[at] == _GAP else row[at].strip() for at in numeric])
        for row in grid.top_rows(n_about_columns)
    ]
    if len(sizes) == 4:
        matrix.values[matrix.values == float(_GAP)] = np.nan
    rows = replace(matrix.rows, about=matrix.rows.about.replace(_GAP, ""))
    matrix = replace(matrix, rows=rows, columns=matrix.columns.with_text(about), samples_in=COLUMNS)
    return matrix.noting(f"Read {grid.name} as a GCT file.")


def read_cls(packed: Packed) -> Labels | None:
    with lines_of(packed) as text:
        content = text.take(_LONGEST_CLS)
    if found := _CLS_OF_NUMBERS.fullmatch(content):
        profiles = [profile.partition("\n") for profile in found[1].split("#")[1:]]
        columns = [(title.strip(), cells.split()) for title, _, cells in profiles]
    elif found := _CLS_TOP.fullmatch(content):
        columns = [(CLASS, _classes(packed, found))]
    else:
        return None
    if len(lengths := {len(cells) for _, cells in columns}) > 1:
        raise InputError(f"The profiles of {packed.name} have different numbers of values.")
    note = f"{packed.name} names no samples, so its labels follow the order of the matrix."
    frame, are_quantities = text_table(columns, lengths.pop()), found.re is _CLS_OF_NUMBERS
    return Labels(frame=frame, is_in_order=True, are_quantities=are_quantities, notes=(note,))


def _classes(packed: Packed, found: re.Match[str]) -> list[str]:
    names, labels = found[3].split(), found[4].split()
    if len(labels) != int(found[1]):
        raise InputError(f"{packed.name} should have {found[1]} labels, but has {len(labels)}.")
    used = list(dict.fromkeys(labels))
    if not set(used) <= set(names):
        # GSEA takes the names in order of first use, and GenePattern takes a number as a place.
        is_in_doubt = all(map(str.isdecimal, used)) and used != sorted(used, key=int)
        if is_in_doubt or len(used) != len(names):
            raise InputError(
                f"{packed.name} leaves open which of the labels {some_of(used)} means which of "
                f"the classes {some_of(names)}. Write the class names in its third line."
            )
        labels = [names[used.index(label)] for label in labels]
    return labels
