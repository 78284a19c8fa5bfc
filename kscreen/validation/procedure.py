"""The whole procedure, from raw values to a winner, on whichever samples it is given."""

from dataclasses import dataclass
from threading import Event

import numpy as np

from kscreen.common.arrays import Places
from kscreen.engine.classifiers import is_built_in
from kscreen.engine.tally import Tally
from kscreen.errors import Cancelled, KscreenError
from kscreen.preprocess.prepared import MOST_CELLS_KEPT, Prepared
from kscreen.preprocess.ratios import MEDIAN_RATIO
from kscreen.screening.candidates import Candidates, choose_candidates, prepare
from kscreen.screening.design import Design, Samples
from kscreen.screening.fitted import Fitted, threshold_at
from kscreen.screening.plan import Plan
from kscreen.screening.trial import Trial, folds_for


def trial_of(design: Design, samples: Samples, prepared: Prepared) -> tuple[Candidates, Trial]:
    chosen = choose_candidates(design, samples, prepared)
    folds = folds_for(samples, design.settings)
    return chosen, Trial.of(
        design.settings, chosen.rules, chosen.values, samples.is_positive, folds, has_details=False
    )


@dataclass(frozen=True, eq=False)
class Run:
    candidates: Candidates
    trial: Trial
    best: Tally

    @classmethod
    def of(
        cls,
        design: Design,
        samples: Samples,
        prepared: Prepared,
        cancel: Event,
        counts: bool = False,
    ) -> "Run":
        """Rank and screen. Unless it `counts` the panels that pass, it seeks only the best."""
        candidates, trial = trial_of(design, samples, prepared)
        best = Plan(trial, design.settings.least_score if counts else np.inf).winner(cancel)
        if cancel.is_set():
            raise Cancelled
        return cls(candidates, trial, best)

    @property
    def winner(self) -> Places:
        places = self.best.subsets[0]
        return np.asarray(self.candidates.members[places[places < len(self.candidates.members)]])


@dataclass(frozen=True, eq=False)
class Learned:
    """What the procedure makes of some samples. It has no panel if too few features are usable."""

    candidates: Places
    panel: Fitted | None


def learn(design: Design, training: Samples, cancel: Event) -> Learned:
    prepared = prepare(design, training)
    run, threshold = Run.of(design, training, prepared, cancel), 0.0
    if design.settings.specificity:
        decisions = run.trial.decisions(run.best.subsets[0])[0]
        labels = run.trial.problem.slot_is_positive
        threshold = threshold_at(design.settings.specificity, decisions, labels)
    return Learned(
        run.candidates.members, Fitted.of(design, training, prepared, run.winner, threshold)
    )


def learn_if_able(design: Design, training: Samples, cancel: Event) -> Learned:
    try:
        return learn(design, training, cancel)
    except KscreenError:
        return Learned(np.arange(0), None)


def runs_at_once(design: Design) -> int | None:
    """One on each thread, unless that would hold the GIL, many copies of the matrix, or the GPU."""
    settings = design.settings
    is_large = design.contrast.matrix.size > MOST_CELLS_KEPT
    copies = is_large and settings.normalize not in (None, MEDIAN_RATIO)
    if copies or not is_built_in(settings.classifier):
        return 1
    return min(settings.workers or 2, 2) if settings.device == "cuda" else settings.workers
