"""What a comparison found."""

from dataclasses import dataclass
from hashlib import sha256
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special
from statsmodels.stats.multitest import multipletests

from kscreen.common.arrays import Floats, Places
from kscreen.common.summary import Summarized
from kscreen.common.words import some_of
from kscreen.comparing.outer_folds import warnings_on
from kscreen.data.dataset import Dataset
from kscreen.errors import SettingsError
from kscreen.outcomes.intervals import LEVEL, Range
from kscreen.outcomes.metrics import ACCURACY, AUC, BALANCED_ACCURACY, MCC
from kscreen.outcomes.performance import Performance
from kscreen.screening.design import Design
from kscreen.validation.outer import CrossValidation, Split

MEASURES = {metric.column: metric for metric in (ACCURACY, BALANCED_ACCURACY, AUC, MCC)}
_MOST_CHOSEN = 0.5  # A method that uses more of the features has chosen none.

Runs = dict[str, CrossValidation]  # by method


def question_of(
    data_hash: str, classes: tuple[str, ...], samples: pd.Index, units: Places
) -> tuple[str, ...]:
    """It differs between two analyses that held out other samples, or kept others together."""
    return (
        data_hash,
        *classes,
        sha256(repr((samples.tolist(), units.tolist())).encode()).hexdigest(),
    )


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Summarized):
    """Methods on the same folds. It holds no measurements.

    Attributes:
        table: By method: Acc, bAcc, AUC, MCC, the mean number of Features, and Seconds.
        cv1: The four measures with the features chosen on all samples first, if asked for.
        intervals: The 95% `low` and `high` of each method and measure.
        by_fold: The measures of each method, repeat and fold.
        scores: Each sample's out-of-fold score, by method and repeat. Above zero is positive.
        features: By feature, the share of the folds in which each method used it.
        overlap: For two methods, the features of both as a share of those of either, in a fold.
        failures: Why a method has no row.
    """

    _most_rows = 100

    question: tuple[str, ...]  # from `question_of`
    description: str
    table: pd.DataFrame
    cv1: pd.DataFrame
    intervals: pd.DataFrame
    by_fold: pd.DataFrame
    scores: pd.DataFrame
    folds: pd.DataFrame
    features: pd.DataFrame
    symbols: pd.Series
    overlap: pd.DataFrame
    failures: dict[str, str]
    partial: bool
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        data: Dataset,
        design: Design,
        splits: list[Split],
        runs: Runs,
        selected_first: Runs,
        failures: dict[str, str],
        undone: list[str],
    ) -> "Comparison":
        samples, repeats = design.samples, design.settings.outer_repeats
        ranges = {
            (title, column): metric.estimate(run.performance)
            for title, run in runs.items()
            for column, metric in MEASURES.items()
        }
        rows = {
            title: [ranges[title, column].estimate for column in MEASURES]
            + [float(np.mean(list(map(len, run.members)))), run.seconds]
            for title, run in runs.items()
        }
        biased = {title: _scores(run.performance) for title, run in selected_first.items()}
        most = max(_MOST_CHOSEN * len(design.features), 100)
        choosers = {title: run for title, run in runs.items() if rows[title][-2] <= most}
        features, n_folds = _features(design, choosers), len(splits) // repeats
        folds = np.reshape([split[2] for split in splits], (repeats, n_folds, -1))
        notes = [f"Partial result: it was stopped before {some_of(undone)}."] if undone else []
        notes += [f"{title} failed: {reason}" for title, reason in failures.items()]
        return cls(
            question_of(data.hash, samples.outcome.names, samples.names, samples.units),
            _description(data.name, design, n_folds),
            _by_method(rows, [*MEASURES, "Features", "Seconds"]),
            _by_method(biased, list(MEASURES)),
            pd.DataFrame(
                list(ranges.values()),
                pd.MultiIndex.from_tuples(ranges, names=["Method", "Measure"]),
                list(Range._fields),
            ),
            _by_fold(runs, n_folds),
            pd.DataFrame(
                {
                    (title, at): row
                    for title, run in runs.items()
                    for at, row in enumerate(run.scores)
                },
                samples.names,
            ),
            pd.DataFrame(folds.argmax(axis=1).T, samples.names).rename_axis(columns="Repeat"),
            features,
            data.symbols.reindex(features.index),
            _overlap(choosers),
            failures,
            bool(undone),
            (*warnings_on(data, design), *notes, *design.notes),
        )

    @property
    def methods(self) -> list[str]:
        return self.table.index.tolist()

    def tests(self, measure: str = "bAcc", against: str | None = None) -> pd.DataFrame:
        """Test each method against one: by default the first.

        Returns the `difference` of the folds' scores with its 95% `low` and `high`, the `p_value`,
        and `p_adjusted` by Holm for all pairs of methods, so that any of them may be picked.
        """
        column = measure_named(measure)
        if against is not None and against not in self.methods:
            raise SettingsError(
                f"There is no method '{against}', only {some_of(self.methods, 30)}."
            )
        scores = {title: self.by_fold.loc[title][column].to_numpy() for title in self.methods}
        n_folds, against = int(self.folds[0].max()) + 1, against or next(iter(scores), "")
        pairs = [pair[:: -1 if pair[0] == against else 1] for pair in combinations(scores, 2)]
        step = n_folds / len(self.folds)
        rows = [_corrected_t(scores[one] - scores[other], n_folds, step) for one, other in pairs]
        names = pd.Index([one for one, _ in pairs], name="Method")
        table = pd.DataFrame(rows, names, ["difference", "low", "high", "p_value"], float)
        table["p_adjusted"] = multipletests(table["p_value"], method="holm")[1] if rows else []
        return table.loc[np.array([other == against for _, other in pairs], bool)]

    def headline(self, measure: str = "bAcc", against: str | None = None) -> str:
        if not self.methods:
            return "No method was finished."
        column, tests = measure_named(measure), self.tests(measure, against)
        own, low, high = self.intervals.loc[(first := against or self.methods[0], column), :]
        words = f"{first} has {MEASURES[column].phrase} of {own:.2f}"
        words += f" (95% interval {low:.2f} to {high:.2f})."
        differ = tests[tests["p_adjusted"] <= LEVEL]["difference"]
        for verb, names in (
            ("Better", differ.index[differ > 0]),
            ("Worse", differ.index[differ < 0]),
        ):
            if len(names):
                words += f" {verb}: {', '.join(names)}."
        if len(differ) < len(tests):
            rest = "other " if len(differ) else ""
            words += f" No {rest}method is shown to differ from it."
        return words

    @property
    def caution(self) -> list[str]:
        picking = "If you pick the best of these methods, its score is optimistic."
        bias = "CV1 chose the features on all samples first. It shows the bias; do not report it."
        return ([picking] if len(self.methods) > 1 else []) + ([bias] if not self.cv1.empty else [])

    def for_export(self) -> pd.DataFrame:
        """The table, with any CV1 and the tests of bAcc against the first method."""
        tests = self.tests()[["difference", "p_value", "p_adjusted"]].add_prefix("bAcc ")
        biased = self.cv1.add_prefix("CV1 ").dropna(axis=1, how="all")
        return self.table.round({"Features": 1, "Seconds": 2}).join([biased, tests]).reset_index()

    def summary(self) -> list[str]:
        return [self.headline(), self.description, *self.notes, *self.caution]

    def _shown(self) -> pd.DataFrame:
        biased = self.cv1[["bAcc"]].add_prefix("CV1 ").dropna(axis=1, how="all")
        return self.table.join([biased, self.tests()[["p_adjusted"]]]).round(3)


def measure_named(measure: str) -> str:
    for column in MEASURES:
        if column.lower() == str(measure).lower():
            return column
    raise SettingsError(f"The measure must be one of {some_of(MEASURES)}, not {measure!r}.")


def _description(name: str, design: Design, n_folds: int) -> str:
    settings, clinical = design.settings, " and ".join(column.name for column in design.columns)
    parts = [f"{name}: {design.samples.outcome}"]
    parts += [f"{settings.outer_repeats} x {n_folds} folds"]
    if settings.groups:
        parts.append(f"grouped by {settings.group_title}")
    if clinical:
        parts.append(f"always with {clinical}")
    return ", ".join(parts) + ". Every step was fitted anew in each fold."


def _by_method(rows: dict[str, list[float]], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="Method"), columns, float)


def _by_fold(runs: Runs, n_folds: int) -> pd.DataFrame:
    rows = {
        (title, repeat, at % n_folds): _scores(
            run.design.samples.outcome.take(tested).performance(run.scores[repeat, tested])
        )
        for title, run in runs.items()
        for at, (repeat, _, tested) in enumerate(run.splits)
    }
    index = pd.MultiIndex.from_tuples(rows, names=["Method", "Repeat", "Fold"])
    return pd.DataFrame(list(rows.values()), index, list(MEASURES))


def _scores(performance: Performance) -> list[float]:
    return [metric.estimate(performance).estimate for metric in MEASURES.values()]


def _features(design: Design, runs: Runs) -> pd.DataFrame:
    shares = {
        title: pd.Series(np.concatenate(run.members)).value_counts() / len(run.members)
        for title, run in runs.items()
    }
    table = pd.DataFrame(shares).sort_index().fillna(0)
    table = table.take(np.argsort(-table.sum(axis=1).to_numpy(), kind="stable"))
    names = design.names_of(table.index.to_numpy(np.intp))
    return table.set_axis(pd.Index(names, name="Feature", dtype="str"))


def _overlap(runs: Runs) -> pd.DataFrame:
    shares = np.eye(len(runs))
    for (row, one), (column, other) in combinations(enumerate(runs.values()), 2):
        sizes = [
            (len(np.intersect1d(own, others)), len(np.union1d(own, others)))
            for own, others in zip(one.members, other.members, strict=True)
        ]
        shares[row, column] = shares[column, row] = np.mean([a / max(b, 1) for a, b in sizes])
    return pd.DataFrame(shares, list(runs), list(runs))


def _corrected_t(
    differences: Floats, n_folds: int, step: float
) -> tuple[float, float, float, float]:
    """Return the mean difference of all folds and repeats, its 95% limits, and p.

    This is Nadeau and Bengio's (2003) corrected resampled t-test: the variance of the mean gains
    the ratio of test to training samples, which no number of repeats removes. `step` is what one
    call changes a fold's score by. Its rounding is the least variance, so that a few folds with
    the same difference prove nothing.
    """
    count, mean = len(differences), float(differences.mean())
    variance = max(float(differences.var(ddof=1)), step**2 / 12)
    error = (variance * (1 / count + 1 / (n_folds - 1))) ** 0.5
    half = special.stdtrit(count - 1, 0.975) * error
    return mean, mean - half, mean + half, float(2 * special.stdtr(count - 1, -abs(mean) / error))
