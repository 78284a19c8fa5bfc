"""What one user has loaded, chosen and found. It knows no widget; views observe it."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import traitlets
from numpy.typing import NDArray

from kscreen.app.jobs import Action, Activity, Jobs, Message, holding
from kscreen.app.loading import MATRIX, File, Loaded
from kscreen.errors import TooSlowError
from kscreen.ranking.comparison import RankerComparison
from kscreen.screening.reduce import reduce
from kscreen.screening.result import Result
from kscreen.screening.screen import screen
from kscreen.settings import PREPROCESSING, Settings


class Request(NamedTuple):
    """Everything that decides a result."""

    data_key: str = ""
    positive: str = ""
    negative: str = ""
    settings: Settings = Settings()


class Outcome(NamedTuple):
    request: Request
    result: Result
    loading_code: str


class Refinement(NamedTuple):
    """What is shown of a result."""

    cutoff: float = 0.0
    n_best: int = 10
    keyword: str = ""


class Compared(NamedTuple):
    data_key: str
    arguments: dict[str, Any]
    comparison: RankerComparison
    loading_code: str


class Planned(NamedTuple):
    method: str
    table: pd.DataFrame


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
    tab: int = holding(0)

    def __init__(self) -> None:
        super().__init__()
        self.jobs = Jobs()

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
            settings = replace(
                settings, **{name: getattr(Settings, name) for name in PREPROCESSING}
            )
        with self.hold_trait_notifications():
            self.loaded, self.waiting, self.draft = loaded, {}, None
            self.request = Request(loaded.key, *classes, settings)
        self.jobs.inform(news)

    @property
    def shown(self) -> Loaded | None:
        """What the Data tab shows."""
        return self.draft or self.loaded

    def choose_class(self, role: str, name: str) -> None:
        """Set the positive or negative class. Taking the other's class swaps the two."""
        request = self.request
        classes = {"positive": request.positive, "negative": request.negative}
        swapped = {key: classes[role] if old == name else old for key, old in classes.items()}
        swapped[role] = name
        self.request = request._replace(positive=swapped["positive"], negative=swapped["negative"])

    def change_settings(self, **changes: Any) -> None:
        self.request = self.request._replace(settings=replace(self.request.settings, **changes))

    def analyze(self, insist: bool = False, **changes: Any) -> None:
        if self.jobs.activity or not self.loaded:
            return
        self.change_settings(**changes)
        loaded, request = self.loaded, self.request

        def job() -> Action:
            try:
                result = screen(
                    loaded.data,
                    request.positive,
                    negative=request.negative,
                    progress=self.jobs.report,
                    cancel=self.jobs.cancelled,
                    **request.settings.changed() | ({"time_limit": None} if insist else {}),
                )
            except TooSlowError as refusal:
                return partial(self._offer_ways_on, refusal)
            if not result.n_screened:
                return partial(self.jobs.inform, result.headline)
            return partial(self._show, Outcome(request, result, loaded.code))

        self.jobs.start(Activity("Screening panels", can_cancel=True), job)

    def _offer_ways_on(self, refusal: TooSlowError) -> None:
        offers = []
        if top_x := refusal.top_x_that_fits:
            offers.append((f"Use Top_X {top_x:,}", partial(self.analyze, top_x=top_x)))
        if refusal.offers_beam:
            offers.append(("Beam search (not exhaustive)", partial(self.analyze, search="beam")))
        offers.append(("Run anyway", partial(self.analyze, insist=True)))
        self.jobs.message = Message("error", refusal.reason, tuple(offers))

    def lower_cutoff(self) -> None:
        if self.outcome:
            self.analyze(cutoff=self.outcome.result.reachable_cutoff)

    def reduce(self) -> None:
        if self.jobs.activity or not self.outcome:
            return
        outcome = self.outcome

        def job() -> Action:
            reduced = outcome._replace(result=reduce(outcome.result))
            return partial(self._show, reduced, keeps_refinement=True)

        self.jobs.start(Activity("Reducing panels"), job)

    def undo_reduce(self) -> None:
        if self.outcome and self.outcome.result.reduced_from:
            whole = self.outcome._replace(result=self.outcome.result.reduced_from)
            self._show(whole, keeps_refinement=True)

    def _show(self, outcome: Outcome, keeps_refinement: bool = False) -> None:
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
        if not self.outcome or self.outcome.request == self.request:
            return None
        same_data = self.outcome.request.data_key == self.request.data_key
        return f"The {'settings' if same_data else 'data'} have changed since this result."
