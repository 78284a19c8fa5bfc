"""Sample columns that go with the class, or that seem to name repeated subjects."""

import re
from math import erfc, sqrt

import numpy as np
import pandas as pd

from kscreen.common.arrays import Mask
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.data.grouping import keys_of
from kscreen.data.labels import CLASS
from kscreen.stats.intervals import auc_of

_SUBJECT = re.compile(
    r"(?i)patient|subject|donor|famil|individual|participant|person|animal|mouse|litter|cage|pair|twin|(?:\b|_)p?id\b"
)
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+.*")
_LEVEL, _FEWEST_SUBJECTS, _LARGEST_UNTITLED_SUBJECT = 0.01, 5, 4
_COLUMNS = ["association", "p_value", "confounded", "repeated_subjects"]


def confounders(data: Dataset, positive: object, *, negative: object = None) -> pd.DataFrame:
    """Test each sample column against the class.

    Returns:
        A row for each column, the most suspect first: its `association` with the class, from 0 to
        1 (Cramér's V, or |2 AUC - 1| for numbers); the `p_value`; whether it is `confounded`
        (p ≤ 0.01); and whether it looks like the ids of `repeated_subjects`.
    """
    require_dataset(data)
    contrast = data.contrast(positive, negative)
    return confounders_among(data.samples.take(contrast.rows), contrast.is_positive)


def confounders_among(table: pd.DataFrame, is_positive: Mask) -> pd.DataFrame:
    rows = {}
    for title, cells in table.drop(columns=CLASS).items():
        keys = np.array(keys_of(cells))
        labels, is_number = is_positive[keys != ""], pd.api.types.is_numeric_dtype(cells)
        levels, codes, counts = np.unique(keys[keys != ""], return_inverse=True, return_counts=True)
        are_subjects = _are_subjects(str(title), levels, counts, is_number)
        association = p_value = np.nan
        if len(levels) > 1 and 0 < labels.mean() < 1 and not are_subjects:
            if is_number and len(levels) > 2:
                association, p_value = _by_ranks(cells[keys != ""].to_numpy(float), labels, counts)
            elif len(levels) <= len(labels) / 3:
                association, p_value = _by_counts(codes, labels, counts)
        rows[title] = association, p_value, p_value <= _LEVEL, are_subjects
    found = pd.DataFrame(rows.values(), pd.Index(list(rows), name="Column"), _COLUMNS)
    found = found.astype(dict(zip(_COLUMNS, (float, float, bool, bool), strict=True)))
    return found.sort_values(
        ["repeated_subjects", "p_value"], ascending=[False, True], kind="stable"
    )


def _are_subjects(title: str, levels: np.ndarray, counts: np.ndarray, is_number: bool) -> bool:
    if len(levels) < _FEWEST_SUBJECTS or counts.max() < 2:
        return False
    if _SUBJECT.search(title):
        return True
    if is_number:  # Ages repeat too, but not each equally often.
        return bool(counts.min() == counts.max() <= _LARGEST_UNTITLED_SUBJECT)
    is_small = counts.max() <= _LARGEST_UNTITLED_SUBJECT and (counts > 1).mean() > 0.5
    return bool(is_small and not _DATE.fullmatch(levels[0]))


def _by_ranks(values: np.ndarray, labels: Mask, ties: np.ndarray) -> tuple[float, float]:
    n, excess = len(values), abs(auc_of(values, labels) - 0.5)
    variance = (n + 1 - (ties**3.0 - ties).sum() / (n * (n - 1))) / (
        12 * labels.sum() * (~labels).sum()
    )
    return 2 * excess, erfc(excess / sqrt(2 * variance))


def _by_counts(codes: np.ndarray, labels: Mask, counts: np.ndarray) -> tuple[float, float]:
    from scipy.special import chdtrc

    share = labels.mean()
    statistic = ((np.bincount(codes, labels) - counts * share) ** 2 / counts).sum() / (
        share * (1 - share)
    )
    return sqrt(statistic / len(labels)), float(chdtrc(len(counts) - 1, statistic))
