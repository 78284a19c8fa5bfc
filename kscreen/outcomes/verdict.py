"""Whether to believe a screen, as a plain record."""

from dataclasses import dataclass, field
from math import nan

import pandas as pd

from kscreen.common.summary import Summarized
from kscreen.common.words import listed

SIGNAL, NO_EVIDENCE, TOO_FEW, UNTESTABLE = "signal", "no evidence", "too few samples", "untestable"
OF_CLUSTERS, CONFOUNDED = "circular", "confounded"


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Summarized):
    """It covers one procedure and the panel that it picks, and no other row of the table."""

    kind: str
    sentence: str
    details: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    likely_groups: str | None = None  # a column that looks like repeated subjects
    winner: tuple[str, ...] = ()
    p_value: float = nan  # of the whole procedure, against shuffled labels
    n_shuffles: int = 0
    confounders: tuple[str, ...] = ()  # what else goes with the class; p allows for it
    nested_score: float = nan  # what to expect of the winner in new samples
    interval: tuple[float, float] = (nan, nan)  # 95%
    score_by_guessing: float = nan
    across_batches: float = nan  # the nested score when each batch is left out whole
    shuffled_best: tuple[float, ...] = ()  # each shuffle's best screening score
    # By cutoff: the 5th, 50th and 95th percentile of the shuffles' numbers of panels.
    noise_counts: pd.DataFrame = field(default_factory=pd.DataFrame)
    # By feature: the share of outer folds in which it was a candidate, and in the winner.
    stability: pd.DataFrame = field(default_factory=pd.DataFrame)
    # By sample and repeat: the score from the outer fold that held it out. Above zero is positive.
    nested_scores: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def signal(self) -> bool:
        return self.kind == SIGNAL

    @property
    def beats_guessing(self) -> bool:
        return self.interval[0] > self.score_by_guessing

    @property
    def about_any_panel(self) -> str:
        """What holds for every row. Signal is shown for the winner only, but its lack for all."""
        if self.signal or not self.winner:
            return "" if self.signal else self.sentence
        finding = {
            NO_EVIDENCE: "No evidence of signal",
            TOO_FEW: "Too few samples to tell",
            CONFOUNDED: f"Confounded: no signal is shown beyond {listed(self.confounders)}",
        }[self.kind]
        return f"{finding} (p = {self.p_value:.2g}). That holds for every panel of the screen."

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.warnings, *self.details)

    def summary(self) -> list[str]:
        return [self.sentence, *self.notes]
