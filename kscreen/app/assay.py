"""The jobs of the Panel tab: added value, locking, and a cohort."""

from functools import partial
from pathlib import Path
from typing import Any

from kscreen.app.intake import offer
from kscreen.app.jobs import Action, Activity
from kscreen.app.loading import LABELS, MATRIX, File
from kscreen.app.records import Origin, Rivals, Trialled
from kscreen.app.session import LOCKING, PANEL_TAB, Session
from kscreen.data.dataset import Dataset
from kscreen.errors import ChoiceError, InputError
from kscreen.locking.cohort import join_cohort
from kscreen.locking.lock import lock
from kscreen.locking.panel import Panel
from kscreen.locking.saving import load_panel
from kscreen.locking.testing import validate
from kscreen.validation.added_value import added_value


class Assay:
    def __init__(self, session: Session) -> None:
        self._session, self._jobs = session, session.jobs
        self.prevalence: float | None = None

    def compare(self, clinical: list[str]) -> None:
        jobs, outcome = self._jobs, self._session.outcome
        if jobs.is_busy or not outcome:
            return

        def job() -> Action:
            table = added_value(
                outcome.result, clinical, progress=jobs.report, cancel=jobs.cancelled
            )
            return partial(setattr, self._session, "rivals", Rivals(outcome.request, table))

        jobs.start(Activity("Estimating the rivals", can_cancel=True), job)

    def lock(self, markers_only: bool = False, replace: dict[str, str] | None = None) -> None:
        session, row = self._session, self._session.picked or 0
        if self._jobs.is_busy or not (picked := session.outcome):
            return
        if markers_only and session.locked and session.locked_row == row:
            replace = dict(session.locked.replaced)

        def job() -> Action:
            latest = session.outcome or picked  # It may have gained its verdict meanwhile.
            result = (latest if latest.result.tally is picked.result.tally else picked).result
            panel = lock(result, row, replace=replace, markers_only=markers_only)
            return partial(self._use, panel, Origin.of(result, row))

        self._jobs.start(Activity("Locking the panel"), job)

    def lock_rules(self, rules: Any) -> None:
        if not self._jobs.is_busy:
            self._jobs.start(Activity("Locking the rules"), lambda: partial(self._use, lock(rules)))

    def open_panel(self, path: Path, name: str) -> None:
        def job() -> Action:
            try:
                return partial(self._use, load_panel(path, name=name))
            finally:
                path.unlink()

        self._jobs.start(Activity(f"Opening {name}"), job)

    def _use(self, panel: Panel, origin: Origin | None = None) -> None:
        with self._session.hold_trait_notifications():
            self._session.locked, self._session.trialled = panel, None
            self._session.locked_from = origin
        self._session.open_section(PANEL_TAB, LOCKING)

    def load_cohort(self, kind: str, path: Path, name: str, **options: str) -> None:
        def job() -> Action:
            try:
                file = File.read(kind, path, name, options)
            except ChoiceError as choice:
                return offer(
                    self._jobs, choice, partial(self.load_cohort, kind, path, name, **options)
                )
            except InputError:
                path.unlink()
                raise
            path.unlink()
            return partial(self._take, kind, file)

        self._jobs.start(Activity(f"Reading {name}"), job)

    def _take(self, kind: str, file: File) -> None:
        """A new matrix is a new cohort, unless labels were loaded for it first."""
        files = self._session.cohort
        self._session.cohort = ({} if kind == MATRIX and MATRIX in files else files) | {kind: file}
        self._session.trialled = None
        if MATRIX in self._session.cohort:
            self.test(on_holdout=False)

    def test(self, on_holdout: bool, **choices: Any) -> None:
        """Validate on the cohort or, if it has no labels, only call its samples."""
        panel, files, prevalence = self._session.locked, self._session.cohort, self.prevalence
        if not panel:
            return

        def job() -> Action:
            try:
                cohort, classes = None, {key: choices.get(key) for key in ("positive", "negative")}
                if not on_holdout:
                    labels = files[LABELS].table if LABELS in files else None
                    cohort = join_cohort(
                        files[MATRIX].table,
                        labels,
                        panel.members,
                        choices.get("class_column"),
                        True,
                    )
                if cohort and len(cohort.classes) < 2:
                    found = Trialled(on_holdout, choices, panel.calls(cohort), None)
                else:
                    validation = validate(
                        panel,
                        cohort,
                        prevalence=prevalence,
                        training=self._training(panel),
                        **classes,
                    )
                    found = Trialled(on_holdout, choices, validation.calls, validation)
            except ChoiceError as choice:
                return offer(self._jobs, choice, partial(self.test, on_holdout, **choices))
            tested = cohort or panel.holdout
            return partial(self._show, found, tested.hash if tested else "", repr(panel))

        self._jobs.start(Activity("Calling the cohort"), job)

    def _training(self, panel: Panel) -> Dataset | None:
        """Return the samples that trained a panel from a file, if they are in use here."""
        loaded, outcome = self._session.loaded, self._session.outcome
        if panel.witnesses is not None or not loaded or loaded.data.hash != panel.data_hash:
            return None
        known = [loaded.data.contrast(panel.positive, panel.negative).samples]
        if outcome and outcome.result.study.data_hash == panel.data_hash:  # It may have a holdout.
            known.append(outcome.result.study.samples.index)
        names = next((each for each in known if len(each) == sum(panel.class_sizes)), None)
        return None if names is None else loaded.data.subset(names)

    def _show(self, found: Trialled, cohort: str, panel: str) -> None:
        session = self._session
        if found.validation:
            session.looks |= {(cohort, panel)}
        session.trialled = found._replace(n_looks=sum(each == cohort for each, _ in session.looks))

    def set_prevalence(self, prevalence: float | None) -> None:
        self.prevalence = prevalence
        if trialled := self._session.trialled:
            self.test(trialled.on_holdout, **trialled.choices)
