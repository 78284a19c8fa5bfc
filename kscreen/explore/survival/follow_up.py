"""Each sample's time and event, from its columns or from a clinical table."""

import numpy as np
import pandas as pd

from kscreen.common.words import counted, some_of
from kscreen.data.grouping import keys_of, require_columns
from kscreen.errors import ChoiceError, InputError, SettingsError

FEWEST_EVENTS = 3
_EVENTS = {
    "1",
    "true",
    "yes",
    "y",
    "dead",
    "deceased",
    "died",
    "death",
    "event",
    "relapse",
    "relapsed",
    "progressed",
    "recurred",
}
_CENSORED = {
    "0",
    "false",
    "no",
    "n",
    "alive",
    "living",
    "censored",
    "no_relapse",
    "no relapse",
    "diseasefree",
}


def follow_up(
    table: pd.DataFrame, time: str, event: str, event_value: object, notes: list[str]
) -> pd.DataFrame:
    """Return `time` and `event` for the samples that have both."""
    require_columns(table, (time, event))
    if time == event:
        raise SettingsError("The time and the event must be two different columns.")
    texts = pd.Series(keys_of(table[time]), table.index)
    times = pd.to_numeric(texts, errors="coerce").astype(float)
    if len(wrong := texts[(texts != "") & ~(np.isfinite(times) & (times >= 0))]):
        raise InputError(
            f"'{time}' must hold times of zero or more, as numbers, but it has "
            f"{some_of(wrong.unique())}."
        )
    keys = pd.Series(keys_of(table[event]), table.index)
    is_known = times.notna() & (keys != "")
    found = pd.DataFrame({"time": times, "event": _events(keys, event, event_value)})[is_known]
    if n_unknown := int((~is_known).sum()):
        notes.append(f"Left out {counted(n_unknown, 'sample')} without a time or an event.")
    if (n_events := int(found["event"].sum())) < FEWEST_EVENTS:
        raise InputError(f"It takes {FEWEST_EVENTS} events, but '{event}' has {n_events}.")
    return found


def _events(keys: pd.Series, name: str, value: object) -> pd.Series:
    levels = sorted(set(keys) - {""})
    if value is not None:
        if (wanted := keys_of(pd.Series([value]))[0]) not in levels:
            raise SettingsError(f"'{name}' never is '{value}'. It holds {some_of(levels)}.")
        return keys == wanted
    words = {level: level.split(":")[0] for level in levels}  # as in "1:DECEASED"
    if set(words.values()) <= _EVENTS | _CENSORED:
        return keys.map(words).isin(_EVENTS)
    if len(levels) > 6:
        raise InputError(
            f"'{name}' must say whether the event was seen, but it has {some_of(levels)}."
        )
    raise ChoiceError(
        f"Say which value of '{name}' means that the event was seen", "event_value", levels
    )
