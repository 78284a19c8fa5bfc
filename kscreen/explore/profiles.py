"""The samples as the views without labels see them: some features, each standardised."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats
from kscreen.common.checks import as_names, whole_within
from kscreen.common.words import counted, some_of
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.data.names import sorting_name
from kscreen.errors import SettingsError
from kscreen.preprocess.automatic import resolved
from kscreen.preprocess.prepared import Prepared
from kscreen.preprocess.scaling import standardize
from kscreen.sampling.selection import Selection, held_out_data
from kscreen.settings import EXPLORING, Settings

USUAL_FEATURES, MOST_SAMPLES, FEWEST_SAMPLES = 1000, 10_000, 4
_MOST_CELLS = 10**8
_SKEWED = 50  # the largest value over the typical one


def in_view(
    data: Dataset, options: dict[str, Any], notes: list[str], has_unlabelled: bool = False
) -> tuple[Dataset, Settings, np.ndarray]:
    """Return the data, and the rows to look at, sorted by name: all but those that are held out."""
    require_dataset(data)
    options = dict(options)
    positive, negative = options.pop("positive", None), options.pop("negative", None)
    settings, seen = (
        Settings.of(options, EXPLORING),
        data.with_unlabelled() if has_unlabelled else data,
    )
    names = seen.samples.index
    rows = np.array(sorted(range(len(names)), key=lambda at: sorting_name(names[at])))
    if settings.holdout:
        selection = Selection.of(data, positive, negative, settings)
        is_aside = names[rows].isin(
            held_out_data(data, selection).listed if has_unlabelled else selection.held_out
        )
        rows = rows[~is_aside]
        notes.append(f"Left out {counted(int(is_aside.sum()), 'held-out sample')}.")
    elif positive is not None or negative is not None:
        raise SettingsError("This uses every class, so the two are named only to draw a holdout.")
    return seen, resolved(seen, rows, settings, notes), rows


@dataclass(frozen=True, eq=False)
class Profiles:
    values: pd.DataFrame  # samples x features
    samples: pd.DataFrame
    labels: list[str]  # of the features, with their symbols
    description: str
    seed: int
    notes: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset, features: Any, options: dict[str, Any], most: int) -> "Profiles":
        """`features` is a list, or how many of the most variable to take."""
        notes: list[str] = []
        _, settings, rows = in_view(data, options, notes)
        if settings.group_column and not settings.holdout:
            raise SettingsError(
                "This view shows each sample, so it takes groups only for a holdout."
            )
        if not FEWEST_SAMPLES <= len(rows) <= MOST_SAMPLES:
            raise SettingsError(
                f"This view takes {FEWEST_SAMPLES} to {MOST_SAMPLES:,} samples, not {len(rows):,}."
            )
        names, is_listed = data.features.index, not isinstance(features, int | np.integer)
        listed = pd.Index(as_names("features", features) if is_listed else ())
        prepared = Prepared(data.matrix, rows, settings, names.get_indexer(listed))
        most = min(most, _MOST_CELLS // len(rows))
        if not is_listed:
            count = whole_within("features", features, 1, most)
            spreads = np.concatenate(list(prepared.map(lambda block: block.values.var(axis=0))))
            chosen = prepared.kept[np.argsort(-spreads, kind="stable")[:count]]
            kind = "most variable " if count < len(spreads) else ""
            description = f"the {counted(len(chosen), f'{kind}feature')}"
        else:
            whole_within("The number of features", len(listed), 1, most)
            if len(absent := listed.difference(names[prepared.kept], sort=False)):
                raise SettingsError(f"There is no usable feature {some_of(absent)}.")
            chosen, description = names.get_indexer(listed), counted(len(listed), "listed feature")
        values = prepared.values_of(chosen)
        if not prepared.is_logged and values.max() > _SKEWED * np.median(np.abs(values)):
            notes.append("These look like raw amounts, where a few large values rule. Try log2.")
        samples = data.samples.take(rows)
        frame = pd.DataFrame(standardize(values), samples.index, names[chosen])
        labels = data.labels_of(names[chosen])
        return cls(frame, samples, labels, description, settings.seed, (*notes, *prepared.notes))

    @cached_property
    def components(self) -> tuple[Floats, Floats]:
        """The first 50 principal components, and each one's share of the variance."""
        from sklearn.decomposition import PCA

        count = min(50, len(self.values) - 1, self.values.shape[1])
        model = PCA(count, random_state=self.seed)
        return model.fit_transform(self.values.to_numpy()), model.explained_variance_ratio_
