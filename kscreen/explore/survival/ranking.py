"""Cox's score test of every feature at once.

At a coefficient of zero every sample at risk weighs the same. The score is then the feature times
the martingale residuals, and its variance needs only running sums from the longest time down.
Tied times are treated as Breslow did.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.data.dataset import Dataset
from kscreen.data.grouping import codes_of, named_column
from kscreen.data.symbols import beside
from kscreen.errors import SettingsError
from kscreen.explore.profiles import in_view
from kscreen.explore.survival.follow_up import follow_up
from kscreen.io.clinical import with_clinical
from kscreen.preprocess.blocks import Block
from kscreen.preprocess.prepared import Prepared
from kscreen.ranking.table import q_values
from kscreen.sampling.subjects import subjects_of
from kscreen.settings import OF_A_VIEW, with_options


@with_options(*OF_A_VIEW)
def rank_survival(
    data: Dataset,
    time: str,
    event: str,
    *,
    clinical: Any = None,
    event_value: object = None,
    **options: Any,
) -> pd.DataFrame:
    """Rank the features by their relation to the time until an event, best first.

    Args:
        data: The measurements.
        time: The sample column of times, in any unit.
        event: The column that says whether the event was seen, such as 1 or 0, dead or alive.
        clinical: A table or file with more sample columns.
        event_value: The value that means an event, where that is not clear.

    Returns:
        A row for each feature: the `score` z, which is positive if higher values mean more risk;
        its `p_value`; the Benjamini-Hochberg `q_value`; and any gene `symbol`.

    Example:
        >>> from kscreen.examples import CLINICAL
        >>> data = ks.example("ALL2")
        >>> ranking = ks.rank_survival(data, "rfs_days", "rfs_event", clinical=CLINICAL)
    """
    notes: list[str] = []
    data, settings, rows = in_view(data, options, notes, has_unlabelled=True)
    table = with_clinical(data.samples, clinical, notes).take(rows)
    known = follow_up(table, time, event, event_value, notes).sort_values(
        "time", ascending=False, kind="stable"
    )
    rows = data.samples.index.get_indexer(known.index)
    prepared = Prepared(data.matrix, rows, settings)
    if (column := settings.group_column) and column not in data.samples:  # It may be clinical.
        units: Places | None = codes_of(named_column(table, column)[known.index], notes)
    else:
        units, _ = subjects_of(data, rows, settings.groups, notes)
    if column and units is not None and units.max() < 4:
        raise SettingsError(f"It takes five groups, but '{column}' has {units.max() + 1}.")
    test = _ScoreTest(known["time"].to_numpy(), known["event"].to_numpy(), units)
    scores = np.concatenate(list(prepared.map(test.z)))
    p_values, names = 2 * ndtr(-np.abs(scores)), data.features.index[prepared.kept]
    columns = {"score": scores, "p_value": p_values, "q_value": q_values(p_values)}
    found = pd.DataFrame(columns, names).join(beside(data.symbols, names))
    found = found.take(np.argsort(-np.abs(scores), kind="stable"))
    counts = f"{len(known):,} samples with {known['event'].sum():,} events."
    found.attrs["notes"] = (counts, *notes, *prepared.notes)
    return found


class _ScoreTest:
    """The samples are in descending order of time, so each risk set is the first so many."""

    def __init__(self, times: Floats, is_event: Mask, units: np.ndarray | None) -> None:
        self._is_event, self._units = is_event, units
        self._n_at_risk = np.searchsorted(-times, -times, "right")
        self._first_tied = np.searchsorted(-times, -times, "left")
        self._hazard = self._so_far(is_event / self._n_at_risk)

    def _so_far(self, steps: Floats) -> Floats:
        """For each sample, the sum over the times up to its own."""
        return np.asarray(np.cumsum(steps[::-1], axis=0)[::-1][self._first_tied])

    def z(self, block: Block) -> Floats:
        values, is_event = block.values - block.values.mean(axis=0), self._is_event
        means = values.cumsum(axis=0)[self._n_at_risk - 1] / self._n_at_risk[:, None]
        residuals = is_event - self._hazard
        variance = self._hazard @ values**2 - is_event @ means**2
        if self._units is not None:  # The robust variance, from each group's part of the score.
            drift = self._so_far(means * (is_event / self._n_at_risk)[:, None])
            parts = values * residuals[:, None] - means * is_event[:, None] + drift
            sums = np.zeros((self._units.max() + 1, block.width))
            np.add.at(sums, self._units, parts)
            variance = (sums**2).sum(axis=0)
        is_usable = variance > 1e-12 * (values**2).sum(axis=0)
        return np.where(is_usable, residuals @ values, 0) / np.sqrt(
            np.where(is_usable, variance, 1)
        )
