"""A locked panel on samples that it has never seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Mask
from kscreen.common.checks import number_within
from kscreen.common.remedies import GIVE_THE_TRAINING_SET
from kscreen.common.summary import Summarized
from kscreen.common.words import counted, some_of
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.data.labels import CLASS, OTHERS, against_others
from kscreen.errors import ChoiceError, InputError, SettingsError
from kscreen.locking.cohort import as_cohort
from kscreen.locking.overlap import has_the_same_summary, training_samples_in, witnesses_of
from kscreen.locking.panel import LARGE_SHIFT, Panel
from kscreen.outcomes import intervals
from kscreen.outcomes.outcome import Classes
from kscreen.outcomes.performance import Performance
from kscreen.sampling.subjects import subjects_of
from kscreen.settings import AUTO, Settings

LARGE_RATIO = 2.5
_MOST_BINS, _BIN_SAMPLES = 10, 8


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Summarized):
    headline: str
    table: pd.DataFrame  # a row for each measure: its `estimate`, and its 95% `low` and `high`
    calls: pd.DataFrame  # by sample: `actual`, `predicted`, `score`, `probability`
    # By member, in training standard deviations: how far the cohort's mean is from what its mix
    # of classes should give, and the ratio of the spreads.
    shift: pd.DataFrame
    prevalence: float
    positive: str
    negative: str
    notes: tuple[str, ...]
    panel_key: str
    numbers: pd.Series  # each sample's place in its matrix, to stand for its name

    _number_form = "{:.3f}"

    @property
    def auc(self) -> float:
        return float(self.table["estimate"]["AUC"])

    @property
    def sensitivity(self) -> float:
        return float(self.table["estimate"]["Sensitivity"])

    @property
    def specificity(self) -> float:
        return float(self.table["estimate"]["Specificity"])

    @property
    def calibration(self) -> pd.DataFrame:
        """For bins of samples: the mean `probability`, and the share that is positive."""
        calls = self.calls.sort_values("probability")
        n_bins, rows = int(np.clip(len(calls) // _BIN_SAMPLES, 2, _MOST_BINS)), []
        bins = (calls["probability"].rank(method="min") - 1) * n_bins // len(calls)
        for _, part in calls.groupby(bins):
            share = intervals.wilson(float((part["actual"] == self.positive).mean()), len(part))
            rows.append((part["probability"].mean(), len(part), *share))
        return pd.DataFrame(rows, columns=["probability", "n", "observed", "low", "high"])

    def _shown(self) -> pd.DataFrame:
        return self.table


def validate(
    panel: Panel,
    cohort: Any = None,
    *,
    prevalence: float | None = None,
    positive: object = None,
    negative: object = None,
    groups: str | None = AUTO,
    training: Dataset | None = None,
) -> Validation:
    """Test a locked panel on labelled samples that it was not trained on.

    Args:
        panel: From `lock` or `load_panel`.
        cohort: A Dataset, or a table that holds its labels. By default, the screen's holdout.
        prevalence: The share of positives where the test would be used, for the predictive
            values. By default, that in the cohort.
        positive: The cohort's name for the positive class, if it is not the panel's.
        negative: Likewise.
        groups: A sample column. The intervals then count each of its groups once. By default,
            the screen's if the cohort has it, and otherwise as in `screen`.
        training: The samples that a panel from a file was trained on. Its file knows them only as
            a whole, so without this a few of them in the cohort go unnoticed.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T", holdout=0.3)
        >>> ks.validate(ks.lock(result)).auc > 0.9
        True
    """
    if not isinstance(panel, Panel):
        raise InputError("validate takes a locked panel, from kscreen.lock or kscreen.load_panel.")
    if cohort is None and panel.holdout is None:
        raise SettingsError("Give a cohort to validate on: this panel has no held-out samples.")
    data = as_cohort(panel.holdout if cohort is None else cohort, panel.members, has_classes=True)
    scores, inputs, notes = panel.score(data)
    classes = _classes_in(data, panel, positive, negative)
    labels = against_others(data.samples[CLASS], *classes)
    is_used = labels.isin(classes).to_numpy() & ~np.isnan(scores)
    notes += _about_those_left_out(data, int((~labels.isin(classes)).sum()))
    notes += refuse_training_samples(panel, data, inputs[is_used], training)
    scores = scores[is_used]
    inputs = inputs[is_used]
    is_positive = (labels == classes[0]).to_numpy()[is_used]
    if not 0 < is_positive.sum() < len(is_positive):
        raise InputError(f"{data.name} needs measured samples of both {some_of(classes)}.")
    units, groups = subjects_of(data, np.flatnonzero(is_used), panel.groups_in(data, groups), notes)
    if units is None:
        units = np.arange(len(scores))
    else:
        title = Settings(groups=groups).group_title
        notes.append(f"The intervals count each {title} once: {units.max() + 1:,} of them.")
    share = (
        float(is_positive.mean())
        if prevalence is None
        else number_within("prevalence, a share such as 0.05,", prevalence, 1e-6, 1 - 1e-6)
    )
    outcome = Classes.of_two(is_positive, panel.negative, panel.positive)
    table = _measures(outcome.performance(scores, units=units), share)
    shift = _shift(panel, inputs, is_positive)
    notes.append(
        "The predictive values are for a prevalence of "
        f"{100 * share:.3g}%{', as in this cohort' if prevalence is None else ''}."
    )
    if len(moved := shift.index[shift["is_large"]]):
        notes.insert(0, panel.scale_warning(moved))
    calls = {
        "actual": outcome.by_name,
        "predicted": np.where(scores > 0, panel.positive, panel.negative),
        "score": scores,
        "probability": panel.probability(scores),
    }
    auc = table.loc["AUC"].to_numpy()
    headline = (
        f"On {data.name} ({is_positive.sum():,} {panel.positive}, {(~is_positive).sum():,} "
        f"{panel.negative}) the AUC is {auc[0]:.2f} (95% interval {auc[1]:.2f} to {auc[2]:.2f})."
    )
    headline += (
        f" The accuracy is {table['estimate']['Accuracy']:.2f}, where guessing the larger class "
        f"gives {outcome.largest_share:.2f}."
    )
    by_sample = pd.DataFrame(calls, labels.index[is_used])
    return Validation(
        headline,
        table,
        by_sample,
        shift,
        share,
        panel.positive,
        panel.negative,
        tuple(notes),
        panel.key,
        data.numbers,
    )


def _about_those_left_out(data: Dataset, n_other: int) -> list[str]:
    everyone = data.with_unlabelled().samples
    is_unlabelled = everyone[CLASS].isna()
    reasons = {
        "with no values": data.listed.difference(everyone.index, sort=False),
        "with no label": everyone.index[is_unlabelled],
    }
    notes = [
        f"Left out {counted(len(names), 'sample')} {reason}: {some_of(names)}."
        for reason, names in reasons.items()
        if len(names)
    ]
    if n_other := n_other + len(data.unlabelled) - int(is_unlabelled.sum()):
        notes.append(f"Left out {counted(n_other, 'sample')} of other classes.")
    return notes


def refuse_training_samples(
    panel: Panel, data: Dataset, inputs: Floats, training: Dataset | None = None
) -> list[str]:
    """Return a note, if only the training set as a whole could be looked for."""
    witnesses, needs = panel.witnesses, "Validation needs new samples only."
    if training is not None:
        require_dataset(training)
        if (markers := training.features.index.get_indexer(pd.Index(panel.markers))).min(
            initial=0
        ) < 0:
            raise InputError(f"{training.name} lacks markers of the panel, so it did not train it.")
        witnesses = witnesses_of(training, np.arange(len(training.matrix)), markers)
    if witnesses is not None:
        if (is_known := training_samples_in(data, witnesses)).any():
            raise InputError(
                f"{data.name} holds {counted(int(is_known.sum()), 'sample')} that the panel was "
                f"trained on: {some_of(data.samples.index[is_known])}. {needs}"
            )
        return []
    count, scaling = sum(panel.class_sizes), panel.fitted.scaling
    is_the_same = has_the_same_summary(inputs, count, scaling.means, scaling.deviations)
    if is_the_same or data.hash == panel.data_hash:
        samples = counted(count, "sample")
        raise InputError(f"{data.name} holds the {samples} that the panel was trained on. {needs}")
    return [
        "A panel's file knows no single sample, so it cannot tell that these are all new. To "
        f"check, {GIVE_THE_TRAINING_SET.python}."
    ]


def _classes_in(data: Dataset, panel: Panel, positive: object, negative: object) -> list[str]:
    if not data.classes:
        raise InputError(
            f"{data.name} has no class labels. They are needed to validate, but not to predict."
        )
    spelled = {name.casefold(): name for name in data.classes} | {
        name: name for name in data.classes
    }
    wanted = [
        str(own if given is None else given)
        for given, own in ((positive, panel.positive), (negative, panel.negative))
    ]
    found = [spelled.get(name, spelled.get(name.casefold())) for name in wanted]
    if found[0] and not found[1] and wanted[1] == OTHERS and len(data.classes) > 1:
        found[1] = OTHERS
    if (
        found[0]
        and not found[1]
        and positive is not None
        and negative is None
        and len(data.classes) == 2
    ):
        found[1] = next(name for name in data.classes if name != found[0])
    if not found[0] or not found[1] or found[0] == found[1]:
        if len(data.classes) < 2:
            raise InputError(f"The labels of {data.name} must include both {some_of(wanted)}.")
        role = "negative" if found[0] else "positive"
        question = (
            f"The labels of {data.name} are not {some_of(wanted)}. Say which means "
            f"'{getattr(panel, role)}'"
        )
        raise ChoiceError(question, role, [name for name in data.classes if name != found[0]])
    return [found[0], found[1]]


def _measures(found: Performance, prevalence: float) -> pd.DataFrame:
    rows = {
        "AUC": found.auc,
        "Sensitivity": found.sensitivity,
        "Specificity": found.specificity,
        "Accuracy": found.accuracy,
    }
    rows["PPV"], rows["NPV"] = found.predictive_values(prevalence)
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="Measure"))


def _shift(panel: Panel, inputs: Floats, is_positive: Mask) -> pd.DataFrame:
    scaling, share = panel.fitted.scaling, is_positive.mean()
    shift = (
        inputs.mean(axis=0) - np.array([1 - share, share]) @ panel.class_means
    ) / scaling.deviations
    ratio = inputs.std(axis=0) / scaling.deviations
    # A handful of samples strays this far by chance.
    is_large = np.abs(shift) > max(LARGE_SHIFT, 3 / len(inputs) ** 0.5)
    is_large |= (np.maximum(ratio, 1 / ratio.clip(1e-9)) > LARGE_RATIO) & (len(inputs) >= 10)
    return pd.DataFrame(
        {"shift": shift, "spread_ratio": ratio, "is_large": is_large},
        pd.Index(panel.members, name="Member"),
    )
