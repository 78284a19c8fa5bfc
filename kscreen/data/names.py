"""Sample names, and matching a table of samples to the matrix's."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache
from itertools import combinations
from unicodedata import normalize

import numpy as np
import pandas as pd

from kscreen.common.arrays import Places
from kscreen.common.words import counted, some_of
from kscreen.data.labels import (
    CLASS,
    clean_labels,
    with_class_column,
)
from kscreen.errors import InputError, SampleMismatchError

_LEADING, _PUNCTUATION = re.compile(r"^x?0*(?=\d)"), re.compile(r"[\W_]")
_TCGA = re.compile(r"tcga\.\w\w\.\w{4}\.(\d\d).*")
_FIRST_NORMAL = 10  # of TCGA's codes for the kind of sample
_MOST_PARTS, _MOST_NAMES_TO_PART = 16, 100_000
_NAMING = re.compile(r"(?s)(\d (?:labelled )?samples?\b[^:']*?)(?::|, such as) '.*")
_RAW_FILE = re.compile(
    r"(?i)(?:.*[/\\])?([^/\\]+?)(?:[._]?(?:aligned|sorted(?:bycoord)?|dedup|markdup)|\.out)*"
    r"\.(?:bam|sam|cram|raw|wiff2?|mzml|mzxml|cdf|cel|rcc|fcs|htrms)(?:\.gz|\.dia)?|.*[/\\]([^/\\]+)\.d"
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
    _refuse_shifted_numbers(measured, labelled)
    exact = set(measured) & set(labelled)
    loose_labels = _by_loose_name(name for name in labelled if name not in exact)
    loose_measured = _by_loose_name(name for name in dict.fromkeys(measured) if name not in exact)
    loose = {name: loose_labels[key] for key, name in loose_measured.items() if key in loose_labels}
    if not exact and not loose:
        loose = _matches_within(measured, labelled)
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


def _refuse_shifted_numbers(measured: list[str], labelled: list[str]) -> None:
    """Matched by name, each sample would get its neighbour's label."""
    count = len(measured)
    if count == len(labelled) > 2 and set(measured) ^ set(labelled) == {"0", str(count)}:
        starts = (0, 1) if "0" in measured else (1, 0)
        raise SampleMismatchError(
            f"The matrix numbers its samples from {starts[0]}, and the labels from {starts[1]}. "
            "Give the samples the same names in both."
        )


def _matches_within(measured: Iterable[str], labelled: Iterable[str]) -> dict[str, str]:
    """Match names of which one is part of the other, if that pairs off most of them."""
    ours, theirs = (
        _by_loose_name(dict.fromkeys(names), _in_words) for names in (measured, labelled)
    )
    if max(len(ours), len(theirs)) > _MOST_NAMES_TO_PART:
        return {}
    pairs = max(
        _pairs_within(ours, theirs),
        {short: long for long, short in _pairs_within(theirs, ours).items()},
        key=len,
    )
    if 2 * len(pairs) <= min(len(ours), len(theirs)):
        return {}
    return {ours[own]: theirs[other] for own, other in pairs.items()}


def _pairs_within(longer: Iterable[str], shorter: Container[str]) -> dict[str, str]:
    """Return the one short name that each long name holds, where no other long name holds it."""
    holders = defaultdict(list)
    for name in longer:
        held = [part for part in _parts_of(name) if part in shorter]
        if held and all(part in max(held, key=len) for part in held):
            holders[max(held, key=len)].append(name)
    pairs = {}
    for short, names in holders.items():
        if all(map(_TCGA.fullmatch, names)) and not _TCGA.fullmatch(short):
            names = _primary_tumours(names)
        if len(names) == 1:
            pairs[names[0]] = short
    return pairs


def _parts_of(name: str) -> Iterator[str]:
    """Yield each run of words. A short number could be anything: a lane, a plate or a day."""
    words = name.split(".")[:_MOST_PARTS]
    for start, end in combinations(range(len(words) + 1), 2):
        part = ".".join(words[start:end])
        if len(part) > 3 or (len(part) > 1 and not part.isdecimal()):
            yield part.lstrip("0") if part[0].isdecimal() else part


def _primary_tumours(barcodes: list[str]) -> list[str]:
    """What is known of a patient is known of their first tumour, and not of normal tissue."""
    codes = [int(barcode.split(".")[3][:2]) for barcode in barcodes]
    tumours = [
        name for code, name in sorted(zip(codes, barcodes, strict=True)) if code < _FIRST_NORMAL
    ]
    return tumours[:1]


def n_matching(names: Iterable[object], others: Iterable[object]) -> int:
    """Count the names that `match_names` would pair."""
    ours, theirs = names_as_text(names), names_as_text(others)
    return n_alike(ours, theirs) or len(_matches_within(ours, theirs))


def n_alike(names: Iterable[object], others: Iterable[object]) -> int:
    """Count the names that are among the others, however R or Excel spelled them."""
    ours, theirs = set(names_as_text(names)), set(names_as_text(others))
    rest = theirs - ours
    loose = rest and set(map(loose_name, ours - theirs)) & set(map(loose_name, rest))
    return len(ours & theirs) + len(loose)


@lru_cache(maxsize=2**15)
def loose_name(name: str) -> str:
    """Undo what R and Excel do to names: a leading X, lost zeros, dots for punctuation, case.

    A name that is the path of a file of reads or spectra counts as the file's stem.
    """
    return _in_words(file_stem(name))


def _in_words(name: str) -> str:
    return _LEADING.sub("", _PUNCTUATION.sub(".", normalize("NFC", name).casefold()))


def file_stem(name: str) -> str:
    found = "." in name and _RAW_FILE.fullmatch(name)
    return found[1] or found[2] if found else name


def sorting_name(name: str) -> tuple[str, str]:
    # The loose name keeps the folds the same after R or Excel has respelled the samples.
    return loose_name(name), name


def _by_loose_name(names: Iterable[str], key: Callable[[str], str] = loose_name) -> dict[str, str]:
    keyed = [(key(name), name) for name in names]
    counts = Counter(loose for loose, _ in keyed)
    return {loose: name for loose, name in keyed if counts[loose] == 1}


def rows_for(measured: list[str], labelled: list[str], notes: list[str]) -> Places:
    """Return the place of each of the matrix's samples among the labels, or -1."""
    require_unique(labelled, "the label table")
    if measured == labelled:
        return np.arange(len(measured))
    matches = match_names(measured, labelled, notes)
    used = set(matches.values())
    if absent := [name for name in labelled if name not in used]:
        notes.append(
            f"The matrix lacks {counted(len(absent), 'labelled sample')}: {some_of(absent)}."
        )
    places = {name: place for place, name in enumerate(labelled)}
    return np.array(
        [places[matches[name]] if name in matches else -1 for name in measured], np.intp
    )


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
    rows = rows_for(measured, names_as_text(table.index.tolist()), notes)
    table = table.take(rows[rows >= 0]).set_axis(pd.Index(measured, name="Sample")[rows >= 0])
    if CLASS not in table:
        return table
    table[CLASS] = clean_labels(table[CLASS], notes)
    if table[CLASS].isna().all():
        raise InputError("The Class column is blank for every sample of the matrix.")
    return table
