"""The words among the measurements: too low, too high, or of no known meaning."""

import numpy as np

from kscreen.common.arrays import Floats, Mask
from kscreen.common.words import counted, some_of
from kscreen.errors import ChoiceError, InputError, SettingsError
from kscreen.io.cells import HIGH, LOW, MISSING, bound_of, is_word
from kscreen.io.tables import COLUMNS, LONG, Matrix, Words

MEANINGS = (LOW, HIGH, MISSING)
_IN_WORDS = {LOW: "too low to measure", HIGH: "too high to measure", MISSING: "missing"}


def censored(
    matrix: Matrix, text_means: str | None, samples_in: str
) -> tuple[Floats, Mask | None, Mask | None, list[str]]:
    """Return the numbers, where they are too low and too high, and notes."""
    if text_means not in (None, *MEANINGS):
        raise SettingsError(f"text_means must be one of {some_of(MEANINGS)}, not {text_means!r}.")
    values, words, notes = matrix.numbers(), matrix.words_in_use(), []
    meanings = {
        text: bound_of(text) or (text_means if is_word(text) else None) for text in words.distinct
    }

    def words_for(meaning: str | None) -> Words:
        is_meant = np.array([meanings.get(text, "") == meaning for text in words.texts])
        return words.take(is_meant[words.codes])

    if None in meanings.values():
        raise _stray_text(matrix, words_for(None), samples_in)
    masks: dict[str, Mask | None] = {LOW: values == 0 if matrix.is_zero_low else None, HIGH: None}
    for meaning in filter(set(meanings.values()).__contains__, MEANINGS):
        own = words_for(meaning)
        count = counted(len(own.codes), "cell")
        notes.append(f"Read {count} as {_IN_WORDS[meaning]}: {some_of(own.distinct, 3)}.")
        if meaning in masks:
            mask = masks[meaning]
            masks[meaning] = mask = np.zeros(values.shape, bool) if mask is None else mask
            mask[own.rows, own.columns] = True
    return values, masks[LOW], masks[HIGH], notes


def _stray_text(matrix: Matrix, strays: Words, samples_in: str) -> InputError:
    """The matrix has a row for each sample."""
    first = np.argmin(strays.columns if samples_in == COLUMNS else strays.rows)
    row, column = matrix.rows.names[strays.rows[first]], matrix.columns.names[strays.columns[first]]
    if samples_in == COLUMNS:
        row, column = column, row
    elif samples_in == LONG:
        row, column = f"{row}, {column}", matrix.measures[0]
    cell = strays.texts[strays.codes[first]]
    found = (
        f"{matrix.source.name} has text where a number belongs: {some_of([cell])} in row "
        f"{some_of([row])}, column {some_of([column])}."
    )
    others = [text for text in strays.distinct if text != cell]
    if others:
        found += f" It also has {some_of(others, 3)}."
    if not is_word(cell):
        return InputError(f"{found} Write it as the other numbers are written.")
    return ChoiceError(f"{found} Correct it, or say what it means", "text_means", MEANINGS)
