"""Takes in uploaded files: reads each, pairs it with its partner, and asks what is left open."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from kscreen.app.jobs import Action, Activity, Jobs, Message
from kscreen.app.loading import LABELS, MATRIX, File, Loaded, partner_of, replace_file
from kscreen.app.records import Outcome, Request
from kscreen.app.session import SCREEN_TAB, Session
from kscreen.common.words import counted, shortened
from kscreen.errors import ChoiceError, InputError, SampleMismatchError
from kscreen.io.lists import read_groups, read_names
from kscreen.io.platform import read_annotation

_OPTION_LABELS = {
    ".": "Point (1,234.5)",
    ",": "Comma (1.234,5)",
    "rows": "In rows",
    "columns": "In columns",
}

Files = dict[str, File]


class Intake:
    def __init__(self, session: Session) -> None:
        self._session, self._jobs = session, session.jobs

    def load_example(self, name: str) -> None:
        self._jobs.overtake()
        self._jobs.start(
            Activity(f"Loading {name}"), lambda: partial(self._session.use, Loaded.of_example(name))
        )

    def load_upload(self, kind: str, path: Path, name: str, **options: str) -> None:
        """Read a file. It stays on disk only while it may have to be read in another way."""

        def job() -> Action:
            is_needed = False
            try:
                file = File.read(kind, path, name, options)
                is_needed = bool(file.table.sheets)
            except ChoiceError as choice:
                is_needed = True
                return offer(
                    self._jobs, choice, partial(self.load_upload, kind, path, name, **options)
                )
            finally:
                if not is_needed and "sheet" not in options:
                    path.unlink(missing_ok=True)
            return self._pair(kind, file)

        self._jobs.overtake()
        self._jobs.start(Activity(f"Reading {name}"), job)

    def open_result(self, path: Path, name: str) -> None:
        def job() -> Action:
            from kscreen.screening.saving import load_result  # The first page shows without it.

            try:
                result = load_result(path, name=name)
            finally:
                path.unlink()
            settings = replace(result.settings, device=self._session.request.settings.device)
            request = Request("", result.study.positive, result.study.negative, settings)
            return partial(
                self._show_opened, Outcome(request, result, f"result = ks.load_result({name!r})")
            )

        self._jobs.overtake()
        self._jobs.start(Activity(f"Opening {name}"), job)

    def _show_opened(self, outcome: Outcome) -> None:
        session = self._session
        session.show(outcome)
        session.attach_data()
        session.tab = SCREEN_TAB
        if session.outcome and not session.outcome.result.study.has_data:
            name = outcome.result.study.data_name
            self._jobs.inform(
                f"Opened without its data. To lock a panel or analyze again, load {name} on the "
                "Data tab."
            )

    def load_list(self, option: str, path: Path, name: str) -> None:
        """Read the file of the setting `one_per`, or of one that lists features."""
        loaded = self._session.loaded
        known = loaded.data.column_names if loaded else set()

        def job() -> Action:
            try:
                is_groups = option == "one_per"
                found = read_groups(path, name) if is_groups else read_names(path, known, name)
            finally:
                path.unlink()
            return partial(self._session.change_settings, **{option: found})

        self._jobs.start(Activity(f"Reading {name}"), job)

    def load_annotation(self, path: Path, name: str) -> None:
        def job() -> Action:
            try:
                table, loaded = read_annotation(path, name), self._session.loaded
            finally:
                path.unlink()
            return (
                partial(self._session.annotate, loaded.annotated(table)) if loaded else lambda: None
            )

        self._jobs.start(Activity(f"Reading {name}"), job)

    def choose_sheet(self, kind: str, sheet: str) -> None:
        if shown := self._session.shown:
            file = shown.files[kind]
            self.load_upload(
                kind, file.path, file.table.source.name, **file.options | {"sheet": sheet}
            )

    def rejoin(self, **choices: str) -> None:
        """Join the files on show again, with another orientation or class column."""
        session = self._session
        shown = session.shown
        files = session.waiting if MATRIX in session.waiting else shown.files if shown else {}
        if shown and shown.files == files and "samples_in" not in choices:
            choices = shown.choices | choices

        def job() -> Action:
            try:
                return self._joined(files, choices)
            except InputError as error:
                raise InputError(
                    f"That choice does not work, so nothing has changed. {error}"
                ) from None

        self._jobs.start(Activity("Reading the table"), job)

    def _joined(self, files: Files, choices: dict[str, str]) -> Action:
        try:
            loaded = Loaded.of_files(files, choices)
        except ChoiceError as choice:
            question = offer(self._jobs, choice, partial(self.rejoin, **choices))
            return partial(self._hold, files, None, question)
        name = files[MATRIX].table.source.name
        if loaded.data.classes:
            n_features, n_columns = loaded.data.matrix.shape[1], loaded.data.samples.shape[1]
            doubt = (
                f"{name} has only {counted(n_features, 'column')} of measurements. If it is the "
                "class labels, load it with Load class labels."
            )
            is_doubtful = LABELS not in files and n_features <= n_columns
            return partial(self._session.use, loaded, doubt * is_doubtful)
        ways = [f"load the class labels for {name}"] * (LABELS not in files)
        ways += ["choose the class column below"] * bool(loaded.class_columns)
        text = f"Now {', or '.join(ways)}." if ways else "No column of the labels holds classes."
        return partial(self._hold, files, loaded, partial(self._tell, text))

    def _pair(self, kind: str, file: File) -> Action:
        """Join a new file to the one that waits for it, or else to the one in use."""
        session, other, name = self._session, partner_of(kind), file.table.source.name
        problem = misfit = ""
        if other in session.waiting:
            try:
                return self._joined(session.waiting | {kind: file}, {})
            except SampleMismatchError as error:
                problem = f"{name} does not fit {session.waiting[other].table.source.name}. {error}"
        if session.loaded and other in session.loaded.files:
            partner = session.loaded.files[other].table.source.name
            try:
                replaced = replace_file(session.loaded, kind, file)
                if not replaced.data.classes:
                    return self._joined(replaced.files, {})
                news = f"{name} is now paired with the {other} loaded before, {partner}."
                return partial(session.use, replaced, news)
            except SampleMismatchError as error:
                misfit = f"It does not fit {partner}. {error}"
        if kind == MATRIX:
            change = self._joined({MATRIX: file}, {})
        else:
            tell = partial(self._tell, f"Now load the {MATRIX} for {name}.")
            change = partial(self._hold, {LABELS: file}, None, tell)
        return partial(self._make_alone, change, dict(session.waiting), problem, misfit)

    def _make_alone(self, change: Action, waiting: Files, problem: str, misfit: str) -> None:
        """Take in a file that found no partner, and keep any other that waits for one."""
        session, draft = self._session, self._session.draft
        change()
        if not session.waiting:
            return
        if MATRIX not in session.waiting:
            session.draft = draft
        session.waiting = waiting | session.waiting
        if problem:
            self._jobs.message = Message("error", problem)
        elif misfit and self._jobs.message and self._jobs.message.kind == "info":
            self._jobs.inform(f"{self._jobs.message.text} {misfit}")

    def _hold(self, files: Files, draft: Loaded | None, say: Action) -> None:
        with self._session.hold_trait_notifications():
            self._session.waiting, self._session.draft = files, draft
        say()

    def _tell(self, text: str) -> None:
        loaded = self._session.loaded
        self._jobs.inform(
            f"{text} Until then, {loaded.data.name} stays in use." if loaded else text
        )


def offer(jobs: Jobs, choice: ChoiceError, retry: Callable[..., Any]) -> Action:
    keyword = choice.keyword.removeprefix("labels_")
    offers = tuple(
        (_OPTION_LABELS.get(option, shortened(option, 30)), partial(retry, **{keyword: option}))
        for option in choice.options
    )
    return partial(setattr, jobs, "message", Message("question", f"{choice.question}:", offers))
