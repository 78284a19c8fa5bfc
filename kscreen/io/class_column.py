"""Which sample column holds the classes, if any does."""

import pandas as pd

from kscreen.data.labels import CLASS, MISSING_LABELS, looks_like_classes
from kscreen.data.names import loose_name
from kscreen.errors import ChoiceError, InputError
from kscreen.io.cells import is_word
from kscreen.io.titles import (
    CLASS_TITLES,
    COVARIATE_TITLES,
    EVENT_TITLES,
    SECOND_CLASS_TITLES,
    TIME_TITLES,
)

_MOST_CODES, _MOST_CODES_UNASKED = 20, 5


def _n_numbers(cells: pd.Series) -> int:
    """Count the different values of a column of numbers. One with words has none."""
    distinct = [cell for cell in set(cells.tolist()) if cell.casefold() not in MISSING_LABELS]
    return 0 if any(map(is_word, distinct)) else len(distinct)


def _is_quantity(cells: pd.Series, most: int = _MOST_CODES) -> bool:
    return (count := _n_numbers(cells)) > 2 and count > min(most, (cells != "").sum() / 2)


def class_options(table: pd.DataFrame) -> list[str]:
    return [
        str(title)
        for title, cells in table.items()
        if looks_like_classes(cells) and not _is_quantity(cells)
    ]


def chosen_class(table: pd.DataFrame, chosen: str, where: str) -> str:
    for spelling in (str.strip, loose_name):
        for title in table.columns:
            if spelling(title) == spelling(chosen.strip()):
                _refuse_merged(table[title], where)
                if _is_quantity(table[title]):
                    raise InputError(
                        f"'{title}' holds {_n_numbers(table[title]):,} different numbers, so it is "
                        "a quantity and not a class. Add a column that puts the samples in groups."
                    )
                return title
    missing = f"There is no column named '{chosen}' in {where}"
    if not (options := class_options(table) or list(table.columns)):
        raise InputError(f"{missing}, and nothing else that could hold the labels.")
    raise ChoiceError(f"{missing}. Choose the labels", "class_column", options)


def likely_class(table: pd.DataFrame, where: str, is_of_labels: bool, may_ask: bool) -> str | None:
    """Return the column titled Class, or else the only one that is titled so or that fits."""
    for title in table.columns:
        if title in CLASS_TITLES:
            _refuse_merged(table[title], where)
        if loose_name(title.strip()) == CLASS.casefold() and not _is_quantity(table[title]):
            return title
    has_time = any(title in TIME_TITLES for title in table)
    events = [t for t in table if t in EVENT_TITLES or (has_time and str(t).casefold() == "status")]
    fitting = [title for title in class_options(table) if title not in events]
    titled = [title for title in fitting if title in CLASS_TITLES]
    titled = [title for title in titled if not table[title].equals(table[titled[0]])] + titled[:1]
    if has_time and events and not titled:
        return None
    if is_of_labels and table.shape[1] == 1 and _can_be_told_apart(table.iloc[:, 0]):
        return str(table.columns[0])
    titled = titled or [title for title in fitting if is_of_labels and title in SECOND_CLASS_TITLES]
    plain = [title for title in fitting if not _is_quantity(table[title], _MOST_CODES_UNASKED)]
    if not titled and all(title in COVARIATE_TITLES for title in plain):
        return None
    # Among the many columns that an instrument writes, one may fit by chance.
    if len(titled or plain) == 1 and (titled or is_of_labels or table.shape[1] < 3):
        return (titled or plain)[0]
    has_quantity = any(_is_quantity(table[t]) for t in table if t not in COVARIATE_TITLES)
    if may_ask and (titled or not has_quantity):
        question = f"There is no column named '{CLASS}' in {where}. Choose the labels"
        raise ChoiceError(question, "class_column", class_options(table))
    return None


def _can_be_told_apart(cells: pd.Series) -> bool:
    return cells.name not in EVENT_TITLES and not _is_quantity(cells, _MOST_CODES_UNASKED)


def _refuse_merged(cells: pd.Series, where: str) -> None:
    filled = list(filter(None, cells.tolist()))
    if 2 <= len(filled) == len(set(filled)) <= len(cells) / 3 and cells.iloc[0]:
        raise InputError(
            f"In {where}, '{cells.name}' names each class once and is otherwise blank, as merged "
            "cells are. Unmerge them, and give every sample its class."
        )
