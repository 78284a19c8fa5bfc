"""Which markers the good panels use, and with which partners."""

import numpy as np
import pandas as pd

from kscreen.common.checks import whole_within
from kscreen.data.symbols import beside, brief
from kscreen.screening.calls import n_good
from kscreen.screening.result import Result, require_result

_PARTNERS_NAMED, _MOST_PARTNERED = 2, 200


def partners(result: Result) -> pd.DataFrame:
    """Count how many good panels hold each two of their 200 commonest markers.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T")
        >>> ks.partners(result).shape
        (10, 10)
    """
    count = n_good(result)
    members = result.members[:count]
    counts = np.bincount(members.ravel(), minlength=len(result.candidates) + 1)[:-1]
    used = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_PARTNERED)]
    holds = (members[:, :, None] == used).any(axis=1).astype(float)
    return pd.DataFrame(
        (holds.T @ holds).astype(int), result.candidates[used], result.candidates[used]
    )


def marker_usage(result: Result) -> pd.DataFrame:
    """Return a row for each marker of the good panels, the commonest first.

    `share` of those panels hold it, most often with these `partners`. With a verdict, it was a
    `candidate`, and in the `winner`, in those shares of the outer folds.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T")
        >>> len(ks.marker_usage(result))
        10
    """
    together = partners(result)
    named = [
        ", ".join(counts[counts > 0].drop(name).nlargest(_PARTNERS_NAMED).index.map(brief))
        for name, counts in together.items()
    ]
    table = pd.DataFrame(
        {"share": np.diag(together) / n_good(result), "partners": named}, together.index
    )
    if result.verdict and not result.verdict.stability.empty:
        table = table.join(result.verdict.stability.reindex(table.index, fill_value=0.0))
    table = table[[*table.columns.drop("partners"), "partners"]]
    return table.join(beside(result.origin.symbols, table.index))


def disjoint_panels(result: Result, count: int = 10) -> pd.DataFrame:
    """Return the best panel, then the best that shares no marker with it, and so on.

    Members that every panel had to include do not count.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T")
        >>> len(ks.disjoint_panels(result, count=2))
        2
    """
    require_result(result)
    is_taken, rows = np.zeros(len(result.candidates) + 1, bool), list[int]()
    free = np.arange(len(result.scores))
    while len(free) and len(rows) < whole_within("count", count, 1, 10**4):
        rows.append(int(free[0]))
        is_taken[result.members[free[0]]] = True
        is_taken[: len(result.settings.include)] = is_taken[-1] = False
        free = free[1:][~is_taken[result.members[free[1:]]].any(axis=1)]
    return result.rows(np.array(rows, np.intp))
