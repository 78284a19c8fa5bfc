"""Rows that sum up or annotate a table, and are neither features nor samples."""

import numpy as np

from kscreen.common.words import some_of
from kscreen.io.layout import is_footnote
from kscreen.io.tables import Matrix
from kscreen.io.titles import Titles

_TOTALS, _MEANS = Titles("total|sum|grand total"), Titles("mean|average")
_SPREADS = Titles("sd|std|st dev|sem|cv|median|count")
_EXTREMES = ["Min", "Max", "min", "max"]  # MAX is a gene
_UNASSIGNED = [  # of HTSeq and STAR
    *("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
]


def without_summaries(matrix: Matrix) -> Matrix:
    names, values = matrix.numbers.index, matrix.numbers.to_numpy()
    is_summary = _MEANS.among(names)
    if is_summary.any():
        is_summary |= _SPREADS.among(names) | names.isin(_EXTREMES)
    is_summary |= names.isin(_UNASSIGNED)
    last = len(names) - 1
    while last and is_footnote([names[last]]) and np.isnan(values[last]).all():
        is_summary[last], last = True, last - 1
    if names[last] in _TOTALS:
        is_summary[last] = np.allclose(np.nansum(values[:last], 0), values[last], rtol=2e-3)
    if is_summary.all() or not is_summary.any():
        return matrix
    note = f"Ignored {some_of(names[is_summary])}, as summaries or notes."
    return matrix.with_rows(~is_summary).noting(note)
