"""What a comparison found."""

from dataclasses import dataclass
from hashlib import sha256
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.common.summary import Summarized
from kscreen.common.words import some_of
from kscreen.comparing.contest import Contest
from kscreen.errors import SettingsError
from kscreen.stats import intervals
from kscreen.stats.intervals import LEVEL, Range
from kscreen.stats.metrics import METRICS
from kscreen.stats.paired import corrected_t, holm
from kscreen.validation.nested import Nested

MEASURES = {METRICS[name].column: name for name in ("acc", "bacc", "auc", "mcc")}
_MOST_CHOSEN = 0.5  # A method that uses more of the features has chosen none.


class Run(NamedTuple):
    scores: Floats  # repeats x samples
    members: list[Places]  # for each split
    seconds: float


class Entry(NamedTuple):
    honest: Run
    selected_first: Run | None


def question_of(
    data_hash: str, classes: tuple[str, ...], samples: pd.Index, units: Places
) -> tuple[str, ...]:
    """It differs between two analyses that held out other samples, or kept others together."""
    return (
        data_hash,
        *classes,
        sha256(repr((samples.tolist(), units.tolist())).encode()).hexdigest(),
    )


def estimate_of(contest: Contest, run: Run, metric: str) -> Range:
    return Nested(contest.design.changed(metric=metric), contest.splits, [], run.scores).measure()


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
        contest: Contest,
        entries: dict[str, Entry],
        failures: dict[str, str],
        undone: list[str],
    ) -> "Comparison":
        design, runs = contest.design, {title: entry.honest for title, entry in entries.items()}
        contrast, repeats = design.contrast, design.settings.outer_repeats
        ranges = {
            (title, column): estimate_of(contest, run, metric)
            for title, run in runs.items()
            for column, metric in MEASURES.items()
        }
        rows = {
            title: [ranges[title, column].estimate for column in MEASURES]
            + [float(np.mean(list(map(len, run.members)))), run.seconds]
            for title, run in runs.items()
        }
        biased = {
            title: [estimate_of(contest, first, metric).estimate for metric in MEASURES.values()]
            for title, (_, first) in entries.items()
            if first
        }
        most = max(_MOST_CHOSEN * len(contrast.features), 100)
        choosers = {title: run for title, run in runs.items() if rows[title][-2] <= most}
        features, n_folds = _features(contest, choosers), len(contest.splits) // repeats
        folds = np.reshape([split[2] for split in contest.splits], (repeats, n_folds, -1))
        notes = [f"Partial result: it was stopped before {some_of(undone)}."] * bool(undone)
        notes += [f"{title} failed: {reason}" for title, reason in failures.items()]
        return cls(
            question_of(
                contest.data.hash, contrast.classes, contrast.samples, design.samples.units
            ),
            _description(contest, n_folds),
            _by_method(rows, [*MEASURES, "Features", "Seconds"]),
            _by_method(biased, list(MEASURES)),
            pd.DataFrame(
                list(ranges.values()),
                pd.MultiIndex.from_tuples(ranges, names=["Method", "Measure"]),
                list(Range._fields),
            ),
            _by_fold(contest, runs, n_folds),
            pd.DataFrame(
                {
                    (title, at): row
                    for title, run in runs.items()
                    for at, row in enumerate(run.scores)
                },
                contrast.samples,
            ),
            pd.DataFrame(folds.argmax(axis=1).T, contrast.samples).rename_axis(columns="Repeat"),
            features,
            contest.data.symbols.reindex(features.index),
            _overlap(choosers),
            failures,
            bool(undone),
            (*contest.warnings, *notes, *contest.notes),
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
        rows = [corrected_t(scores[one] - scores[other], n_folds, step) for one, other in pairs]
        names = pd.Index([one for one, _ in pairs], name="Method")
        table = pd.DataFrame(rows, names, ["difference", "low", "high", "p_value"], float)
        table["p_adjusted"] = holm(table["p_value"].to_numpy())
        return table.loc[np.array([other == against for _, other in pairs], bool)]

    def headline(self, measure: str = "bAcc", against: str | None = None) -> str:
        if not self.methods:
            return "No method was finished."
        column, tests = measure_named(measure), self.tests(measure, against)
        own, low, high = self.intervals.loc[(first := against or self.methods[0], column), :]
        words = f"{first} has {METRICS[MEASURES[column]].phrase} of {own:.2f}"
        words += f" (95% interval {low:.2f} to {high:.2f})."
        differ = tests[tests["p_adjusted"] <= LEVEL]["difference"]
        for verb, names in (
            ("Better", differ.index[differ > 0]),
            ("Worse", differ.index[differ < 0]),
        ):
            words += f" {verb}: {', '.join(names)}." * bool(len(names))
        if len(differ) < len(tests):
            rest = "other " * bool(len(differ))
            words += f" No {rest}method is shown to differ from it."
        return words

    @property
    def caution(self) -> list[str]:
        picking = "If you pick the best of these methods, its score is optimistic."
        bias = "CV1 chose the features on all samples first. It shows the bias; do not report it."
        return [picking] * (len(self.methods) > 1) + [bias] * (not self.cv1.empty)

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


def _description(contest: Contest, n_folds: int) -> str:
    contrast, settings = contest.design.contrast, contest.settings
    parts = [f"{contest.data.name}: {contrast.positive} against {contrast.negative}"]
    parts += [f"{settings.outer_repeats} x {n_folds} folds"]
    parts += [f"grouped by {settings.group_title}"] * bool(settings.groups)
    parts += [f"always with {' and '.join(contest.clinical)}"] * bool(contest.clinical)
    return ", ".join(parts) + ". Every step was fitted anew in each fold."


def _by_method(rows: dict[str, list[float]], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="Method"), columns, float)


def _by_fold(contest: Contest, runs: dict[str, Run], n_folds: int) -> pd.DataFrame:
    labels = contest.design.samples.is_positive
    rows = {
        (title, repeat, at % n_folds): _measures(run.scores[repeat, tested], labels[tested])
        for title, run in runs.items()
        for at, (repeat, _, tested) in enumerate(contest.splits)
    }
    index = pd.MultiIndex.from_tuples(rows, names=["Method", "Repeat", "Fold"])
    return pd.DataFrame(list(rows.values()), index, list(MEASURES))


def _measures(scores: Floats, is_positive: Mask) -> list[float]:
    is_right = (scores > 0) == is_positive
    rates = is_right[is_positive].mean(), is_right[~is_positive].mean()
    correlation = intervals.correlation(*rates, is_positive.mean())
    return [is_right.mean(), sum(rates) / 2, intervals.auc_of(scores, is_positive), correlation]


def _features(contest: Contest, runs: dict[str, Run]) -> pd.DataFrame:
    shares = {
        title: pd.Series(np.concatenate(run.members)).value_counts() / len(run.members)
        for title, run in runs.items()
    }
    table = pd.DataFrame(shares).sort_index().fillna(0)
    table = table.take(np.argsort(-table.sum(axis=1).to_numpy(), kind="stable"))
    names = contest.design.names_of(table.index.to_numpy(np.intp))
    return table.set_axis(pd.Index(names, name="Feature", dtype="str"))


def _overlap(runs: dict[str, Run]) -> pd.DataFrame:
    shares = np.eye(len(runs))
    for (row, one), (column, other) in combinations(enumerate(runs.values()), 2):
        sizes = [
            (len(np.intersect1d(own, others)), len(np.union1d(own, others)))
            for own, others in zip(one.members, other.members, strict=True)
        ]
        shares[row, column] = shares[column, row] = np.mean([a / max(b, 1) for a, b in sizes])
    return pd.DataFrame(shares, list(runs), list(runs))
