"""Sample names and class labels: cleaning them, and matching labels to a matrix."""

import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from kscreen.errors import InputError, SampleMismatchError
from kscreen.words import counted, some_of

CLASS = "Class"
MISSING_LABELS = frozenset({"", "na", "n/a", "#n/a", "nan", "null"})


def as_names(names: Iterable[object]) -> list[str]:
    return [str(name).strip() for name in names]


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
    if not found:
        raise InputError(
            f"There is no column named '{chosen or CLASS}' in {where}; its columns are "
            f"{some_of(samples.columns) or 'only the sample names'}. The labels need sample names "
            "in the first column and a column titled Class."
        )
    if len(found) > 1:
        raise InputError(f"More than one column of {where} could be the class: {some_of(found)}.")
    return samples.rename(columns={CLASS: f"{CLASS} (unused)"} | {found[0]: CLASS})


def clean_labels(labels: pd.Series, notes: list[str]) -> pd.Series:
    """Return labels as text, with blanks missing and one spelling for each class."""
    text = labels.astype(object).map(_label_text).astype("str")
    text = text.mask(text.str.casefold().isin(MISSING_LABELS))
    commonest: dict[str, str] = {}
    spellings = {
        spelling: commonest.setdefault(spelling.casefold(), spelling)
        for spelling in map(str, text.value_counts().index)
    }
    # Where only case tells the classes apart, as with genotypes, it is meant.
    counts = text.value_counts()
    if len(commonest) < 2 or (counts[counts > 2].index.str.casefold().value_counts() > 2).any():
        return text
    notes.extend(f"Read class '{old}' as '{new}'." for old, new in spellings.items() if old != new)
    return text.map(spellings).astype("str")


def _label_text(label: object) -> str:
    if label is None or label is pd.NA:
        return ""
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return " ".join(str(label).split())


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


def loose_name(name: str) -> str:
    """Undo what R and Excel do to names: a leading X, lost zeros, dots for punctuation, case."""
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", ".", name.casefold()))


def _by_loose_name(names: Iterable[str]) -> dict[str, str]:
    keyed = [(loose_name(name), name) for name in names]
    counts = Counter(key for key, _ in keyed)
    return {key: name for key, name in keyed if counts[key] == 1}
