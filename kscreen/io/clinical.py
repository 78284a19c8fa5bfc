"""More sample columns, from a table of their own."""

import pandas as pd

from kscreen.common.words import counted, some_of
from kscreen.data.labels import CLASS
from kscreen.data.names import n_matching, table_for
from kscreen.errors import InputError
from kscreen.io.labels import read_labels
from kscreen.io.sample_table import typed
from kscreen.io.tables import Labels


def with_clinical(samples: pd.DataFrame, given: object, notes: list[str]) -> pd.DataFrame:
    """Add the columns of any clinical table, with gaps where it lacks a sample."""
    if given is None:
        return samples
    labels = given if isinstance(given, Labels) else read_labels(given)
    names, frame = samples.index.tolist(), labels.frame
    key = max(frame.columns[:10], key=lambda title: n_matching(frame[title], names))
    text = frame[frame[key] != ""].set_index(key).drop(columns=CLASS, errors="ignore")
    if not n_matching(text.index, names):
        raise InputError(
            f"{labels.source.name} lists none of the samples. They are named like "
            f"{some_of(names, 3)}; it has {some_of(text.index, 3)}."
        )
    found = table_for(names, typed(text, None, labels.delimiter, notes), None, [])
    if len(found) < len(names):
        notes.append(f"{labels.source.name} lacks {counted(len(names) - len(found), 'sample')}.")
    return samples.drop(columns=found.columns, errors="ignore").join(found)
