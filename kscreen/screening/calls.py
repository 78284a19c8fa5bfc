"""What the panels make of each sample, out of fold."""

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats
from kscreen.common.checks import number_within
from kscreen.engine.classifiers import is_built_in
from kscreen.screening.result import Result, require_result

MOST_PANELS = 2_000
_MOST_SLOW_PANELS, _FEWEST_GOOD = 200, 10
NEARLY_ALL, _MOST_MISSED = 0.9, 1 / 3


def n_comparable(result: Result) -> int:
    """Return how many rows, from the top, are few enough to compare sample by sample."""
    require_result(result)
    result.places(0)
    is_ours = is_built_in(result.settings.classifier)
    return min(len(result.scores), MOST_PANELS if is_ours else _MOST_SLOW_PANELS)


def n_good(result: Result) -> int:
    """Return how many rows count as the good panels. If all did, no marker could stand out."""
    return min(n_comparable(result), result.n_best(max(_FEWEST_GOOD, result.n_screened // 10)))


def errors_of(result: Result) -> Floats:
    """Return panels x samples: the share of the repeats in which each is called wrongly."""
    count, ranked = n_comparable(result), result.ranked
    errors, step = np.zeros((count, len(ranked.values))), max(1, 2**22 // ranked.problem.n_slots)
    by_sample = np.argsort(ranked.slot_samples, kind="stable").reshape(len(ranked.values), -1)
    for start in range(0, count, step):
        decisions = ranked.decisions(result.members[start : min(start + step, count)])
        errors[start : start + step] = ((decisions > 0) != ranked.problem.slot_is_positive)[
            :, by_sample
        ].mean(axis=2)
    return errors


def classes_of(result: Result) -> pd.Series:
    return pd.Series(result.outcome.by_name, result.origin.samples)


def hard_samples(
    result: Result, share: float = NEARLY_ALL, errors: Floats | None = None
) -> pd.DataFrame:
    """List the samples that at least `share` of the good panels get wrong: possible mislabels.

    A class of which the panels miss over a third is left out, since the fault is then theirs.

    Example:
        >>> result = ks.screen(ks.example("ALL2"), "relapse")
        >>> missed = ks.hard_samples(result, share=0.8)
    """
    errors = errors_of(result) if errors is None else errors
    table = pd.DataFrame(
        {"Class": classes_of(result), "share_wrong": errors[: n_good(result)].mean(axis=0)}
    )
    table = table[table.groupby("Class")["share_wrong"].transform("mean") <= _MOST_MISSED]
    return table[table["share_wrong"] >= number_within("share", share, 0, 1)].sort_values(
        "share_wrong", ascending=False, kind="stable"
    )


def sample_calls(result: Result, row: int = 0) -> pd.DataFrame:
    """Return each sample's class, its out-of-fold call in the first repeat, and its markers.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T")
        >>> len(ks.sample_calls(result))
        128
    """
    require_result(result)
    ranked, places = result.ranked, result.places(row)
    scores = np.empty(len(ranked.values))
    scores[ranked.slot_samples[: len(scores)]] = ranked.decisions(places)[0, : len(scores)]
    calls = {
        "actual": classes_of(result),
        "predicted": np.where(scores > 0, result.outcome.positive, result.outcome.negative),
        "score": scores,
    }
    values = pd.DataFrame(ranked.values[:, places], result.origin.samples, result.panel(row))
    table = pd.concat([pd.DataFrame(calls), values], axis=1)
    table.attrs["labels"] = result.origin.labels.iloc[places].tolist()
    return table
