"""Takes in uploaded files: reads each, and asks what is left open."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from kscreen.app.code import call_code
from kscreen.app.jobs import Action, Activity, offer
from kscreen.app.loading import LABELS, MATRIX, File, Loaded
from kscreen.app.pairing import MOST_CLINICAL_COLUMNS, Pairing
from kscreen.app.records import Request, Screened
from kscreen.app.session import SCREEN_TAB, Session
from kscreen.errors import ChoiceError, InputError
from kscreen.io.lists import read_groups, read_names
from kscreen.io.platform import read_annotation


class Intake:
    def __init__(self, session: Session) -> None:
        self._session, self._jobs = session, session.jobs
        self.pairing = Pairing(session)

    def load_example(self, name: str) -> None:
        self._jobs.overtake()
        self._jobs.start(
            Activity(f"Loading {name}"), lambda: partial(self._session.use, Loaded.of_example(name))
        )

    def load_upload(self, kind: str, path: Path, name: str, **options: str) -> None:
        """Read a file. It stays on disk only while it may have to be read in another way."""

        def job() -> Action:
            is_needed, as_labels = False, None
            try:
                file = File.read(kind, path, name, options)
                is_needed = bool(file.table.sheets)
                if kind == MATRIX and len(file.table.columns) <= MOST_CLINICAL_COLUMNS:
                    with suppress(InputError):  # It may have been given to the wrong button.
                        as_labels = File.read(LABELS, path, name, {})
            except ChoiceError as choice:
                is_needed = True
                return offer(
                    self._jobs, choice, partial(self.load_upload, kind, path, name, **options)
                )
            finally:
                if not is_needed and "sheet" not in options:
                    path.unlink(missing_ok=True)
            return self.pairing.taking(kind, file, as_labels)

        self._jobs.overtake()
        self._jobs.start(Activity(f"Reading {name}"), job)

    def open_result(self, path: Path, name: str) -> None:
        def job() -> Action:
            from kscreen.screening.result import load_result  # The first page shows without it.

            try:
                result = load_result(path, name=name)
            finally:
                path.unlink()
            settings = replace(result.settings, device=self._session.request.settings.device)
            request = Request("", result.outcome.positive, result.outcome.negative, settings)
            return partial(
                self._show_opened,
                Screened(request, result, f"result = {call_code('load_result', repr(name))}"),
            )

        self._jobs.overtake()
        self._jobs.start(Activity(f"Opening {name}"), job)

    def _show_opened(self, screened: Screened) -> None:
        session = self._session
        session.show(screened)
        session.attach_data()
        session.tab = SCREEN_TAB
        if session.screened and not session.screened.result.origin.has_data:
            name = screened.result.origin.name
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
        if file := self._session.shown_files.get(kind):
            self.load_upload(kind, file.path, file.name, **file.options | {"sheet": sheet})
