"""Recognises the training samples by their values, without keeping a name.

Names would not do: two cohorts may both have a sample 1, and a sample may be renamed.
"""

from collections import Counter
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import pandas as pd

from kscreen.preprocess.kinds import Matrix, Rows

_WITNESSES, _GROUPS, _FEATURES_TRIED = 16, 3, 200
_TELLING_DIGITS = 8  # With fewer in all, two samples can be alike by chance.
_LENGTH = 10


@dataclass(frozen=True)
class Fingerprints:
    """A hash of each training sample's rounded values of some features."""

    features: tuple[str, ...]
    digits: int  # few enough to survive most saving and reading
    hashes: tuple[str, ...]

    def recognise(self, matrix: Matrix, features: pd.Index) -> np.ndarray:
        """Mark the samples that match, if each alone or all together are too much for chance."""
        if (places := features.get_indexer(pd.Index(self.features))).min() < 0:
            return np.zeros(len(matrix), bool)
        known, prints = Counter(self.hashes), _prints(matrix[:, places], self.digits)
        matches = np.array([text in known for text, _ in prints])
        # A new sample matches one of them about as often as they match each other.
        chance = (3 + sum(count for count in known.values() if count > 1)) / len(self.hashes)
        if matches.sum() > 2 * chance * len(matrix) + 4:
            return matches
        return np.array([is_telling and known[text] == 1 for text, is_telling in prints])


def fingerprints_of(
    matrix: Matrix, rows: Rows, features: pd.Index, markers: Rows
) -> tuple[Fingerprints, ...]:
    """Use the markers, and features with many different values, in case a cohort lacks some."""
    tried = np.arange(0, len(features), max(1, len(features) // _FEATURES_TRIED))
    variety = [len(np.unique(column)) for column in matrix[np.ix_(rows, tried)].T]
    witnesses = tried[np.argsort(variety, kind="stable")[::-1][:_WITNESSES]]
    sets = [
        (markers, 4),
        (markers, 3),
        (witnesses, 3),
        *((part, 3) for part in np.array_split(witnesses, _GROUPS)),
    ]
    return tuple(
        Fingerprints(
            tuple(features[columns].tolist()),
            digits,
            tuple(sorted(text for text, _ in _prints(matrix[np.ix_(rows, columns)], digits))),
        )
        for columns, digits in sets
        if len(columns)
    )


def _prints(values: Matrix, digits: int) -> list[tuple[str, bool]]:
    """Return each sample's hash, and whether it has enough digits to be its own."""
    prints = []
    for sample in values.tolist():
        # The nudge rounds 1.235 the same way, whichever side of it the nearest float lies.
        cells = [
            f"{value * (1 + 1e-6):.{digits - 1}e}"
            for value in sample
            if value and np.isfinite(value)
        ]
        # A first digit says little, since it is much the same in every sample.
        n_digits = sum(len(cell.split("e")[0].split(".")[1].rstrip("0")) for cell in cells)
        gaps = [at for at, value in enumerate(sample) if not value or not np.isfinite(value)]
        text = sha256(f"{cells}{gaps}".encode()).hexdigest()[:_LENGTH]
        prints.append((text, n_digits >= _TELLING_DIGITS))
    return prints
