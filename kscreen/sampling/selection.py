"""The samples of an analysis: those that it may see, their subjects, and those set aside."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kscreen.common.arrays import Mask, Places
from kscreen.common.words import counted, some_of
from kscreen.data.dataset import Dataset
from kscreen.data.grouping import codes_of, keys_of, named_column
from kscreen.data.labels import SMALLEST_CLASS
from kscreen.data.samples import Samples
from kscreen.errors import SettingsError
from kscreen.outcomes.folds import FEWEST_UNITS, held_out_share
from kscreen.sampling.subjects import subjects_of
from kscreen.sampling.titles import subject_columns
from kscreen.settings import AUTO, Settings

_HELD_OUT = ("test", "testing", "validation", "validate", "holdout", "held out", "true", "yes", "1")


@dataclass(frozen=True, eq=False)
class Selection:
    samples: Samples  # without those that are held out
    held_out: pd.Index
    left_out: pd.Index  # of the same subjects as those
    settings: Settings  # with `groups` resolved
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls, data: Dataset, positive: object, negative: object, settings: Settings
    ) -> "Selection":
        """Select two classes or, without `positive`, all."""
        if positive is None and negative is not None:
            raise SettingsError("Name the positive class too.")
        if positive is None:
            samples = Samples.of_all_classes(data)
        else:
            samples = Samples.of_two_classes(data, positive, negative)
        notes = _about_small_classes(data, samples) if positive is None else []
        subjects, groups = subjects_of(data, samples.rows, settings.groups, notes)
        is_aside = is_related = np.zeros(len(samples.rows), bool)
        if settings.holdout:
            is_aside, is_related = _set_aside(data, samples, subjects, settings)
            notes.append(f"Set aside {counted(int(is_aside.sum()), 'sample')} before every step.")
        is_kept = ~is_aside & ~_left_out(samples, is_aside, is_related, settings, notes)
        if subjects is not None:
            subjects = pd.factorize(subjects[is_kept])[0]
            pairs = np.unique([samples.outcome.labels[is_kept], subjects], axis=1)
            is_few = np.bincount(pairs[0]).min() < FEWEST_UNITS
            # A named column is refused where it cannot be honoured, and "auto" never is.
            if settings.groups == AUTO and (is_few or is_related.any() or settings.folds == "loo"):
                groups = AUTO
        return cls(
            replace(samples.take(is_kept), subjects=subjects),
            samples.names[is_aside],
            samples.names[~is_kept & ~is_aside],
            replace(settings, groups=groups),
            tuple(notes),
        )


def _about_small_classes(data: Dataset, samples: Samples) -> list[str]:
    small = [name for name in data.classes if name not in samples.outcome.names]
    if not small:
        return []
    return [
        f"Compared {len(samples.outcome.names)} of the {len(data.classes)} classes. Left out, with "
        f"under {SMALLEST_CLASS} samples: {some_of(small, 10)}."
    ]


def _set_aside(
    data: Dataset, samples: Samples, subjects: Places | None, settings: Settings
) -> tuple[Mask, Mask]:
    """Mark the samples that are held out, and the others of their subjects."""
    if isinstance(share := settings.holdout, float):
        if len(samples.outcome.names) > 2:
            raise SettingsError("A random holdout is drawn from two classes, so name them.")
        is_aside = held_out_share(samples.outcome, share, settings.seed, subjects)
        if settings.groups == AUTO and _smallest_class(samples, ~is_aside) < FEWEST_UNITS:
            is_aside = held_out_share(samples.outcome, share, settings.seed, None)
    else:
        assert share
        table = data.samples.take(samples.rows)
        is_aside = _is_named(table, share)
        keys = keys_of(table[share[0]])
        if not is_aside.any() or not set(keys_of(pd.Series(share[1:]))) <= set(keys):
            raise SettingsError(
                f"Column '{share[0]}' holds {some_of(dict.fromkeys(table[share[0]].dropna()))}. "
                f"Say which to hold out, as in '{share[0]}=value'."
            )
    if subjects is None:
        return is_aside, np.zeros(len(is_aside), bool)
    return is_aside, np.isin(subjects, subjects[is_aside]) & ~is_aside


def _is_named(table: pd.DataFrame, holdout: tuple[str, ...]) -> Mask:
    name, *values = holdout
    wanted = keys_of(pd.Series(values)) if values else _HELD_OUT
    return np.isin(keys_of(named_column(table, name)), wanted)


def _left_out(
    samples: Samples, is_aside: Mask, is_related: Mask, settings: Settings, notes: list[str]
) -> Mask:
    """Mark the samples that training must do without, for the holdout to be new to it."""
    if is_related.any() and settings.group_column:
        raise SettingsError(
            f"Samples {some_of(samples.names[is_related])} share their {settings.groups} with a "
            "sample that is held out. Hold out all of a group, or none."
        )
    if _smallest_class(samples, ~is_aside) < SMALLEST_CLASS:
        raise SettingsError(f"The holdout leaves a class with under {SMALLEST_CLASS} samples.")
    if not is_related.any():
        return is_related
    related = f"{counted(int(is_related.sum()), 'other sample')} of the held-out subjects"
    if _smallest_class(samples, ~is_aside & ~is_related) < FEWEST_UNITS:
        notes.append(f"Training needs {related}, so the holdout is no independent test.")
        return np.zeros(len(is_related), bool)
    notes.append(f"Left out {related}, so that they are new to the panel.")
    return is_related


def _smallest_class(samples: Samples, is_kept: Mask) -> int:
    return min(samples.outcome.take(is_kept).sizes)


def held_out_data(data: Dataset, selection: Selection) -> Dataset:
    """Return the holdout. Its `unlabelled` are those of neither class who would have been in it.

    A question of survival needs them: patients who were censored early often have no class.
    """
    everyone, settings = data.with_unlabelled(), selection.settings
    table = everyone.samples
    titles = [settings.group_column] if settings.group_column else subject_columns(table)
    units = codes_of(table[titles[0]], []) if settings.groups and titles else np.arange(len(table))
    if isinstance(share := settings.holdout, float):
        is_aside = np.random.default_rng([settings.seed, 11]).random(len(table))[units] < share
    else:
        assert share
        is_aside = _is_named(table, share)
    is_aside &= ~np.isin(units, units[table.index.isin(selection.samples.names)])
    is_aside &= ~table.index.isin(selection.left_out)
    names = table.index[is_aside | table.index.isin(selection.held_out)]
    held_out = everyone.subset(names, f"the held-out samples of {data.name}")
    return held_out.with_only_labelled(selection.held_out)
