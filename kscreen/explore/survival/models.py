"""Cox's model, Kaplan-Meier curves and the log-rank test, from statsmodels; and concordance."""

import warnings

import numpy as np
import pandas as pd
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

from kscreen.common.arrays import Floats, Mask
from kscreen.common.words import some_of
from kscreen.data.grouping import keys_of
from kscreen.errors import SettingsError
from kscreen.outcomes.intervals import Z

_MOST_LEVELS, _LARGEST_ERROR = 8, 10


def terms_of(cells: pd.Series) -> pd.DataFrame:
    """Numbers stay; each category is set against the commonest."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float).to_frame(f"{cells.name}, per unit")
    keys = pd.Series(keys_of(cells), cells.index).mask(lambda keys: keys == "")
    levels, spelled = keys.value_counts().index, cells.groupby(keys).first()
    if not 1 < len(levels) <= _MOST_LEVELS:
        raise SettingsError(
            f"'{cells.name}' must hold numbers, or 2 to {_MOST_LEVELS} categories, but it has "
            f"{some_of(spelled)}."
        )
    terms = {
        f"{cells.name}: {spelled[level]} against {spelled[levels[0]]}": keys == level
        for level in levels[1:]
    }
    return pd.DataFrame(terms).astype(float).where(keys.notna(), axis=0)


def cox(known: pd.DataFrame, terms: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """Return hazard ratios, NaN where there is no finite estimate, and the fit's concordance."""
    is_whole = terms.notna().all(axis=1)
    known, terms = known[is_whole], terms[is_whole]
    table = pd.DataFrame(
        np.nan, pd.Index(terms.columns, name="Term"), ["hazard_ratio", "low", "high", "p_value"]
    )
    spreads = terms.std().to_numpy()
    inputs = (terms - terms.mean()).to_numpy()[:, (varies := spreads > 0)] / spreads[varies]
    if known["event"].sum() <= varies.sum() or not 0 < varies.sum() == np.linalg.matrix_rank(
        inputs
    ):
        return table, np.nan
    # Whoever left before the first event is in no risk set, and breaks statsmodels' residuals.
    counts = (known["time"] >= known["time"][known["event"]].min()).to_numpy()
    groups = known["unit"].to_numpy()[counts] if known["unit"].duplicated().any() else None
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            fit = PHReg(
                known["time"].to_numpy()[counts],
                inputs[counts],
                known["event"].to_numpy(int)[counts],
                ties="efron",
            ).fit(groups=groups)
        except np.linalg.LinAlgError:
            return table, np.nan
        logs = (fit.params[:, None] + Z * fit.bse[:, None] * [0, -1, 1]) / spreads[varies, None]
        rows = np.column_stack([np.exp(logs), fit.pvalues])
    table[varies] = np.where((fit.bse < _LARGEST_ERROR)[:, None], rows, np.nan)
    return table, concordance(known, inputs @ fit.params)


def concordance(known: pd.DataFrame, risks: Floats) -> float:
    """Harrell's C: of two samples of known order, how often the riskier had the event first."""
    times, is_event = known["time"].to_numpy(), known["event"].to_numpy()
    n_right = n_pairs = 0.0
    for time, risk in zip(times[is_event], risks[is_event], strict=True):
        later = risks[(times > time) | ((times == time) & ~is_event)]
        n_right = n_right + (risk > later).sum() + (risk == later).sum() / 2
        n_pairs = n_pairs + len(later)
    return n_right / n_pairs if n_pairs and np.isfinite(risks).all() else np.nan


def kaplan_meier(known: pd.DataFrame) -> pd.DataFrame:
    """Return, from time 0 and at each time after, the share still free with log-log 95% limits."""
    times = np.unique([0, *known["time"]])
    free, errors = np.ones(len(times)), np.zeros(len(times))
    with np.errstate(all="ignore"):
        if known["event"].any():
            fit = SurvfuncRight(known["time"].to_numpy(), known["event"].to_numpy(int))
            latest = np.searchsorted(fit.surv_times, times, "right")
            free = np.append(1, fit.surv_prob)[latest]
            errors = np.append(0, fit.surv_prob_se)[latest]
        width = np.nan_to_num(np.exp(Z * errors / (free * -np.log(free))), nan=1)
    censored = known["time"][~known["event"]].value_counts().reindex(times, fill_value=0)
    columns = {
        "event_free": free,
        "low": free**width,
        "high": free ** (1 / width),
        "at_risk": len(known) - np.searchsorted(np.sort(known["time"]), times),
        "censored": censored.to_numpy(),
    }
    return pd.DataFrame(columns, pd.Index(times, name="Time"))


def excess_of_events(known: pd.DataFrame, is_in_group: Mask) -> float:
    """How many more events a group had than its share of those at risk would give."""
    times, is_event = known["time"].to_numpy(), known["event"].to_numpy()
    own, everyone = (
        len(each) - np.sort(each).searchsorted(times[is_event])
        for each in (times[is_in_group], times)
    )
    return float(is_event[is_in_group].sum() - (own / everyone).sum())


def log_rank(known: pd.DataFrame) -> float:
    if known["group"].nunique() < 2:
        return np.nan
    try:
        return float(
            survdiff(known["time"], known["event"].astype(int), known["group"].to_numpy(str))[1]
        )
    except np.linalg.LinAlgError:  # At no event were both groups at risk.
        return np.nan
