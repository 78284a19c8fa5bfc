"""What one user has loaded, chosen and found. It knows no widget; views observe it."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import traitlets
from numpy.typing import NDArray

from kscreen.app.jobs import Action, Activity, Jobs, Message, holding
from kscreen.app.loading import MATRIX, File, Loaded
from kscreen.app.records import (
    Answer,
    Compared,
    Outcome,
    Planned,
    Refinement,
    Request,
    Rivals,
    Running,
    Trialled,
)
from kscreen.data.labels import CIRCULAR
from kscreen.errors import InputError, TooSlowError
from kscreen.locking.panel import Panel
from kscreen.screening.plan import Workload
from kscreen.screening.reduce import reduce
from kscreen.screening.result import Result
from kscreen.screening.screen import carry_out, venue_for
from kscreen.screening.study import Study
from kscreen.settings import OF_THE_MACHINE, PREPROCESSING, Settings
from kscreen.validation.analyze import add_verdict, workload_of

DATA_TAB, SCREEN_TAB, PANEL_TAB, COMPARE_TAB, EXPLORE_TAB = range(5)
CHOOSING, LOCKING = "1. Choose a panel", "2. Lock and validate"
_OF_ONE_STUDY = (*PREPROCESSING, "groups", "batch", "holdout", "prior_list")
_OF_SAMPLES = ("clinical", "mirna")
_IDLE_OPTIONS = (
    "cutoff",
    "keep",
    *OF_THE_MACHINE,
    "prior_list",
)  # They pick no other winner.


class Session(traitlets.HasTraits):
    loaded: Loaded | None = holding()
    waiting: dict[str, File] = holding({})  # files that are not ready for use yet
    draft: Loaded | None = holding()  # what is known of those, while they have no classes
    request: Request = holding(Request())
    outcome: Outcome | None = holding()
    refinement: Refinement = holding(Refinement())
    picked: int | None = holding()
    compared: Compared | None = holding()
    planned: Planned | None = holding()
    tried: frozenset[tuple[str, ...]] = holding(frozenset())
    looks: frozenset[tuple[str, str]] = holding(frozenset())  # cohorts, and panels tested on them
    rivals: Rivals | None = holding()
    locked: Panel | None = holding()
    locked_from: object = holding()  # the data, settings and row, if it was locked here
    cohort: dict[str, File] = holding({})
    trialled: Trialled | None = holding()
    knowledge: dict[str, Any] = holding({})
    methods: Answer | None = holding()
    rules: Answer | None = holding()
    forest: Answer | None = holding()
    projection: Answer | None = holding()
    heat_map: Answer | None = holding()
    clusters: Answer | None = holding()
    survival: Answer | None = holding()
    survival_ranking: Answer | None = holding()
    enrichment: Answer | None = holding()
    gsea: Answer | None = holding()
    tab: int = holding(0)
    sections: dict[int, str] = holding({})  # the one on show, for each tab that has some

    def __init__(self, client: Any = None) -> None:
        super().__init__()
        self.jobs, self.client = Jobs(), client
        self.checkpoints: Path | None = None  # a folder, where a reload would find them
        self.interrupted: Running | None = None

    def checkpoint_for(self, question: object) -> Path | None:
        """Only the latest run is kept."""
        if not self.checkpoints:
            return None
        name = sha256(repr(question).encode()).hexdigest()[:16]
        for file in self.checkpoints.glob("*.checkpoint*"):
            if not file.name.startswith(name):
                file.unlink(missing_ok=True)
        return self.checkpoints / f"{name}.checkpoint"

    def resume(self, running: Running) -> None:
        """Go on with what a reload stopped. A section does that itself, once it is seen."""
        if not self.loaded or running.request.data_key != self.loaded.key:
            return
        if running.kind == "screen":
            self.request = running.request
            self.analyze(insist=True, **running.arguments)  # It is timed only once.
        elif running.kind != "verdict":
            self.interrupted = running
        elif self.outcome and self.outcome.request == running.request:
            self.judge()

    def watch(self, names: str, show: Action) -> None:
        """Call `show` now, and whenever one of the named traits changes."""
        self.observe(lambda change: show(), names.split())
        show()

    def use(self, loaded: Loaded, news: str = "") -> None:
        classes = self.request.positive, self.request.negative
        if loaded.example or not set(classes) <= set(loaded.data.classes):
            classes = loaded.likely_classes
        settings, old = self.request.settings, self.loaded
        if old and (not old.files or old.files[MATRIX] is not loaded.files.get(MATRIX)):
            usual = {name: getattr(Settings, name) for name in _OF_ONE_STUDY}
            settings = replace(settings, **usual)
            self.knowledge = {
                k: known for k, known in self.knowledge.items() if k not in _OF_SAMPLES
            }
        elif old and old.annotation is not None:
            with suppress(InputError):  # The matrix may have been turned round.
                loaded = loaded.annotated(old.annotation)
        with self.hold_trait_notifications():
            self.loaded, self.waiting, self.draft = loaded, {}, None
            self.request = Request(loaded.key, *classes, settings)
        self.attach_data()
        if self.jobs.message and self.jobs.message.kind == "question":  # It was about the old data.
            self.jobs.message = None
        self.jobs.inform(news)

    @property
    def shown(self) -> Loaded | None:
        """What the Data tab shows."""
        return self.draft or self.loaded

    def open_section(self, tab: int, title: str) -> None:
        with self.hold_trait_notifications():
            self.tab, self.sections = tab, self.sections | {tab: title}

    @property
    def current_panels(self) -> Result | None:
        """The result, if it has panels and is of the data in use."""
        outcome, loaded = self.outcome, self.loaded
        is_current = outcome and loaded and outcome.request.data_key == loaded.key
        return outcome.result if outcome and is_current and len(outcome.result.scores) else None

    def use_clusters(self, clusters: Loaded) -> None:
        """Keep the settings that still apply, and offer the way back."""
        before, request, knowledge = self.loaded, self.request, self.knowledge
        assert before

        def switch(loaded: Loaded, settings: Settings) -> None:
            self.jobs.overtake()
            self.jobs.message = None
            self.use(loaded)
            self.knowledge, self.request = knowledge, self.request._replace(settings=settings)

        def go_back() -> None:
            switch(before, request.settings)
            self.request = request

        switch(clusters, replace(request.settings, holdout=None))
        self.tab = SCREEN_TAB
        self.jobs.message = Message("info", CIRCULAR, (("Back to the former classes", go_back),))

    def annotate(self, loaded: Loaded) -> None:
        """Take the same data with other symbols."""
        outcome = self.outcome
        with self.hold_trait_notifications():
            self.loaded = loaded
            if outcome and outcome.request.data_key == loaded.key:
                self.outcome = Outcome(
                    outcome.request, outcome.result.with_data(loaded.data), loaded.code
                )

    def choose_class(self, role: str, name: str) -> None:
        """Set the positive or negative class. Taking the other's class swaps the two."""
        request = self.request
        classes = {"positive": request.positive, "negative": request.negative}
        swapped = {key: classes[role] if old == name else old for key, old in classes.items()}
        swapped[role] = name
        self.request = request._replace(positive=swapped["positive"], negative=swapped["negative"])

    def change_settings(self, **changes: Any) -> None:
        settings = replace(old := self.request.settings, **changes)
        if (settings.candidates, settings.include) != (old.candidates, old.include):
            settings = replace(
                settings, prior_list=changes.get("prior_list")
            )  # It has to be asked again.
        self.request = self.request._replace(settings=settings)

    def analyze(self, insist: bool = False, verdict: bool = True, **changes: Any) -> None:
        if self.jobs.is_busy or not self.loaded:
            return
        self.change_settings(**changes)
        jobs, loaded, request = self.jobs, self.loaded, self.request
        settings = replace(request.settings, time_limit=None) if insist else request.settings

        def job() -> Action:
            study = Study.from_data(loaded.data, request.positive, request.negative, settings)
            try:
                with venue_for(study, self.client, self.checkpoint_for(request)):
                    more = workload_of(study) if verdict else Workload()
                    result = carry_out(study, more, jobs.report, jobs.cancelled)
            except TooSlowError as refusal:
                return partial(self._offer_ways_on, refusal)
            if not result.n_screened:
                return partial(jobs.inform, result.headline)
            return partial(self._show_new, Outcome(request, result, loaded.code), verdict)

        jobs.overtake()
        running = Running("screen", request, {"verdict": verdict})
        jobs.start(Activity("Screening panels", can_cancel=True, running=running), job)

    def _show_new(self, outcome: Outcome, verdict: bool) -> None:
        study = outcome.result.study
        ignored = {name: getattr(Settings, name) for name in _IDLE_OPTIONS}
        self.tried |= {
            (
                study.data_name,
                study.positive,
                study.negative,
                repr(replace(study.settings, **ignored)),
            )
        }
        if verdict and not outcome.result.partial:
            self._start_judging(outcome)
        self.show(outcome)

    @property
    def n_tried(self) -> int:
        """How many different analyses the outcome's data have had."""
        name = self.outcome and self.outcome.result.study.data_name
        return sum(tried[0] == name for tried in self.tried)

    def judge(self) -> None:
        if self.outcome and not self.jobs.activity:
            self._start_judging(self.outcome)

    def _start_judging(self, outcome: Outcome) -> None:
        jobs = self.jobs

        def job() -> Action:
            judged = add_verdict(
                outcome.result,
                progress=jobs.report,
                cancel=jobs.cancelled,
                client=self.client,
                checkpoint=self.checkpoint_for(outcome.request),
            )
            return lambda: setattr(
                self,
                "outcome",
                outcome._replace(result=judged) if self.outcome is outcome else self.outcome,
            )

        jobs.start(
            Activity(
                "Testing on shuffled labels and held-out samples",
                can_cancel=True,
                is_background=True,
                running=Running("verdict", outcome.request, {}),
            ),
            job,
        )

    def attach_data(self) -> None:
        """Give a result that was opened from a file its data, if they are the ones in use."""
        outcome, loaded = self.outcome, self.loaded
        if (
            outcome
            and loaded
            and not outcome.result.study.has_data
            and outcome.result.study.data_hash == loaded.data.hash
        ):
            request = outcome.request._replace(data_key=loaded.key)
            with self.hold_trait_notifications():
                self.request = request if outcome.request.data_key != loaded.key else self.request
                self.outcome = Outcome(request, outcome.result.with_data(loaded.data), loaded.code)

    def _offer_ways_on(self, refusal: TooSlowError) -> None:
        offers = []
        if top_x := refusal.top_x_that_fits:
            offers.append((f"Use Top_X {top_x:,}", partial(self.analyze, top_x=top_x)))
        if refusal.offers_beam:
            offers.append(("Beam search (not exhaustive)", partial(self.analyze, search="beam")))
        if refusal.fits_without_verdict:
            offers.append(("Screen with no verdict", partial(self.analyze, verdict=False)))
        offers.append(("Run anyway", partial(self.analyze, insist=True)))
        self.jobs.message = Message("error", refusal.reason, tuple(offers))

    def lower_cutoff(self) -> None:
        if self.outcome:
            self.analyze(cutoff=self.outcome.result.reachable_cutoff)

    def reduce(self) -> None:
        if self.jobs.is_busy:
            return

        def job() -> Action:  # It reads the outcome late, so that Undo keeps a verdict on its way.
            if not (outcome := self.outcome):
                return lambda: None
            return partial(
                self.show, outcome._replace(result=reduce(outcome.result)), keeps_refinement=True
            )

        self.jobs.start(Activity("Reducing panels"), job)

    def undo_reduce(self) -> None:
        if self.outcome and self.outcome.result.reduced_from:
            whole = self.outcome._replace(result=self.outcome.result.reduced_from)
            self.show(whole, keeps_refinement=True)

    def show(self, outcome: Outcome, keeps_refinement: bool = False) -> None:
        with self.hold_trait_notifications():
            self.outcome, self.picked = outcome, None
            if not keeps_refinement:
                self.refinement = Refinement(outcome.result.settings.cutoff, self.refinement.n_best)

    def refine(self, **changes: Any) -> None:
        if not self.outcome:
            return
        refinement = self.refinement._replace(**changes)
        cutoff = max(refinement.cutoff, self.outcome.result.settings.cutoff)
        with self.hold_trait_notifications():
            self.refinement = refinement._replace(cutoff=cutoff)
            if self.picked is not None and self.picked not in self.listed_rows():
                self.picked = None

    def pick(self, row: int) -> None:
        """Pick a panel, lifting whichever filter would hide it in the table."""
        if not self.outcome or not 0 <= row < len(self.outcome.result.scores):
            return
        if row not in self.listed_rows():
            score = float(self.outcome.result.scores[row])
            self.refine(keyword="", cutoff=min(score, self.refinement.cutoff))
        self.picked = row

    def listed_rows(self) -> NDArray[np.intp]:
        """Return the rows of the result that the table lists."""
        if not self.outcome:
            return np.arange(0)
        result, (cutoff, _, keyword) = self.outcome.result, self.refinement
        rows = result.rows_with(keyword)
        # Unrefined, it also lists the reduced panels that fell below the run's cutoff.
        return (
            rows[rows < result.n_at_or_above(cutoff)] if cutoff > result.settings.cutoff else rows
        )

    @property
    def staleness(self) -> str | None:
        """Why the result does not belong to the data and settings on screen, if it does not."""
        if (
            not self.outcome
            or self.outcome.request == self.request
            or not self.outcome.request.data_key
        ):
            return None
        same_data = self.outcome.request.data_key == self.request.data_key
        return f"The {'settings' if same_data else 'data'} have changed since this result."
