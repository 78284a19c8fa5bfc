"""The jobs of the Panel tab: locking, and a cohort."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from kscreen.app.jobs import Action, Activity, offer
from kscreen.app.loading import LABELS, MATRIX, Choices, File, Files
from kscreen.app.records import CohortCalls, LockedFrom
from kscreen.app.session import LOCKING, PANEL_TAB, Session
from kscreen.data.dataset import Dataset
from kscreen.data.samples import Samples
from kscreen.errors import ChoiceError, InputError, SampleMismatchError
from kscreen.locking.cohort import join_cohort
from kscreen.locking.lock import lock
from kscreen.locking.panel import Panel, load_panel
from kscreen.locking.validate import validate

_OF_THE_CLASSES = ("class_column", "positive", "negative")


def _cohort(panel: Panel, choices: Choices, files: Files, has_classes: bool) -> Dataset:
    labels = files[LABELS].table if LABELS in files else None
    keywords = {key: value for key, value in choices.items() if key not in _OF_THE_CLASSES[1:]}
    return join_cohort(files[MATRIX].table, labels, panel.members, has_classes, **keywords)


class Assay:
    def __init__(self, session: Session) -> None:
        self._session, self._jobs = session, session.jobs
        self.prevalence: float | None = None

    def lock(self, markers_only: bool = False, replace: dict[str, str] | None = None) -> None:
        session, row = self._session, self._session.picked or 0
        if self._jobs.is_busy or not (picked := session.screened):
            return
        if markers_only and session.locked and session.locked_row == row:
            replace = dict(session.locked.replaced)

        def job() -> Action:
            latest = session.screened or picked  # It may have gained its verdict meanwhile.
            result = (latest if latest.result.tally is picked.result.tally else picked).result
            panel = lock(result, row, replace=replace, markers_only=markers_only)
            return partial(self._use, panel, LockedFrom.of(result, row))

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

    def _use(self, panel: Panel, origin: LockedFrom | None = None) -> None:
        with self._session.hold_trait_notifications():
            self._session.locked, self._session.cohort_calls = panel, None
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
        """A new matrix is a new cohort, and so are labels that do not fit the matrix."""
        session, former = self._session, self._session.cohort
        starts_anew = kind == MATRIX and MATRIX in former
        session.cohort, session.cohort_calls = ({} if starts_anew else former) | {kind: file}, None
        if MATRIX in session.cohort:
            self._test(False, {}, former.get(LABELS) if starts_anew else None, kind)

    def remove(self, kind: str) -> None:
        session = self._session
        session.cohort = {other: file for other, file in session.cohort.items() if other != kind}
        if not (session.cohort_calls and session.cohort_calls.on_holdout):
            session.cohort_calls = None
        if MATRIX in session.cohort:
            self.test(on_holdout=False)

    def test(self, on_holdout: bool, **choices: Any) -> None:
        """Validate on the cohort or, if it has no labels, only call its samples."""
        self._test(on_holdout, choices)

    def _test(
        self, on_holdout: bool, choices: Choices, spare: File | None = None, newest: str = ""
    ) -> None:
        """`spare` are the labels from before the matrix, and `newest` the kind just loaded."""
        panel, files = self._session.locked, self._session.cohort
        if not panel:
            return
        retry = partial(self.test, on_holdout, **choices)

        def job() -> Action:
            if on_holdout:
                return self._validating(panel, None, choices)
            cohort = partial(_cohort, panel, choices)
            try:
                labelled = cohort(files, True)
                if len(labelled.classes) > 1:
                    return self._validating(panel, labelled, choices)
                news = self._offering(spare, cohort, files)
            except ChoiceError as choice:
                news = offer(self._jobs, choice, retry)
                if choice.keyword not in _OF_THE_CLASSES:
                    return news
            except SampleMismatchError as error:
                return partial(self._keep_only, newest, error)
            # The labels would leave out the samples that they lack, but may hold a member.
            needed = files if panel.columns else {MATRIX: files[MATRIX]}
            called = CohortCalls(False, choices, panel.calls(cohort(needed, False)), None)

            def show_calls() -> None:
                self._session.cohort_calls = called
                news()

            return show_calls

        self._jobs.start(Activity("Calling the cohort"), job)

    def _validating(self, panel: Panel, cohort: Dataset | None, choices: Choices) -> Action:
        classes = {key: choices.get(key) for key in ("positive", "negative")}
        validation = validate(
            panel, cohort, prevalence=self.prevalence, training=self._training(panel), **classes
        )
        found = CohortCalls(cohort is None, choices, validation.calls, validation)
        tested = cohort or panel.holdout
        return partial(self._show, found, tested.hash if tested else "", repr(panel))

    def _offering(
        self, labels: File | None, cohort: Callable[..., Dataset], files: Files
    ) -> Action:
        """Labels from before the matrix may be its own, or just have the same sample names."""
        if labels:
            with suppress(InputError):
                cohort(files | {LABELS: labels}, False)
                use = f"Validate with {labels.name}", partial(self._take, LABELS, labels)
                text = f"{labels.name}, loaded before, names these samples too."
                return partial(self._jobs.inform, text, (use,))
        return lambda: None

    def _keep_only(self, kind: str, misfit: SampleMismatchError) -> None:
        files = self._session.cohort
        text = f"{files[LABELS].name} does not fit {files[MATRIX].name}. {misfit}"
        self.remove(MATRIX if kind == LABELS else LABELS)
        if kind == LABELS:
            text = f"Now load the cohort matrix for these labels. {text}"
        self._jobs.inform(text)

    def _training(self, panel: Panel) -> Dataset | None:
        """Return the samples that trained a panel from a file, if they are in use here."""
        loaded, screened = self._session.loaded, self._session.screened
        if panel.witnesses is not None or not loaded or loaded.data.hash != panel.data_hash:
            return None
        known = [Samples.of_two_classes(loaded.data, panel.positive, panel.negative).names]
        if screened and screened.result.origin.hash == panel.data_hash:  # It may have a holdout.
            known.append(screened.result.origin.samples)
        names = next((each for each in known if len(each) == sum(panel.class_sizes)), None)
        return None if names is None else loaded.data.subset(names)

    def _show(self, found: CohortCalls, cohort: str, panel: str) -> None:
        session = self._session
        if found.validation:
            session.looks |= {(cohort, panel)}
        session.cohort_calls = found._replace(
            n_looks=sum(each == cohort for each, _ in session.looks)
        )

    def set_prevalence(self, prevalence: float | None) -> None:
        self.prevalence = prevalence
        if cohort_calls := self._session.cohort_calls:
            self.test(cohort_calls.on_holdout, **cohort_calls.choices)
