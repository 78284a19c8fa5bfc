"""Sample names, and matching a table of samples to the matrix's."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

import pandas as pd

from kscreen.common.words import counted, some_of
from kscreen.data.labels import (
    CLASS,
    clean_labels,
    with_class_column,
)
from kscreen.errors import InputError, SampleMismatchError

_QUANTITY = re.compile(r"^(?:LFQ[\s.]intensity|Intensity|iBAQ)[\s.](?=\w)")  # MaxQuant's titles
_NAMING = re.compile(r"(?s)(\d (?:labelled )?samples?\b[^:']*?)(?::|, such as) '.*")
_RAW_FILE = re.compile(
    r"(?i)(?:.*[/\\])?([^/\\]+?)(?:[._]?(?:aligned|sorted(?:bycoord)?|dedup|markdup)|\.out)*"
    r"\.(?:bam|sam|cram|raw|wiff|mzml|mzxml|cel)(?:\.gz|\.dia)?|.*[/\\]([^/\\]+)\.d"
)


def names_as_text(names: Iterable[object]) -> list[str]:
    listed = names.tolist() if isinstance(names, pd.Index | pd.Series) else names
    return [str(name).strip() for name in listed]


def without_names(note: str) -> str:
    """A note that names samples counts them first, and ends with the names. Drop that end."""
    return _NAMING.sub(r"\1.", note)


def require_unique(names: Iterable[str], where: str) -> None:
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise InputError(
            f"Sample names must be unique, but {where} repeats {some_of(repeated)}. "
            "Rename or remove the repeats."
        )


def are_row_numbers(names: pd.Index | pd.Series) -> bool:
    """Whether names could be what is left of a numbering, after sorting and filtering."""
    return all(name.isdecimal() and len(name) < 9 and int(name) <= 5 * len(names) for name in names)


def is_numbering(names: pd.Index | pd.Series) -> bool:
    return any(
        all(name == str(number) for number, name in enumerate(names, start)) for start in (0, 1)
    )


def match_names(measured: list[str], labelled: list[str], notes: list[str]) -> dict[str, str]:
    """Return the labels' name for each of the matrix's samples that has one."""
    exact = set(measured) & set(labelled)
    loose_labels = _by_loose_name(name for name in labelled if name not in exact)
    loose_measured = _by_loose_name(name for name in measured if name not in exact)
    loose = {name: loose_labels[key] for key, name in loose_measured.items() if key in loose_labels}
    if loose:
        in_matrix, in_labels = next(iter(loose.items()))
        notes.append(
            f"Matched {counted(len(loose), 'sample name')} that the files spell differently, "
            f"such as '{in_matrix}' and '{in_labels}'."
        )
    if not exact and not loose:
        raise SampleMismatchError(
            f"No sample name in the matrix matches one in the labels. The matrix has "
            f"{some_of(measured, 3)}; the labels have {some_of(labelled, 3)}."
        )
    return {name: name for name in exact} | loose


def n_alike(names: Iterable[object], others: Iterable[object]) -> int:
    """Count the names that are among the others, however R or Excel spelled them."""
    return len(
        set(map(loose_name, names_as_text(names))) & set(map(loose_name, names_as_text(others)))
    )


@lru_cache(maxsize=2**15)
def loose_name(name: str) -> str:
    """Undo what R and Excel do to names: a leading X, lost zeros, dots for punctuation, case.

    A name that is the path of a file of reads or spectra counts as the file's stem.
    """
    if found := _RAW_FILE.fullmatch(name):
        name = found[1] or found[2]
    name = _QUANTITY.sub("", name)
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", ".", normalize("NFC", name).casefold()))


def sorting_name(name: str) -> tuple[str, str]:
    # The loose name keeps the folds the same after R or Excel has respelled the samples.
    return loose_name(name), name


def _by_loose_name(names: Iterable[str]) -> dict[str, str]:
    keyed = [(loose_name(name), name) for name in names]
    counts = Counter(key for key, _ in keyed)
    return {key: name for key, name in keyed if counts[key] == 1}


def table_for(
    measured: list[str],
    samples: pd.DataFrame | pd.Series,
    class_column: str | None,
    notes: list[str],
) -> pd.DataFrame:
    """Return the rows of the matrix's samples, in its order and under its names."""
    table = samples.to_frame(class_column or CLASS) if isinstance(samples, pd.Series) else samples
    if class_column is not None:
        table = with_class_column(table, "the labels", class_column)
    labelled = names_as_text(table.index.tolist())
    require_unique(labelled, "the label table")
    matches = match_names(measured, labelled, notes)
    used = set(matches.values())
    if absent := [name for name in labelled if name not in used]:
        notes.append(
            f"The matrix lacks {counted(len(absent), 'labelled sample')}: {some_of(absent)}."
        )
    shared = [name for name in measured if name in matches]
    places = {name: place for place, name in enumerate(labelled)}
    table = table.take([places[matches[name]] for name in shared])
    table = table.set_axis(pd.Index(shared, name="Sample"))
    if CLASS not in table:
        return table
    table[CLASS] = clean_labels(table[CLASS], notes)
    if table[CLASS].isna().all():
        raise InputError("The Class column is blank for every sample of the matrix.")
    return table
