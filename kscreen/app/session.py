"""What one user has loaded, chosen and found. It knows no widget; views observe it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import traitlets
from numpy.typing import NDArray

from kscreen import io
from kscreen.app.jobs import Activity, Jobs, Message
from kscreen.dataset import Dataset
from kscreen.errors import SampleMismatchError
from kscreen.examples import example_named
from kscreen.io.table import Table
from kscreen.screening.reduce import reduce
from kscreen.screening.result import Result
from kscreen.screening.screen import screen
from kscreen.settings import Settings

MATRIX, LABELS = "data matrix", "class labels"
_READERS = {MATRIX: io.read_matrix, LABELS: io.read_labels}


@dataclass(frozen=True, eq=False)
class Loaded:
    """The data in use, and the files behind it, either of which may be replaced alone."""

    data: Dataset
    tables: dict[str, Table] = field(default_factory=dict)
    example: str | None = None
    key: str = field(default_factory=lambda: uuid4().hex)

    @property
    def code(self) -> str:
        if self.example:
            return f"data = ks.example({self.example!r})"
        if not self.tables:
            return "# data is the Dataset that the dashboard was given"
        return f"data = ks.load({', '.join(repr(source.name) for source in self.data.sources)})"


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


def _holding(default: object = None) -> Any:
    return traitlets.Any(default)


class Session(traitlets.HasTraits):
    loaded: Loaded | None = _holding()
    waiting: dict[str, Table] = _holding({})  # files that have no matching partner yet
    request: Request = _holding(Request())
    outcome: Outcome | None = _holding()
    refinement: Refinement = _holding(Refinement())
    picked: int | None = _holding()
    tab: int = _holding(0)

    def __init__(self) -> None:
        super().__init__()
        self.jobs = Jobs()

    def watch(self, names: str, show: Callable[[], None]) -> None:
        """Call `show` now, and whenever one of the named traits changes."""
        self.observe(lambda change: show(), names.split())
        show()

    def use(self, loaded: Loaded) -> None:
        classes = list(loaded.data.classes)
        positive, negative = self.request.positive, self.request.negative
        if loaded.example or positive not in classes or negative not in classes:
            # Cases are usually the rarer class.
            rarer = classes[:2][-1]
            positive = example_named(loaded.example).positive if loaded.example else rarer
            negative = next((name for name in classes if name != positive), positive)
        with self.hold_trait_notifications():
            self.loaded, self.waiting = loaded, {}
            self.request = Request(loaded.key, positive, negative, self.request.settings)
        self.jobs.message = None

    def load_example(self, name: str) -> None:
        files = example_named(name)

        def job() -> None:
            tables = {MATRIX: io.read_matrix(files.matrix), LABELS: io.read_labels(files.labels)}
            data = io.join(tables[MATRIX], tables[LABELS], name)
            with self.jobs.changing():
                self.use(Loaded(data, tables, example=name, key=name))

        self.jobs.start(Activity(f"Loading {name}"), job)

    def load_upload(self, kind: str, path: Path, name: str) -> None:
        """Read an uploaded file, and delete it."""

        def job() -> None:
            try:
                table = _READERS[kind](path, name)
            finally:
                path.unlink()
            self._pair(kind, table)

        self.jobs.start(Activity(f"Reading {name}"), job)

    def _pair(self, kind: str, table: Table) -> None:
        """Join a new file to the one that waits for it, or else to the one in use."""
        other = LABELS if kind == MATRIX else MATRIX
        in_use = self.loaded.tables if self.loaded else {}
        mismatches = []
        for partner in [tables[other] for tables in (self.waiting, in_use) if other in tables]:
            tables = {kind: table, other: partner}
            try:
                data = io.join(tables[MATRIX], tables[LABELS])
            except SampleMismatchError as error:
                mismatches.append(
                    f"{table.source.name} does not fit {partner.source.name}. {error}"
                )
                continue
            with self.jobs.changing():
                self.use(Loaded(data, tables))
            return
        next_step = f"Load the {other} for {table.source.name}."
        if self.loaded:
            next_step += f" Until then, the data in use stay {self.loaded.data.name}."
        with self.jobs.changing():
            self.waiting = {**self.waiting, kind: table}
            text = " ".join([*mismatches[:1], next_step])
            self.jobs.message = Message("error" if mismatches else "info", text)

    def choose_class(self, role: str, name: str) -> None:
        """Set the positive or negative class. Taking the other's class swaps the two."""
        request = self.request
        classes = {"positive": request.positive, "negative": request.negative}
        swapped = {key: classes[role] if old == name else old for key, old in classes.items()}
        swapped[role] = name
        self.request = request._replace(positive=swapped["positive"], negative=swapped["negative"])

    def change_settings(self, **changes: Any) -> None:
        self.request = self.request._replace(settings=replace(self.request.settings, **changes))

    def analyze(self) -> None:
        if self.jobs.activity or not self.loaded:
            return
        loaded, request = self.loaded, self.request

        def job() -> None:
            result = screen(
                loaded.data,
                request.positive,
                negative=request.negative,
                progress=self.jobs.report,
                cancel=self.jobs.cancelled,
                **asdict(request.settings),
            )
            with self.jobs.changing():
                if not result.partial:
                    self._show(Outcome(request, result, loaded.code))
                else:
                    self.jobs.message = Message("info", "The analysis was cancelled.")

        self.jobs.message = None
        self.jobs.start(Activity("Screening panels", can_cancel=True), job)

    def lower_cutoff(self) -> None:
        if self.outcome:
            self.change_settings(cutoff=self.outcome.result.reachable_cutoff)
            self.analyze()

    def reduce(self) -> None:
        if self.jobs.activity or not self.outcome:
            return
        outcome = self.outcome

        def job() -> None:
            reduced = reduce(outcome.result)
            with self.jobs.changing():
                self._show(outcome._replace(result=reduced), self.refinement)

        self.jobs.start(Activity("Reducing panels"), job)

    def undo_reduce(self) -> None:
        if self.outcome and self.outcome.result.reduced_from:
            whole = self.outcome._replace(result=self.outcome.result.reduced_from)
            self._show(whole, self.refinement)

    def _show(self, outcome: Outcome, kept: Refinement | None = None) -> None:
        fresh = Refinement(outcome.result.settings.cutoff, self.refinement.n_best)
        with self.hold_trait_notifications():
            self.outcome, self.picked = outcome, None
            self.refinement = kept or fresh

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
        return rows[result.scores[rows] >= cutoff] if cutoff > result.settings.cutoff else rows

    @property
    def staleness(self) -> str | None:
        """Why the result does not belong to the data and settings on screen, if it does not."""
        if not self.outcome or self.outcome.request == self.request:
            return None
        same_data = self.outcome.request.data_key == self.request.data_key
        return f"The {'settings' if same_data else 'data'} have changed since this result."
