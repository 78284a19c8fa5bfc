"""Sample names and class labels: cleaning them, and matching labels to a matrix."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

import pandas as pd

from kscreen.common.words import counted, some_of
from kscreen.errors import InputError, SampleMismatchError

CLASS = "Class"
# Each training set must hold two samples of a class to estimate its spread.
SMALLEST_CLASS = 3
_RAW_FILE = re.compile(
    r"(?i)(?:.*[/\\])?([^/\\]+?)(?:[._]?(?:aligned|sorted(?:bycoord)?|dedup|markdup)|\.out)*"
    r"\.(?:bam|sam|cram|raw|wiff|mzml|mzxml|cel)(?:\.gz|\.dia)?|.*[/\\]([^/\\]+)\.d"
)
MISSING_LABELS = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})
CIRCULAR = (
    "These classes are clusters of the same data, so finding their markers is circular: panels "
    "describe the clusters, and are no evidence of signal."
)


def cluster_name(number: int) -> str:
    """The name itself marks the class, so that the mark survives saving and loading labels."""
    return f"Own cluster {number}"


def are_clusters(classes: Iterable[str]) -> bool:
    return any(re.fullmatch(r"Own cluster \d+", name) for name in classes)


def as_names(names: Iterable[object]) -> list[str]:
    listed = names.tolist() if isinstance(names, pd.Index | pd.Series) else names
    return [str(name).strip() for name in listed]


def require_unique(names: Iterable[str], where: str) -> None:
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise InputError(
            f"Sample names must be unique, but {where} repeats {some_of(repeated)}. "
            "Rename or remove the repeats."
        )


def with_class_column(samples: pd.DataFrame, where: str, chosen: str | None = None) -> pd.DataFrame:
    """Return the table with its labels in a column named `Class`."""
    wanted = (CLASS if chosen is None else chosen).casefold()
    found = [name for name in samples.columns if str(name).strip().casefold() == wanted]
    found = [chosen] if chosen is not None and found.count(chosen) == 1 else found
    if not found:
        raise InputError(
            f"There is no column named '{chosen or CLASS}' in {where}; its columns are "
            f"{some_of(samples.columns) or 'only the sample names'}. The labels need sample names "
            "in the first column and a column titled Class."
        )
    if len(found) > 1:
        raise InputError(f"More than one column of {where} could be the class: {some_of(found)}.")
    if found == [CLASS]:
        return samples
    return samples.rename(columns={CLASS: f"{CLASS} (unused)"} | {found[0]: CLASS})


def clean_labels(labels: pd.Series, notes: list[str]) -> pd.Series:
    """Return labels as text, with blanks missing and one spelling for each class."""
    texts = [re.sub(r"^(\d+)\.0$", r"\1", label_text(label)) for label in labels.tolist()]
    if any(re.fullmatch(r"\d+\.\d+", text) for text in texts):  # Doses keep their spelling.
        texts = [label_text(label) for label in labels.tolist()]
    counts = Counter(text for text in texts if text.casefold() not in MISSING_LABELS)
    commonest: dict[str, str] = {}
    spellings = {
        text: commonest.setdefault(text.casefold(), text) for text, _ in counts.most_common()
    }
    # Where only case tells the classes apart, as with genotypes, it is meant.
    usual = Counter(text.casefold() for text, count in counts.items() if count > 2)
    if len(commonest) < 2 or max(usual.values(), default=0) > 2:
        spellings = {text: text for text in counts}
    notes.extend(f"Read class '{old}' as '{new}'." for old, new in spellings.items() if old != new)
    return pd.Series([spellings.get(text) for text in texts], labels.index, "str")


def label_text(label: object) -> str:
    """Return a cell as text: empty if it is missing, and a whole number without its '.0'."""
    if label is None or label is pd.NA or label is pd.NaT or label != label:
        return ""
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return normalize("NFC", " ".join(str(label).split()))  # macOS may part a letter and its accent


def looks_like_classes(cells: pd.Series) -> bool:
    """Whether text falls into a few groups, two of them large enough to compare."""
    found = Counter(cells.tolist()).most_common()
    counts = [count for cell, count in found if cell.casefold() not in MISSING_LABELS]
    least = min(SMALLEST_CLASS, len(cells) // 3)
    return 2 <= len(counts) <= max(2, sum(counts) / 2) and counts[1] >= least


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
    return len(set(map(loose_name, as_names(names))) & set(map(loose_name, as_names(others))))


@lru_cache(maxsize=2**15)
def loose_name(name: str) -> str:
    """Undo what R and Excel do to names: a leading X, lost zeros, dots for punctuation, case.

    A name that is the path of a file of reads or spectra counts as the file's stem.
    """
    if found := _RAW_FILE.fullmatch(name):
        name = found[1] or found[2]
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", ".", normalize("NFC", name).casefold()))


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
    """Return the rows of the labelled samples, in the matrix's order and under its names."""
    table = samples.to_frame(class_column or CLASS) if isinstance(samples, pd.Series) else samples
    if class_column is not None:
        table = with_class_column(table, "the labels", class_column)
    labelled = as_names(table.index.tolist())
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
    return table[table[CLASS].notna()]
