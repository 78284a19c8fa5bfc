"""Checks the names and numbers of a matrix of samples x features."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from kscreen.common.words import counted, some_of
from kscreen.data.names import names_as_text, require_unique
from kscreen.errors import InputError

LARGEST_VALUE = 1e100
# What Excel makes of MARCH1, SEPT2 or DEC1: 1-Mar, Mar-01, a full date, or its serial number.
_MONTH = "(?:jan|feb|m[aä]r|mrz|apr|sep|o[ck]t|nov|de[cz])"
_DATE = (
    rf"(?i)\d\d?[-. ]+{_MONTH}(?:[-. ]+\d{{2,4}})?|{_MONTH}[- ]\d\d"
    r"|\d{4}-\d\d-\d\d(?:[ T]00:00:00)?|\d\d?[/.]\d\d?[/.]\d{4}"
)
_SERIAL_DATE = r"(?:3[6-9]|4\d)\d{3}"


def names_of(values: pd.DataFrame, notes: list[str]) -> tuple[pd.Index, pd.Index]:
    """Return the names of the samples and of the features: text, and no two alike."""
    if values.empty:
        raise InputError("The matrix is empty: it needs at least one sample and one feature.")
    samples = names_as_text(values.index)
    require_unique(samples, "the matrix")
    features = values.columns
    if features.dtype != "str" or features.hasnans:
        features = pd.Index(names_as_text(features))
    features = features.str.strip()
    _note_dates(features, notes)
    if len(pc.unique(pa.array(features))) < len(features):
        features = pd.Index(_distinguished(features.tolist(), notes))
    return pd.Index(samples, name="Sample"), features.rename("Feature")


def _note_dates(features: pd.Index, notes: list[str]) -> None:
    pattern = f"^(?:{_DATE}|{_SERIAL_DATE})$"  # pandas would take longer over it than Arrow does
    dated = features[np.asarray(pc.match_substring_regex(pa.array(features), pattern))]
    if len(dated) and features.str.isdigit().mean() > 0.1:  # The features are numbered anyway.
        dated = dated[~dated.str.isdigit()]
    if len(dated):
        notes.append(
            f"Excel seems to have turned {counted(len(dated), 'gene name')} into dates: "
            f"{some_of(dated)}. They are kept as they are; look the genes up in the original."
        )


def _distinguished(features: list[str], notes: list[str]) -> list[str]:
    taken = set(features)
    seen: Counter[str] = Counter()
    unique = []
    for name in features:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    renamed = [new for old, new in zip(features, unique, strict=True) if old != new]
    notes.append(f"Numbered repeated feature names to tell them apart: {some_of(renamed)}.")
    return unique


def checked_matrix(
    values: pd.DataFrame,
    below_limit: ArrayLike | None,
    above_limit: ArrayLike | None,
    copy: bool,
    notes: list[str],
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the numbers, with -inf and inf beyond the limits, and which samples have any."""
    try:
        matrix = values.astype(np.float64).to_numpy()
    except (TypeError, ValueError):
        text = values.columns[~values.dtypes.map(pd.api.types.is_numeric_dtype).to_numpy(bool)]
        raise InputError(f"Features must be numbers, but {some_of(text)} hold text.") from None
    is_shared = True
    highest = np.fmax.reduce(matrix, axis=1)
    if not max(np.fmax.reduce(highest), -np.fmin.reduce(matrix, axis=None)) <= LARGEST_VALUE:
        matrix, is_shared = _without_infinities(matrix, values.columns, notes), False
        highest = np.fmax.reduce(matrix, axis=1)
    for name, given, end in (
        ("below_limit", below_limit, -np.inf),
        ("above_limit", above_limit, np.inf),
    ):
        if given is not None:
            if (is_beyond := np.asarray(given, bool)).shape != matrix.shape:
                raise InputError(f"{name} must have the shape of the values.")
            matrix, is_shared = np.where(is_beyond, end, matrix), False
            highest[is_beyond.any(axis=1)] = 0
    if np.isnan(highest).all():
        raise InputError("The matrix holds no numbers.")
    return matrix.copy("K") if copy and is_shared else matrix, ~np.isnan(highest)


def _without_infinities(
    matrix: NDArray[np.float64], features: pd.Index, notes: list[str]
) -> NDArray[np.float64]:
    """Minus infinity stays: it is the logarithm of zero."""
    if n_high := int(np.count_nonzero(matrix == np.inf)):
        notes.append(f"Read {counted(n_high, 'infinite value')} as missing.")
    if n_low := int(np.count_nonzero(matrix == -np.inf)):
        notes.append(f"Read {counted(n_low, 'value')} of minus infinity as too low to detect.")
    matrix = np.where(matrix == np.inf, np.nan, matrix)
    is_huge = np.abs(matrix).max(axis=0, where=np.isfinite(matrix), initial=0) > LARGEST_VALUE
    if is_huge.any():
        raise InputError(f"Values of {some_of(features[is_huge])} exceed {LARGEST_VALUE:g}.")
    return matrix
