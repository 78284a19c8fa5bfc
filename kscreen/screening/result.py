"""What a screen found."""

from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kscreen.engine.kernels import classifier_named
from kscreen.engine.tally import SCORE_STEPS, step_of
from kscreen.screening.study import Study
from kscreen.settings import Settings
from kscreen.words import counted

_ROWS_IN_SUMMARY = 10


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The panels that reached the cutoff, best first. It cannot be changed."""

    study: Study
    # Positions in `candidates`. A removed member is one past the last, so that it sorts last.
    members: NDArray[np.int32]
    scores: NDArray[np.float64]
    counts_by_step: NDArray[np.int64]
    counts_by_rank: NDArray[np.int64]
    n_screened: int
    n_planned: int
    best_score: float
    reduced_from: "Result | None" = None
    verdict: None = None

    def __post_init__(self) -> None:
        for array in (self.members, self.scores, self.counts_by_step, self.counts_by_rank):
            array.flags.writeable = False

    @property
    def settings(self) -> Settings:
        return self.study.settings

    @property
    def candidates(self) -> pd.Index:
        """The features that were combined, best ranked first."""
        return self.study.candidates

    @property
    def folds(self) -> pd.Series:
        """Each sample's fold, from 0."""
        return self.study.folds.copy()

    @property
    def table(self) -> pd.DataFrame:
        """A row for each panel: its features in rank order, then its score."""
        return self.rows(slice(None))

    def rows(self, selection: slice | NDArray[np.intp]) -> pd.DataFrame:
        """Return part of the table, without building the rest."""
        names = np.array([*self.candidates.tolist(), None], dtype=object)
        members = self.members[selection]
        columns = [f"F{place + 1}" for place in range(members.shape[1])]
        index = pd.RangeIndex(len(self.scores))[selection]
        table = pd.DataFrame(names[members], index, columns, dtype=object)
        table[self.study.metric.column] = self.scores[selection]
        return table

    @property
    def n_passed(self) -> int:
        """How many panels reached the cutoff, those past `keep` included."""
        return int(self.counts_by_step.sum())

    @property
    def partial(self) -> bool:
        """Whether the screen was stopped before it had scored every panel."""
        return self.n_screened < self.n_planned

    @property
    def feature_counts(self) -> pd.Series:
        """How many of all the panels that passed hold each candidate."""
        return pd.Series(self.counts_by_rank, self.candidates, name="Panels")

    @property
    def cutoff_counts(self) -> pd.Series:
        """How many of all the panels that passed reach each score that occurs (to 4 decimals)."""
        steps = np.flatnonzero(self.counts_by_step)
        at_or_above = np.cumsum(self.counts_by_step[steps][::-1])[::-1]
        return pd.Series(at_or_above, pd.Index(steps / SCORE_STEPS, name="Cutoff"), name="Panels")

    def n_passed_at(self, cutoff: float) -> int:
        """Return how many of all the panels that passed reach a higher cutoff."""
        listed = self.n_at_or_above(cutoff)
        if listed < len(self.scores) or self.n_passed <= len(self.scores):
            return listed
        return int(self.counts_by_step[step_of(np.array(cutoff)) :].sum())

    def n_at_or_above(self, cutoff: float) -> int:
        """Return how many rows of the table reach a score."""
        return int(np.count_nonzero(self.scores >= cutoff))

    def n_best(self, count: int) -> int:
        """Return how many rows the best `count` take up, with all that tie with the last."""
        return self.n_at_or_above(self.scores[:count][-1]) if len(self.scores) else 0

    def rows_with(self, keyword: str) -> NDArray[np.intp]:
        """Return the rows in which the name of some member holds a keyword."""
        keyword = keyword.strip().casefold()
        matches = [keyword in name.casefold() for name in self.candidates.tolist()]
        return np.flatnonzero(np.array([*matches, False])[self.members].any(axis=1))

    @property
    def reachable_cutoff(self) -> float:
        """The highest cutoff of two decimals that some panel reaches."""
        return float(np.floor(self.best_score * 100 + 1e-9) / 100)

    @property
    def headline(self) -> str:
        goal = f"{self.study.metric.column} ≥ {self.settings.cutoff:.4g}"
        if not self.n_screened:
            return "The screen was stopped before any panel was scored."
        if not len(self.scores):
            return (
                f"No panel of {self.n_screened:,} reached {goal}. "
                f"The best screening score was {self.best_score:.4f}."
            )
        kind = "reduced panel" if self.reduced_from else "panel"
        total = len(self.scores) if self.reduced_from else self.n_screened
        return (
            f"{self.n_passed:,} of {counted(total, kind)} reached {goal}. "
            f"The best screening score is {self.best_score:.4f}."
        )

    @property
    def description(self) -> str:
        study = self.study
        return (
            f"{study.data_name}: {study.positive} against {study.negative}, "
            f"{classifier_named(self.settings.classifier).title}, "
            f"top {counted(len(self.candidates), 'feature')}, {study.problem.n_folds} folds."
        )

    @property
    def caution(self) -> str:
        guess = self.study.metric.by_guessing(*self.study.class_sizes)
        return (
            "Screening scores are optimistic, because the same samples chose the features and the "
            f"panels; noise can score well above the {guess:.2f} that guessing gives. Confirm a "
            "panel on new samples."
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """Whatever was dropped, filled, cut or left undone, in words."""
        if self.reduced_from:
            before = counted(len(self.reduced_from.scores), "panel")
            note = f"Reduce made {len(self.scores):,} of {before}, and scored them afresh."
            if below := len(self.scores) - self.n_passed:
                note += f" The last {below:,} now score below the cutoff."
            return (*self.reduced_from.notes, note)
        notes = list(self.study.notes)
        if self.partial:
            done = f"{self.n_screened:,} of {self.n_planned:,}"
            notes.insert(0, f"Partial result: the screen was stopped after {done} panels.")
        if self.n_passed > len(self.scores):
            notes.append(f"The table is cut: it lists the best {len(self.scores):,} that passed.")
        return tuple(notes)

    def summary(self) -> list[str]:
        return [self.headline, self.description, *self.notes, self.caution]

    def __repr__(self) -> str:
        top = self.rows(slice(_ROWS_IN_SUMMARY))
        return "\n".join(self.summary() + [top.to_string()] * (not top.empty))

    def _repr_html_(self) -> str:
        top = self.rows(slice(_ROWS_IN_SUMMARY))
        headline, *rest = map(escape, self.summary())
        table = "" if top.empty else top.to_html(float_format="{:.4f}".format)
        return f"<p><b>{headline}</b><br>{'<br>'.join(rest)}</p>{table}"
