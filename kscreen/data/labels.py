"""Class labels: finding their column, and giving each class one spelling."""

import re
from collections import Counter
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
import pandas as pd

from kscreen.common.words import some_of
from kscreen.errors import InputError

CLASS = "Class"
OTHERS = "others"  # as the negative class: all but the positive one


# Each training set must hold two samples of a class to estimate its spread.
SMALLEST_CLASS = 3


MISSING_LABELS = frozenset(
    {"", "na", "n/a", "#n/a", "nan", "null", "#div/0!", "#value!", "#ref!", "'--"}
    | {f"[{why}]" for why in ("not available", "not applicable", "not evaluated", "unknown")}
    | {"[discrepancy]"}
)
_UNKNOWN = re.compile(
    r"(?i)unk(?:nown)?|missing(?::.*)?|\?|--+|n\.[ad]\."
    r"|not[ _](?:available|applicable|reported|provided|collected|known)"
)
_TECHNICAL = re.compile(
    r"(?i)(?:(?:solvent|process|extraction|method|pool|pooled|sample)[ _.-]?)?"
    r"(?:blanks?|blk|[pst]?qcs?|quality[ _.-]control|pool(?:ed)?|calibrator|buffer|ntc"
    r"|empty[ _.-]well)"
    r"(?:[ _.-]?(?:pool|samples?|level))?[ _.-]?\d*"
)


CIRCULAR = (
    "These classes are clusters of the same data, so finding their markers is circular: panels "
    "describe the clusters, and are no evidence of signal."
)


def cluster_name(number: int) -> str:
    """The name itself marks the class, so that the mark survives saving and loading labels."""
    return f"Own cluster {number}"


def are_clusters(classes: Iterable[str]) -> bool:
    return any(re.fullmatch(r"Own cluster \d+", name) for name in classes)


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
    codes, distinct = pd.factorize(labels, use_na_sentinel=False)
    written = list(map(label_text, distinct.tolist()))
    whole = [re.sub(r"^(\d+)\.0$", r"\1", text) for text in written]
    are_doses = any(re.fullmatch(r"\d+\.\d+", text) for text in whole)  # They keep their spelling.
    texts = np.array(written if are_doses else whole, object)[codes].tolist()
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
    least = min(SMALLEST_CLASS, sum(counts) // 3)
    return 2 <= len(counts) <= max(2, sum(counts) / 2) and counts[1] >= least


def is_unknown(label: str) -> bool:
    return label.casefold() in MISSING_LABELS or bool(_UNKNOWN.fullmatch(label))


def is_technical(label: str) -> bool:
    """Whether it names a blank, a pool for quality control, or the like."""
    return bool(_TECHNICAL.fullmatch(label))


def of_the_study(classes: Iterable[str]) -> list[str]:
    """Return the classes that are compared unasked: not blanks, QC runs or the unknown."""
    every = list(classes)
    own = [name for name in every if not is_unknown(name) and not is_technical(name)]
    return own if len(own) > 1 else every


def against_others(labels: pd.Series, positive: str, negative: str) -> pd.Series:
    """Merge the study's other classes, if `negative` is OTHERS and no class has that name."""
    if negative != OTHERS or (labels == OTHERS).any():
        return labels
    return labels.mask(labels.isin(of_the_study(labels.unique())) & (labels != positive), OTHERS)


def with_others(sizes: dict[str, int], positive: str) -> dict[str, int]:
    """Add the study's other classes as one more, unless a class has that name already."""
    if positive not in sizes or OTHERS in sizes:
        return sizes
    return sizes | {OTHERS: sum(sizes[name] for name in of_the_study(sizes) if name != positive)}
