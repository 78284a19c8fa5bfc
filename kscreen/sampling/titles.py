"""What a sample column is, by its title."""

import re

import pandas as pd

from kscreen.data.grouping import keys_of
from kscreen.data.labels import CLASS
from kscreen.sampling.copies import FEWEST_SUBJECTS

_ID = r"(e?s)?( ?(u?ids?|identifier|no|nr|num|number|code|barcode|name|label|tag|key))*( ch ?\d)?"
_SUBJECT = re.compile(
    r"(.* )?(patient|subject|donor|animal|family|individual|participant|person|volunteer|mouse"
    rf"|rat|litter|cage|pair|twin){_ID}|(pat|pt|subj|usubj|fam|case) ?(id|no)|[pf]id"
)
_RUN_ORDER = re.compile(
    rf"(.* )?((run|injection|acquisition|analysis|measurement) ?)?order|injection{_ID}"
)
_BATCH = re.compile(
    r"\b(batch|plate|site|cent(er|re)|hospital|lab|laboratory|run|lane|flow ?cell|chip|slide"
    rf"|sentrix|plex|study|cohort|(processing|extraction|scan|assay|sequencing) ?(date|day)){_ID}\b"
)
_OF_THE_BODY = re.compile(r"\b(tumou?r|primary|body|anatomic|anatomical|biopsy|birth|metasta\w+)\b")


def _words(title: object) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", re.sub(r"(?<=\S) *\(.*\)", "", str(title)))
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def may_name_subjects(title: object) -> bool:
    return bool(_SUBJECT.fullmatch(words := _words(title)) or re.search(r"\bid\b", words))


def _n_levels(cells: pd.Series) -> tuple[int, int]:
    """Return the number of different values, and of values."""
    keys = [key for key in keys_of(cells) if key]
    return len(set(keys)), len(keys)


def subject_columns(table: pd.DataFrame) -> list[str]:
    """Return the columns that are titled as subjects, name enough of them, and repeat some."""
    titled = [title for title in table.columns if _SUBJECT.fullmatch(_words(title))]
    counts = {title: _n_levels(table[title]) for title in titled}
    return [str(title) for title, (levels, n) in counts.items() if FEWEST_SUBJECTS <= levels < n]


def is_run_order(cells: pd.Series) -> bool:
    words = _words(cells.name)
    if not pd.api.types.is_numeric_dtype(cells) or _OF_THE_BODY.search(words):
        return False
    is_numbered_run = re.fullmatch(f"run{_ID}", words) and cells.nunique() > len(cells) / 2
    return bool(_RUN_ORDER.fullmatch(words) or is_numbered_run)


def is_batch(cells: pd.Series) -> bool:
    """Whether a column says how samples were handled. A handful of "subjects" is a batch too."""
    words = _words(cells.name)
    if cells.name == CLASS or _OF_THE_BODY.search(words):
        return False
    if _SUBJECT.fullmatch(words):
        return _n_levels(cells)[0] < FEWEST_SUBJECTS
    return bool(_BATCH.search(words))


def may_restate_the_class(title: object) -> bool:
    """A cohort or a study group is often just another word for it."""
    return bool(re.search(r"\b(study|cohort)", _words(title)))


def sex_columns(table: pd.DataFrame) -> list[str]:
    return [title for title in table.columns if re.search(r"\b(sex|gender)\b", _words(title))]
