"""Recognises the training samples by their values, without keeping a name or a value.

Names would not do: two cohorts may both have a sample 1, and a sample may be renamed.
"""

from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import pandas as pd

from kscreen.preprocess.kinds import Matrix, Rows

_WITNESSES, _FEATURES_TRIED = 16, 200
_WITNESS_DIGITS, _MARKER_DIGITS = 3, 4  # few enough to survive most saving and reading
_TELLING_DIGITS = 9  # With fewer in all, two samples can be alike by chance.
_LENGTH = 10  # so short that many sets of values share each


@dataclass(frozen=True)
class Fingerprints:
    witnesses: tuple[str, ...]  # features with many different values
    by_witnesses: tuple[str, ...]
    by_markers: tuple[str, ...]  # for a cohort that holds nothing else

    @classmethod
    def of(cls, matrix: Matrix, rows: Rows, features: pd.Index, markers: Rows) -> "Fingerprints":
        tried = np.arange(0, len(features), max(1, len(features) // _FEATURES_TRIED))
        variety = [len(np.unique(column)) for column in matrix[np.ix_(rows, tried)].T]
        witnesses = tried[np.argsort(variety, kind="stable")[::-1][:_WITNESSES]]
        prints = (
            tuple(sorted({text for text, _ in _prints(matrix[np.ix_(rows, columns)], digits)}))
            for columns, digits in ((witnesses, _WITNESS_DIGITS), (markers, _MARKER_DIGITS))
        )
        return cls(tuple(features[witnesses].tolist()), *prints)

    def recognise(self, matrix: Matrix, features: pd.Index, markers: list[str]) -> np.ndarray:
        """Mark the samples that were trained on."""
        found = np.zeros(len(matrix), bool)
        has_witnesses = all(name in features for name in self.witnesses)
        for names, known, digits in (
            (self.witnesses, set(self.by_witnesses), _WITNESS_DIGITS),
            (markers, set(self.by_markers), _MARKER_DIGITS),
        ):
            if len(names) and all(name in features for name in names):
                prints = _prints(matrix[:, features.get_indexer(pd.Index(names))], digits)
                matches = known & {text for text, _ in prints}
                is_whole_set = (
                    matches == known
                    and len(known) >= 20
                    and (names is self.witnesses or not has_witnesses)
                )
                found |= [
                    text in matches and (is_telling or is_whole_set) for text, is_telling in prints
                ]
        return found


def _prints(values: Matrix, digits: int) -> list[tuple[str, bool]]:
    """Return each sample's fingerprint, and whether it has enough digits to be its own."""
    prints = []
    for sample in values.tolist():
        # The nudge rounds 1.235 the same way, whichever side of it the nearest float lies.
        cells = [
            f"{value * (1 + 1e-6):.{digits - 1}e}" if value and np.isfinite(value) else ""
            for value in sample
        ]
        n_digits = sum(
            len(cell.split("e")[0].lstrip("-").replace(".", "").rstrip("0")) for cell in cells
        )
        is_telling = n_digits >= _TELLING_DIGITS and n_digits > 1.5 * sum(map(bool, cells))
        prints.append((sha256(",".join(cells).encode()).hexdigest()[:_LENGTH], is_telling))
    return prints
