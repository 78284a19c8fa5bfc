"""The nested score beside simpler rivals, on the same outer folds."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from threading import Event

import pandas as pd

from kscreen.common.progress import Progress, Ticker
from kscreen.data.grouping import require_columns
from kscreen.errors import Cancelled, SettingsError
from kscreen.screening.design import Design
from kscreen.screening.result import Result, require_result
from kscreen.validation.outer import PanelScreen, cross_validate, outer_splits
from kscreen.validation.verdict import obstacle


def added_value(
    result: Result,
    clinical: Iterable[str] | str | None = None,
    *,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> pd.DataFrame:
    """Estimate the panel, the best single marker and clinical columns alone, on the same folds.

    Args:
        result: The screen.
        clinical: Sample columns for a logistic regression. By default, those that were included.
        progress: Called with the number of outer folds done and their total.
        cancel: Set it from another thread to get the rows done so far.

    Returns:
        A row for each: its `nested_score`, with its 95% `low` and `high`.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T", outer_repeats=1)
        >>> len(ks.added_value(result))
        2
    """
    require_result(result)
    if result.reduced_from:
        raise SettingsError("Added value is that of the whole screen, not of reduced panels.")
    data, settings, outcome = result.data, result.settings, result.outcome
    designs = {"Panel": result.design}
    if blocked := obstacle(designs["Panel"]):
        raise SettingsError(blocked.sentence)
    own = [column.name for column in designs["Panel"].columns]
    listed = own if clinical is None else [clinical] if isinstance(clinical, str) else clinical
    names = tuple(dict.fromkeys(listed))
    require_columns(data.samples, names)
    rivals = {"Best single marker": replace(settings, size=1, include=(), search="exhaustive")}
    if names:
        rivals[f"{' + '.join(names)} alone"] = replace(
            settings,
            size=len(names),
            include=names,
            classifier="logistic",
            ranker="student",
            top_x=1,
            candidates=None,
            min_fold_change=1,
        )
    designs |= {
        title: Design.of(data, outcome.positive, outcome.negative, rival)
        for title, rival in rivals.items()
    }
    splits, rows = outer_splits(designs["Panel"]), {}
    if result.verdict and result.verdict.winner:
        rows["Panel"] = (result.verdict.nested_score, *result.verdict.interval)
        del designs["Panel"]

    ticker, stop = Ticker(len(designs) * len(splits), progress), cancel or Event()
    with suppress(Cancelled):
        for title, design in designs.items():
            rows[title] = cross_validate(PanelScreen(), design, splits, stop, ticker.step).score
    table = pd.DataFrame(
        list(rows.values()), pd.Index(list(rows), name="Model"), ["nested_score", "low", "high"]
    )
    table.attrs["measure"] = result.metric.column
    return table
