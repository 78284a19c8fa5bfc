"""Sample columns that go with the class, or that seem to name repeated subjects."""

import re
from collections.abc import Collection
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.common.words import listed
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.data.grouping import keys_of
from kscreen.data.labels import CLASS
from kscreen.data.samples import Samples
from kscreen.outcomes.intervals import LEVEL
from kscreen.sampling.copies import FEWEST_SUBJECTS
from kscreen.sampling.titles import is_batch, is_run_order, may_name_subjects, may_restate_the_class

_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+.*")
_FLAGGED, _LARGEST_UNTITLED_SUBJECT = 0.01, 4
_MOST_CODES, _STRETCH = 10, 6
_COLUMNS = ["association", "p_value", "confounded", "repeated_subjects"]


def confounders(data: Dataset, positive: object, *, negative: object = None) -> pd.DataFrame:
    """Test each sample column against the class.

    Returns:
        A row for each column, the most suspect first: its `association` with the class, from 0 to
        1 (Cramér's V, or |2 AUC - 1| for quantities; whole numbers with up to ten values are
        categories); the `p_value`; whether it is `confounded`
        (p ≤ 0.01); and whether it looks like the ids of `repeated_subjects`.

    Example:
        >>> data = ks.example("ALL1")
        >>> by_site = ks.Dataset(data.values, data.samples.assign(site=data.samples["Class"]))
        >>> "site" in ks.confounders(by_site, "T").index
        True
    """
    require_dataset(data)
    samples = Samples.of_two_classes(data, positive, negative)
    return confounders_among(data.samples.take(samples.rows), samples.outcome.is_positive)


def confounders_among(table: pd.DataFrame, is_positive: Mask) -> pd.DataFrame:
    rows = {}
    for title, cells in table.drop(columns=CLASS).items():
        keys = np.array(keys_of(cells))
        labels, is_number = is_positive[keys != ""], pd.api.types.is_numeric_dtype(cells)
        levels, codes, counts = np.unique(keys[keys != ""], return_inverse=True, return_counts=True)
        are_subjects = not is_batch(cells) and _are_subjects(str(title), levels, counts, is_number)
        association = p_value = np.nan
        if len(levels) > 1 and 0 < labels.mean() < 1 and not are_subjects:
            known = cells[keys != ""]
            are_codes = not is_number or len(levels) == 2 or _are_codes(known, len(levels))
            if are_codes and len(levels) <= len(labels) / (2 if is_batch(known) else 3):
                association, p_value = _by_counts(codes, labels)
            elif is_number:
                association, p_value = _by_numbers(known, labels)
        rows[title] = association, p_value, p_value <= _FLAGGED, are_subjects
    found = pd.DataFrame(rows.values(), pd.Index(list(rows), name="Column"), _COLUMNS)
    found = found.astype(dict(zip(_COLUMNS, (float, float, bool, bool), strict=True)))
    return found.sort_values(
        ["repeated_subjects", "p_value"], ascending=[False, True], kind="stable"
    )


def strata_of(table: pd.DataFrame, columns: pd.DataFrame) -> dict[str, Any]:
    """Return the levels of each batch or run order that goes with the class, by its tests."""
    return {
        str(title): stretches_of(table[title])
        if is_run_order(table[title])
        else keys_of(table[title])
        for title, association in columns["association"][columns["p_value"] <= LEVEL].items()
        if (is_batch(table[title]) or is_run_order(table[title]))
        and not (
            may_restate_the_class(title) and association > 0.999 and table[title].nunique() == 2
        )
    }


def about_confounders(names: Collection[str]) -> list[str]:
    """For figures that do not allow for them."""
    note = (
        f"The classes also differ in {listed(names)}, which may account for these figures. The "
        "verdict of a screen tests for signal beyond that."
    )
    return [note] if names else []


def _are_subjects(title: str, levels: np.ndarray, counts: np.ndarray, is_number: bool) -> bool:
    if len(levels) < FEWEST_SUBJECTS or counts.max() < 2:
        return False
    if may_name_subjects(title):
        return True
    if is_number:  # Ages repeat too, but not each equally often.
        return bool(counts.min() == counts.max() <= _LARGEST_UNTITLED_SUBJECT)
    is_small = counts.max() <= _LARGEST_UNTITLED_SUBJECT and (counts > 1).mean() > 0.5
    return bool(is_small and not _DATE.fullmatch(levels[0]))


def _are_codes(numbers: pd.Series, n_levels: int) -> bool:
    """Plate 3 does not lie between plates 2 and 4."""
    is_few = n_levels <= _MOST_CODES and bool((numbers.astype(float) % 1 == 0).all())
    return is_few or (is_batch(numbers) and not is_run_order(numbers))


def _by_numbers(numbers: pd.Series, labels: Mask) -> tuple[float, float]:
    found = by_ranks(numbers.to_numpy(float), labels)
    if not is_run_order(numbers) or len(numbers) < 2 * _STRETCH:
        return found
    # One class may have been run in the middle, or in blocks.
    in_stretches = _by_counts(pd.factorize(stretches_of(numbers))[0], labels)
    association, p_value = min(found, in_stretches, key=lambda each: each[1])
    return association, min(1, 2 * p_value)


def stretches_of(run_order: pd.Series) -> Places:
    """Number the samples by short stretches of the run. Those with no place are one more."""
    places = run_order.rank(method="min").to_numpy(float) - 1
    return np.asarray(np.nan_to_num(places // _STRETCH, nan=-1), np.intp)


def by_ranks(values: Floats, labels: Mask) -> tuple[float, float]:
    """Return |2 AUC - 1|, and the p of Mann and Whitney."""
    from scipy.stats import mannwhitneyu

    u, p_value = mannwhitneyu(values[labels], values[~labels], False, method="asymptotic")
    return float(abs(2 * u / (labels.sum() * (~labels).sum()) - 1)), float(p_value)


def _by_counts(codes: Places, labels: Mask) -> tuple[float, float]:
    """Return Cramér's V, and the p of χ²."""
    from scipy.stats import chi2_contingency

    found = chi2_contingency([np.bincount(codes, side) for side in (labels, ~labels)], False)
    return sqrt(found.statistic / len(labels)), float(found.pvalue)
