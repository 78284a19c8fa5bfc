"""What a screen found."""

from dataclasses import dataclass, replace
from numbers import Integral
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.common.remedies import SAY_THE_LIST_IS_PRIOR
from kscreen.common.summary import Summarized
from kscreen.common.words import counted, shortened
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.data.symbols import brief, briefs
from kscreen.engine import classifiers
from kscreen.engine.scorer import DETAILS
from kscreen.engine.tally import DECIMALS, STEP_SCORES, Tally
from kscreen.errors import InputError, SettingsError
from kscreen.io.export import write_bytes
from kscreen.outcomes.metrics import Metric
from kscreen.outcomes.outcome import Classes
from kscreen.outcomes.verdict import UNTESTABLE, Verdict
from kscreen.ranking.order import title_of
from kscreen.sampling.selection import Selection, held_out_data
from kscreen.screening import result_file
from kscreen.screening.candidates import Candidates
from kscreen.screening.design import Design
from kscreen.screening.origin import Origin
from kscreen.settings import Settings

OPTIMISM = "Screening scores are optimistic: the same samples chose the features and the panels."


@dataclass(frozen=True, eq=False, repr=False)
class Result(Summarized):
    """The panels that reached the cutoff, best first. It cannot be changed."""

    origin: Origin
    ranked: Candidates
    tally: Tally
    best_scores: dict[int, float]
    n_planned: int
    partial: bool  # whether the screen was stopped before its end
    reduced_from: "Result | None" = None
    verdict: Verdict | None = None

    _number_form = "{:.4f}"

    def __post_init__(self) -> None:
        tally = self.tally
        for array in (tally.subsets, tally.measured, tally.by_score, tally.by_feature):
            array.flags.writeable = False

    @property
    def settings(self) -> Settings:
        return self.ranked.settings

    @property
    def metric(self) -> Metric:
        return self.settings.measure

    @property
    def outcome(self) -> Classes:
        return self.ranked.outcome

    @property
    def data(self) -> Dataset:
        return self.origin.data

    @property
    def design(self) -> Design:
        classes = self.outcome.positive, self.outcome.negative
        return self.origin.design or Design.of(self.data, *classes, self.settings)

    @property
    def selection(self) -> Selection:
        return Selection.of(self.data, self.outcome.positive, self.outcome.negative, self.settings)

    @property
    def screen_verdict(self) -> Verdict | None:
        """The verdict of the screen that these panels came from, also after Reduce."""
        return (self.reduced_from or self).verdict

    @property
    def candidates(self) -> pd.Index:
        """What was combined: those that had to be included, then the others by rank."""
        return self.origin.candidates

    @property
    def members(self) -> NDArray[np.int32]:
        """Each row's positions in `candidates`. An empty place is one past the last."""
        return self.tally.subsets

    @property
    def scores(self) -> NDArray[np.float64]:
        return self.tally.scores

    @property
    def folds(self) -> pd.Series:
        """Each sample's fold, from 0, in the first repeat."""
        return self.repeated_folds[0].rename("Fold")

    @property
    def repeated_folds(self) -> pd.DataFrame:
        """Each sample's fold in each repeat."""
        folds = pd.DataFrame(self.ranked.folds.T, self.origin.samples).rename_axis(columns="Repeat")
        return folds.loc[self.origin.samples_in_order_of_data]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each panel: members, score, sensitivity, specificity, AUC, any gene symbols."""
        return self.rows(slice(None))

    def rows(self, selection: slice | NDArray[np.intp], labelled: bool = False) -> pd.DataFrame:
        """Return part of the table. If `labelled`, each symbol stands in its feature's cell."""
        origin = self.origin
        names = np.array([*(origin.labels if labelled else self.candidates).tolist(), None], object)
        members = self.members[selection]
        columns = [f"F{place + 1}" for place in range(members.shape[1])]
        index = pd.RangeIndex(len(self.scores))[selection]
        measures = zip(
            (self.metric.column, *DETAILS), self.tally.measured[selection].T, strict=True
        )
        table = pd.DataFrame(names[members], index, columns, dtype=object).assign(**dict(measures))
        if labelled or (origin.labels == briefs(self.candidates)).all():
            return table
        symbols = np.array([*(each or None for each in origin.symbols.fillna("")), None], object)
        titles = [f"Symbol{place + 1}" for place in range(members.shape[1])]
        return table.join(pd.DataFrame(symbols[members], index, titles, dtype=object))

    def panel(self, row: int) -> list[str]:
        """Return the names of one row's members."""
        return list(self.candidates[self.places(row)])

    def label(self, row: int) -> str:
        """Return one row's members with their symbols, as a title."""
        return " + ".join(shortened(each, 40) for each in self.origin.labels.iloc[self.places(row)])

    def places(self, row: int) -> NDArray[np.int32]:
        """Return the positions of one row's members in `candidates`."""
        if not len(self.scores):
            raise SettingsError(
                f"No panel reached the cutoff. Lower it to {self.reachable_cutoff}."
            )
        if (
            isinstance(row, bool)
            or not isinstance(row, Integral)
            or not 0 <= row < len(self.scores)
        ):
            raise SettingsError(f"row must be from 0 to {len(self.scores) - 1:,}, not {row!r}.")
        return np.asarray(self.members[row][self.members[row] < len(self.candidates)])

    @property
    def holdout(self) -> Dataset:
        """The samples that `holdout=` set aside."""
        if not self.settings.holdout:
            raise SettingsError(
                "No samples were held out. Give a cohort, or analyze with a holdout."
            )
        return held_out_data(self.data, self.selection)

    def with_data(self, data: Dataset | None) -> "Result":
        """Return the result with the data that it came from, or with only their hash."""
        whole = self.reduced_from and self.reduced_from.with_data(data)
        return replace(self, origin=self.origin.with_data(data), reduced_from=whole)

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file for `load_result`. It holds sample names and the candidates' values."""
        write_bytes(self.as_bytes(), Path(path).expanduser())

    def as_bytes(self) -> bytes:
        stages = [vars(each) for each in (self.reduced_from, self) if each]
        return result_file.to_bytes(self.origin, self.ranked, stages)

    @property
    def n_screened(self) -> int:
        return (self.reduced_from or self).tally.n_screened

    @property
    def n_passed(self) -> int:
        """How many panels reached the cutoff, those past `keep` included."""
        return int(self.tally.by_score.sum())

    @property
    def exhaustive(self) -> bool:
        return self.settings.search == "exhaustive" and not self.partial

    @property
    def best_score(self) -> float:
        """The best score of all panels, whether or not it reached the cutoff."""
        return max(self.best_scores.values(), default=np.nan)

    @property
    def best_by_size(self) -> pd.Series:
        return pd.Series(self.best_scores, name=self.metric.column).rename_axis("Size")

    @property
    def feature_counts(self) -> pd.Series:
        """How many of all the panels that passed hold each candidate."""
        return pd.Series(self.tally.by_feature, self.candidates, name="Panels")

    @property
    def cutoff_counts(self) -> pd.Series:
        """How many of all the panels that passed reach each score, to four decimals."""
        steps = np.flatnonzero(self.tally.by_score)
        at_or_above = np.cumsum(self.tally.by_score[steps][::-1])[::-1]
        return pd.Series(at_or_above, pd.Index(STEP_SCORES[steps], name="Cutoff"), name="Panels")

    def n_passed_at(self, cutoff: float) -> int:
        """Return how many of all the panels that passed reach a score, to four decimals."""
        return int(self.tally.by_score[np.round(cutoff, DECIMALS) <= STEP_SCORES].sum())

    def n_at_or_above(self, cutoff: float) -> int:
        """Return how many rows of the table pass and reach a score, to four decimals."""
        return min(self.n_passed_at(cutoff), len(self.scores))

    def n_best(self, count: int) -> int:
        """Return how many rows the best `count` take up, with all that tie with the last."""
        return int(np.count_nonzero(self.scores >= self.scores[:count].min(initial=np.inf)))

    def rows_with(self, keyword: str) -> NDArray[np.intp]:
        """Return the rows in which the name or symbol of some member holds a keyword."""
        keyword = keyword.strip().casefold()
        matches = [
            keyword in f"{name}\n{label}".casefold() for name, label in self.origin.labels.items()
        ]
        return np.flatnonzero(np.array([*matches, False])[self.members].any(axis=1))

    @property
    def reachable_cutoff(self) -> float:
        """The highest cutoff of two decimals that some panel reaches."""
        return float(np.floor(self.best_score * 100 + 1e-9) / 100)

    @property
    def caveat(self) -> str:
        """A few words for wherever the result is shown; empty if it is exhaustive."""
        labels = ["beam search, not exhaustive"] if self.settings.search == "beam" else []
        return "; ".join(labels + (["partial screen"] if self.partial else []))

    @property
    def headline(self) -> str:
        goal = f"{self.metric.column} ≥ {self.settings.cutoff:.4g}"
        goal += f" ({self.caveat})" if self.caveat else ""
        best = f"The best screening score is {self.best_score:.4f}."
        if not self.n_screened:
            return "The screen was stopped before any panel was scored."
        if not len(self.scores):
            return f"No panel of {self.n_screened:,} reached {goal}. {best}"
        panels = counted(self.tally.n_screened, "reduced panel" if self.reduced_from else "panel")
        return f"{self.n_passed:,} of {panels} reached {goal}. {best}"

    @property
    def description(self) -> str:
        settings = self.settings
        n_ranked = len(self.candidates) - len(settings.include)
        parts = [f"{self.origin.name}: {self.outcome}", classifiers.title_of(settings.classifier)]
        parts += [counted(n_ranked, "listed feature" if settings.candidates else "top feature")]
        if settings.ranker != Settings.ranker:
            parts[-1] += f" by {title_of(settings.ranker)}"
        included = " and ".join(map(brief, settings.include))
        if included:
            parts.append(f"always with {included}")
        if settings.one_per:
            parts.append("one feature of a group")
        if settings.groups:
            parts.append(f"grouped by {settings.group_title}")
        parts += [f"specificity {settings.specificity:g}"] if settings.specificity else []
        parts += ["leave-one-out" if settings.folds == "loo" else f"{self.ranked.n_folds} folds"]
        if settings.repeats > 1:
            parts.append(f"{settings.repeats} repeats")
        return ", ".join(parts) + "."

    @property
    def caution(self) -> str:
        guess = self.ranked.score_by_guessing
        unjudged = (
            f" Noise can score well above the {guess:.2f} of guessing, and there is no verdict."
        )
        return OPTIMISM if self.verdict else OPTIMISM + unjudged

    @property
    def notes(self) -> tuple[str, ...]:
        """Whatever was dropped, filled, cut or left undone, in words."""
        screened = self.reduced_from or self
        notes = list(self.origin.notes)
        if self.partial:
            done = f"{self.n_screened:,} of {self.n_planned:,}"
            notes.insert(0, f"Partial result: the screen was stopped after {done} panels.")
        is_cut, n_listed = screened.n_passed > len(screened.scores), len(screened.scores)
        if self.reduced_from:
            note = (
                f"Reduce checked {'the best ' if is_cut else ''}"
                f"{counted(n_listed, 'panel')} for redundant features; None marks one taken out. "
                "Duplicates were merged."
            )
            below = len(self.scores) - self.n_passed
            notes.append(
                note + (f" The last {below:,} now score below the cutoff." if below else "")
            )
        elif is_cut:
            notes.append(f"The table is cut: it lists the best {n_listed:,} that passed.")
        return tuple(notes)

    def for_export(self, selection: slice | NDArray[np.intp] = slice(None)) -> pd.DataFrame:
        """Return rows of the table, with the caveat in a last column so that a file keeps it."""
        return self.rows(selection).assign(**{"Search": self.caveat} if self.caveat else {})

    def summary(self) -> list[str]:
        verdict = [self.verdict.sentence, *self.verdict.notes] if self.verdict else []
        if self.verdict and self.verdict.kind == UNTESTABLE and self.settings.prior_list is None:
            verdict.insert(1, f"If they were, {SAY_THE_LIST_IS_PRIOR.python}.")
        lines = [*verdict, self.headline, self.description, *self.notes, self.caution]
        return list(dict.fromkeys(lines))

    def _shown(self) -> pd.DataFrame:
        score = self.metric.column
        top = self.rows(slice(self._most_rows), labelled=True)
        return top.rename(columns={score: f"Screening {score}"})


def require_result(result: object) -> None:
    if not isinstance(result, Result):
        raise InputError("This takes the result of analyze or screen, not its table.")


def load_result(
    path: str | PathLike[str], data: Dataset | None = None, *, name: str | None = None
) -> Result:
    """Open a result that `save` wrote.

    Args:
        path: The file.
        data: The data that it came from, which must have the same hash. They are needed only to
            lock a panel, for `holdout`, and for whatever ranks features again.
        name: What to call the file in an error.

    Example:
        >>> ks.screen(ks.example("ALL1"), "T").save("run.kscreen")
        >>> ks.load_result("run.kscreen").n_passed
        120
    """
    path = Path(path).expanduser()
    origin, ranked, stages = result_file.read(path, name or path.name)
    result = Result(origin, ranked, **stages[0])
    for stage in stages[1:]:
        result = Result(origin, ranked, **stage, reduced_from=result)
    if data is None:
        return result
    require_dataset(data)
    return result.with_data(data)
