"""What one user has loaded, chosen and found. It knows no widget; views observe it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import traitlets
from numpy.typing import NDArray

from kscreen.app.jobs import Action, Jobs, Message, holding
from kscreen.app.loading import MATRIX, Files, Loaded
from kscreen.app.records import (
    Answer,
    CohortCalls,
    LockedFrom,
    Refinement,
    Request,
    Running,
    Screened,
)
from kscreen.data.labels import CIRCULAR
from kscreen.errors import InputError
from kscreen.settings import LISTS, PREPROCESSING, Settings

if TYPE_CHECKING:  # The first page shows before these are loaded.
    from kscreen.locking.panel import Panel
    from kscreen.screening.result import Result


DATA_TAB, SCREEN_TAB, PANEL_TAB, COMPARE_TAB, EXPLORE_TAB = range(5)
CHOOSING, LOCKING = "1. Choose a panel", "2. Lock and validate"
_OF_ONE_STUDY = (*PREPROCESSING, "groups", "batch", "holdout", "prior_list")
_OF_SAMPLES = ("clinical", "mirna")


class Session(traitlets.HasTraits):
    loaded: Loaded | None = holding()
    waiting: Files = holding({})  # files that are not ready for use yet
    draft: Loaded | None = holding()  # what is known of those, while they have no classes
    draft_choices: dict[str, Any] = holding({})  # to make it anew after a reload
    request: Request = holding(Request())
    screened: Screened | None = holding()
    refinement: Refinement = holding(Refinement())
    picked: int | None = holding()
    rankers: Answer | None = holding()
    power: Answer | None = holding()
    tried: frozenset[tuple[str, ...]] = holding(frozenset())
    looks: frozenset[tuple[str, str]] = holding(frozenset())  # cohorts, and panels tested on them
    rivals: Answer | None = holding()
    locked: "Panel | None" = holding()
    locked_from: LockedFrom | None = holding()  # if it was locked here
    cohort: Files = holding({})
    cohort_calls: CohortCalls | None = holding()
    extra_files: dict[str, Any] = holding({})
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

    def how_to_run(self, question: object) -> dict[str, Any]:
        """Return the keywords of a long call that can be spread and resumed."""
        where = {"client": self.client, "checkpoint": self._checkpoint_for(question)}
        return {"progress": self.jobs.report, "cancel": self.jobs.cancelled} | where

    def _checkpoint_for(self, question: object) -> Path | None:
        """Only the latest run is kept."""
        if not self.checkpoints:
            return None
        name = sha256(repr(question).encode()).hexdigest()[:16]
        for file in self.checkpoints.glob("*.checkpoint*"):
            if not file.name.startswith(name):
                with suppress(OSError):  # Windows keeps a file that is still open.
                    file.unlink()
        return self.checkpoints / f"{name}.checkpoint"

    def watch(self, names: str, show: Action) -> None:
        """Call `show` now, and whenever one of the named traits changes."""
        self.observe(lambda change: show(), names.split())
        show()

    def use(self, loaded: Loaded) -> None:
        classes = self.request.positive, self.request.negative
        if loaded.example or not set(classes) <= set(loaded.class_sizes(classes[0])):
            classes = loaded.likely_classes
        settings, old = self.request.settings, self.loaded
        if old and not (old.files and old.files[MATRIX].is_same_as(loaded.files.get(MATRIX))):
            settings = self._for_another_study(loaded)
        elif old and old.annotation is not None:
            with suppress(InputError):  # The matrix may have been turned round.
                loaded = loaded.annotated(old.annotation)
        with self.hold_trait_notifications():
            self.loaded, self.waiting, self.draft = loaded, {}, None
            self.request = Request(loaded.key, *classes, settings)
        self.attach_data()
        if self.jobs.message and self.jobs.message.kind != "error":  # It was about the old data.
            self.jobs.message = None

    def _for_another_study(self, loaded: Loaded | None) -> Settings:
        """Forget what was known of the samples, and return the settings that still hold."""
        settings, known = self.request.settings, loaded.data.column_names if loaded else set()
        lists = [name for name in LISTS if not known.issuperset(getattr(settings, name) or ())]
        self.extra_files = {
            kind: file for kind, file in self.extra_files.items() if kind not in _OF_SAMPLES
        }
        return replace(
            settings, **{name: getattr(Settings, name) for name in (*_OF_ONE_STUDY, *lists)}
        )

    def drop_data(self, waiting: Files) -> None:
        with self.hold_trait_notifications():
            self.request = Request(settings=self._for_another_study(None))
            self.loaded, self.waiting, self.draft = None, waiting, None

    def way_back(self) -> Action:
        """Return the action that puts the data and the settings back as they are now."""
        loaded, request, extra_files = self.loaded, self.request, self.extra_files

        def go_back() -> None:
            self.jobs.overtake()
            self.jobs.message = None
            with self.hold_trait_notifications():
                self.loaded, self.request, self.extra_files = loaded, request, extra_files
                self.waiting, self.draft = {}, None

        return go_back

    @property
    def shown_files(self) -> Files:
        """Those that wait and, unless that is a matrix, those in use."""
        in_use = self.loaded.files if self.loaded and MATRIX not in self.waiting else {}
        return in_use | self.waiting

    @property
    def shown(self) -> Loaded | None:
        """What the Data tab shows."""
        return self.draft or self.loaded

    def open_tab(self, tab: int) -> None:
        """An error that offers no way on is of what the user now leaves."""
        if (message := self.jobs.message) and message.kind == "error" and not message.offers:
            self.jobs.message = None
        self.tab = tab

    def open_section(self, tab: int, title: str) -> None:
        with self.hold_trait_notifications():
            self.tab, self.sections = tab, self.sections | {tab: title}

    @property
    def current_panels(self) -> "Result | None":
        """The result, if it has panels and is of the data in use."""
        screened, loaded = self.screened, self.loaded
        is_current = screened and loaded and screened.request.data_key == loaded.key
        return screened.result if screened and is_current and len(screened.result.scores) else None

    @property
    def locked_row(self) -> int | None:
        """The row of the result on screen that the locked panel came from, if any."""
        screened, origin = self.screened, self.locked_from
        if not screened or not origin or origin.row >= len(screened.result.scores):
            return None
        return origin.row if origin == LockedFrom.of(screened.result, origin.row) else None

    def use_clusters(self, clusters: Loaded) -> None:
        go_back = self.use_for_now(clusters, holdout=None)
        self.jobs.message = Message("info", CIRCULAR, (("Back to the former classes", go_back),))
        self.tab = SCREEN_TAB

    def use_for_now(self, made: Loaded, **changes: Any) -> Callable[[], None]:
        """Take data that were made from those in use. Keep the settings; return the way back."""
        go_back, settings, extra_files = self.way_back(), self.request.settings, self.extra_files
        self.jobs.overtake()
        self.jobs.message = None
        self.use(made)
        self.extra_files = extra_files
        self.request = self.request._replace(settings=replace(settings, **changes))
        return go_back

    def annotate(self, loaded: Loaded) -> None:
        """Take the same data with other symbols."""
        screened = self.screened
        with self.hold_trait_notifications():
            self.loaded = loaded
            if screened and screened.request.data_key == loaded.key:
                self.screened = Screened(
                    screened.request, screened.result.with_data(loaded.data), loaded.code
                )

    def choose_class(self, role: str, name: str) -> None:
        """Set the positive or negative class. Taking the other's class swaps the two."""
        request = self.request
        classes = {"positive": request.positive, "negative": request.negative}
        swapped = {key: classes[role] if old == name else old for key, old in classes.items()}
        swapped[role] = name
        if self.loaded and swapped["positive"] not in (known := self.loaded.data.classes):
            swapped["positive"] = next(each for each in known if each != name)  # Not "others".
        self.request = request._replace(positive=swapped["positive"], negative=swapped["negative"])

    def change_settings(self, **changes: Any) -> None:
        if "metric" in changes:  # Only 'sens' shows a specificity.
            changes = {"specificity": None} | changes
        settings = replace(old := self.request.settings, **changes)
        if (settings.candidates, settings.include) != (old.candidates, old.include):
            settings = replace(settings, prior_list=changes.get("prior_list"))  # Ask again.
        self.request = self.request._replace(settings=settings)

    @property
    def n_tried(self) -> int:
        """How many different analyses the result's data have had."""
        data = self.screened and self.screened.result.origin.hash
        return sum(tried[0] == data for tried in self.tried)

    def attach_data(self) -> None:
        """Give a result that was opened from a file its data, if they are the ones in use."""
        screened, loaded = self.screened, self.loaded
        if (
            screened
            and loaded
            and not screened.result.origin.has_data
            and screened.result.origin.hash == loaded.data.hash
        ):
            request = screened.request._replace(data_key=loaded.key)
            with self.hold_trait_notifications():
                self.request = request if screened.request.data_key != loaded.key else self.request
                self.screened = Screened(
                    request, screened.result.with_data(loaded.data), loaded.code
                )

    def undo_reduce(self) -> None:
        if self.screened and self.screened.result.reduced_from:
            whole = self.screened._replace(result=self.screened.result.reduced_from)
            self.show(whole, keeps_refinement=True)

    def show(self, screened: Screened, keeps_refinement: bool = False) -> None:
        with self.hold_trait_notifications():
            self.screened, self.picked = screened, None
            if not keeps_refinement:
                self.refinement = Refinement(
                    screened.result.settings.cutoff, self.refinement.n_best
                )
                self.sections = self.sections | {PANEL_TAB: CHOOSING}

    def refine(self, **changes: Any) -> None:
        if not self.screened:
            return
        refinement = self.refinement._replace(**changes)
        cutoff = max(refinement.cutoff, self.screened.result.settings.cutoff)
        with self.hold_trait_notifications():
            self.refinement = refinement._replace(cutoff=cutoff)
            if self.picked is not None and self.picked not in self.listed_rows():
                self.picked = None

    def pick(self, row: int) -> None:
        """Pick a panel, lifting whichever filter would hide it in the table."""
        if not self.screened or not 0 <= row < len(self.screened.result.scores):
            return
        if row not in self.listed_rows():
            score = float(self.screened.result.scores[row])
            self.refine(keyword="", cutoff=min(score, self.refinement.cutoff))
        self.picked = row

    def listed_rows(self) -> NDArray[np.intp]:
        """Return the rows of the result that the table lists."""
        if not self.screened:
            return np.arange(0)
        result, (cutoff, _, keyword) = self.screened.result, self.refinement
        rows = result.rows_with(keyword)
        # Unrefined, it also lists the reduced panels that fell below the run's cutoff.
        return (
            rows[rows < result.n_at_or_above(cutoff)] if cutoff > result.settings.cutoff else rows
        )

    @property
    def staleness(self) -> str | None:
        """Why the result does not belong to the data and settings on screen, if it does not."""
        if (
            not self.screened
            or self.screened.request == self.request
            or not self.screened.request.data_key
        ):
            return None
        same_data = self.screened.request.data_key == self.request.data_key
        return f"The {'settings' if same_data else 'data'} have changed since this result."
