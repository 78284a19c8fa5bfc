"""Which matrix goes with which labels, as files are loaded, understood anew and removed.

Each method that returns an action does its work in a job, and leaves the change to that action.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from kscreen.app.jobs import Action, Activity, Message, offer
from kscreen.app.loading import LABELS, MATRIX, Choices, File, Files, Loaded
from kscreen.app.session import Session
from kscreen.data.labels import CLASS, MISSING_LABELS
from kscreen.data.names import n_alike
from kscreen.errors import ChoiceError, InputError, SampleMismatchError
from kscreen.settings import PREPROCESSING, Settings

MOST_CLINICAL_COLUMNS = 30
_SAME_STUDY, _FAIR_SHARE = 0.9, 0.5
_OF_THE_MATRIX = ("samples_in", "measure", "text_means", "roles")

Offers = tuple[tuple[str, Action], ...]


class Pairing:
    def __init__(self, session: Session) -> None:
        self._session, self._jobs = session, session.jobs

    def taking(self, kind: str, file: File, as_labels: File | None = None) -> Action:
        """`as_labels` is the same file, where a matrix could also be read as labels."""
        session = self._session
        in_use = session.loaded.files if session.loaded else {}
        if file.is_same_as(in_use.get(kind)) and session.waiting.keys() <= {kind}:
            return partial(self._hold, {}, None, f"{file.name} is in use already.")
        return self._taking_labels(file) if kind == LABELS else self._taking_matrix(file, as_labels)

    def rejoin(self, **choices: Any) -> None:
        """Join the files on show again, with other choices. None undoes one."""
        self._start(partial(self._rejoining, choices))

    def remove(self, kind: str) -> None:
        self._start(partial(self._removing, kind))

    def use_draft(self) -> None:
        if draft := self._session.draft:
            self._use(draft)

    def _start(self, work: Callable[[], Action]) -> None:
        self._jobs.overtake()
        self._jobs.start(Activity("Reading the table"), work)

    def _choices_on_show(self) -> Choices:
        shown = self._session.shown
        return shown.choices if shown and shown.files == self._files_on_show() else {}

    def _files_on_show(self) -> Files:
        """Labels that wait for another matrix are no part of the data on show."""
        session = self._session
        return (
            session.loaded.files
            if session.loaded and MATRIX not in session.waiting
            else session.waiting
        )

    def _rejoining(self, changes: Choices) -> Action:
        before = self._choices_on_show()
        if "samples_in" in changes:  # What was a row is now a column.
            before = {key: value for key, value in before.items() if key == "text_means"}
        choices = {key: value for key, value in (before | changes).items() if value}
        try:
            return self._joining(self._files_on_show(), choices)
        except InputError as error:
            raise InputError(
                f"That choice does not work, so nothing has changed. {error}"
            ) from None

    def _removing(self, kind: str) -> Action:
        session, files = self._session, self._session.shown_files
        rest = {other: file for other, file in files.items() if other != kind}
        if kind not in files:
            return lambda: None
        if kind == LABELS and MATRIX in rest and session.waiting.keys() != {LABELS}:
            return self._using(
                _with_other_labels(rest, session.draft if session.waiting else session.loaded),
                is_final=True,
            )
        if kind in session.waiting:
            in_use = session.loaded.files.values() if session.loaded else ()
            still = {
                key: file for key, file in rest.items() if not any(map(file.is_same_as, in_use))
            }
            return partial(self._hold, still, None)
        return partial(self._drop, rest, f"Removed {files[kind].name}.")

    def _drop(self, waiting: Files, news: str) -> None:
        undo = self._session.way_back()
        self._session.drop_data(waiting)
        self._jobs.inform(news, (("Undo", undo),))

    def _taking_labels(self, file: File) -> Action:
        session = self._session
        if matrix := session.waiting.get(MATRIX):
            files, draft = {MATRIX: matrix, LABELS: file}, session.draft
            try:
                return self._joining(files, _of_the_matrix(draft.choices if draft else {}))
            except SampleMismatchError as error:
                raise InputError(f"{file.name} does not fit {matrix.name}. {error}") from None
        misfit = ""
        if (loaded := session.loaded) and (matrix := loaded.files.get(MATRIX)):
            try:
                paired = _with_other_labels({MATRIX: matrix, LABELS: file}, loaded)
                expected = min(_n_labelled(paired), len(paired.data.listed))
                _require_most(len(paired.data.samples), expected)
                return self._using(paired, f"{file.name} is now paired with {matrix.name}.")
            except SampleMismatchError as error:
                misfit = f" It does not fit {matrix.name}. {error}"
        text = f"Now load the {MATRIX} for {file.name}.{self._meanwhile()}{misfit}"
        return partial(self._hold, {LABELS: file}, None, text)

    def _taking_matrix(self, file: File, as_labels: File | None) -> Action:
        session, alone = self._session, None
        with suppress(InputError):  # Labels may settle it. If not, it is raised again below.
            alone = Loaded.of_files({MATRIX: file}, {})
        if alone and as_labels and _looks_like_labels(alone, session.shown):
            return partial(self._ask_which_kind, file, as_labels)
        labels = session.waiting.get(LABELS)
        try:
            paired = self._with_waiting(file, labels) if labels else self._with_former(file)
        except SampleMismatchError as error:
            is_worth_saying = labels or not (alone and alone.data.classes)
            return self._on_its_own(file, alone, str(error) if is_worth_saying else "")
        except ChoiceError:
            if labels:
                return self._joining({MATRIX: file, LABELS: labels}, {})
            paired = None
        if not paired:
            return self._on_its_own(file, alone)
        name = paired.files[LABELS].name
        if alone and (doubt := self._doubt(paired, alone)):
            use = f"Use {name}", partial(self._start, partial(self._using, paired))
            return self._using(alone, doubt, (use,))
        news = f"{file.name} is now paired with the {LABELS} loaded before, {name}."
        return self._using(paired, "" if labels else news)

    def _on_its_own(self, file: File, alone: Loaded | None, news: str = "") -> Action:
        return self._using(alone, news) if alone else self._joining({MATRIX: file}, {})

    def _ask_which_kind(self, file: File, as_labels: File) -> None:
        question = f"{file.name} has few measurements, and may be the {LABELS}. Load it as:"
        offers = (
            ("Class labels", partial(self._start, partial(self.taking, LABELS, as_labels))),
            ("Data matrix", partial(self._start, partial(self.taking, MATRIX, file))),
        )
        self._jobs.message = Message("question", question, offers)

    def _with_waiting(self, matrix: File, labels: File) -> Loaded:
        try:
            return Loaded.of_files({MATRIX: matrix, LABELS: labels}, {})
        except SampleMismatchError as error:
            raise SampleMismatchError(
                f"Removed {labels.name}, which does not fit {matrix.name}. {error}"
            ) from None

    def _with_former(self, matrix: File) -> Loaded | None:
        """Join a new matrix to the labels in use, if it is of the same samples."""
        loaded = self._session.loaded
        if not loaded or not (labels := loaded.files.get(LABELS)):
            return None
        title, before = loaded.choices.get("class_column"), loaded.data.samples.index
        choices = {"class_column": title} if title in labels.table.frame else {}
        try:
            paired = Loaded.of_files({MATRIX: matrix, LABELS: labels}, choices)
            _require_most(n_alike(paired.data.samples.index, before), len(before))
        except SampleMismatchError as error:
            raise SampleMismatchError(f"It does not fit {labels.name}. {error}") from None
        return paired

    def _doubt(self, paired: Loaded, alone: Loaded) -> str:
        """Say why labels that fit a new matrix may be those of another study."""
        matrix, labels, loaded = paired.files[MATRIX], paired.files[LABELS], self._session.loaded
        is_waiting, columns = (
            LABELS in self._session.waiting,
            alone.reading and alone.reading.class_columns,
        )
        own, given = (dict(each.data.samples.get(CLASS, {}).items()) for each in (alone, paired))
        if (own and own != given) or (not own and columns and not is_waiting):
            return f"{matrix.name} has labels of its own, so {labels.name} is not used."
        n_named, n_all = len(paired.data.samples), len(alone.data.samples)
        is_as_before = loaded and not is_waiting and len(loaded.data.listed) == n_all
        if n_named < _FAIR_SHARE * n_all and not is_as_before:
            return f"{labels.name} is not used: it labels only {n_named:,} of {n_all:,} samples."
        return ""

    def _joining(self, files: Files, choices: Choices) -> Action:
        try:
            return self._using(Loaded.of_files(files, choices), is_final=self._has_no_class(files))
        except ChoiceError as choice:
            ask = offer(self._jobs, choice, partial(self.rejoin, **choices))

        def hold_and_ask() -> None:
            self._hold(files, None)
            ask()

        return hold_and_ask

    def _has_no_class(self, files: Files) -> bool:
        """Whether the user has chosen to go on with these files without classes."""
        loaded = self._session.loaded
        return bool(loaded and loaded.files == files and not loaded.data.classes)

    def _using(
        self, loaded: Loaded, news: str = "", offers: Offers = (), is_final: bool = False
    ) -> Action:
        """Data with no classes wait for them, unless that `is_final`."""
        if loaded.data.classes or (is_final and MATRIX not in self._session.waiting):
            return partial(self._use, loaded, news, offers)
        ways = []
        if LABELS not in loaded.files:
            ways.append(f"load the class labels for {loaded.files[MATRIX].name}")
        if loaded.reading and loaded.reading.class_columns:
            ways.append("choose the class column below")
        text = f"Now {', or '.join(ways)}." if ways else "No column of the labels holds classes."
        return partial(
            self._hold, loaded.files, loaded, f"{text}{self._meanwhile()} {news}", offers
        )

    def _use(self, loaded: Loaded, news: str = "", offers: Offers = ()) -> None:
        session, old = self._session, self._session.loaded
        undo, steps = session.way_back(), session.request.settings.changed(PREPROCESSING)
        session.use(loaded)
        if old and old.files != loaded.files:
            is_other = loaded.data.name != old.data.name
            change = f"in place of {old.data.name}" if is_other else "with that change"
            news = news or f"{loaded.data.name} is now in use, {change}."
            offers = (*offers, ("Undo", undo))
        if steps != session.request.settings.changed(PREPROCESSING):
            news += " Preprocessing is automatic again."
        self._jobs.inform(news, offers)

    def _hold(
        self, files: Files, draft: Loaded | None, news: str = "", offers: Offers = ()
    ) -> None:
        with self._session.hold_trait_notifications():
            self._session.waiting, self._session.draft = files, draft
            self._session.draft_choices = draft.choices if draft else {}
        if self._jobs.message and self._jobs.message.kind == "question":  # It was of other files.
            self._jobs.message = None
        self._jobs.inform(news.strip(), offers)

    def _meanwhile(self) -> str:
        loaded = self._session.loaded
        return f" Until then, {loaded.data.name} stays in use." if loaded else ""


def _of_the_matrix(choices: Choices) -> Choices:
    return {key: value for key, value in choices.items() if key in _OF_THE_MATRIX}


def _with_other_labels(files: Files, before: Loaded | None) -> Loaded:
    """Keep what was chosen for the matrix, but not the roles of the former labels' columns."""
    choices = _of_the_matrix(before.choices) if before else {}
    if before and LABELS in before.files and "roles" in choices:
        gone = set(before.files[LABELS].table.frame) - set(
            files[LABELS].table.frame if LABELS in files else ()
        )
        choices["roles"] = {
            title: role for title, role in choices["roles"].items() if title not in gone
        }
    try:
        return Loaded.of_files(files, choices)
    except ChoiceError as error:
        raise SampleMismatchError(f"{error.question}.") from None


def _n_labelled(paired: Loaded) -> int:
    """Count the samples that the labels give a class, whether or not the matrix has them."""
    frame = paired.files[LABELS].table.frame
    cells = frame.get(paired.reading and paired.reading.class_column, frame.iloc[:, 0])
    return int((~cells.str.casefold().isin(MISSING_LABELS)).sum())


def _require_most(n_matched: int, n_expected: int) -> None:
    if n_matched < _SAME_STUDY * n_expected:
        raise SampleMismatchError(f"Only {n_matched:,} of {n_expected:,} sample names match.")


def _looks_like_labels(alone: Loaded, shown: Loaded | None) -> bool:
    """Whether a matrix is too small for a panel, or only adds to the samples on show."""
    data = alone.data
    n_features, n_columns = data.matrix.shape[1], data.samples.shape[1]
    if n_features > MOST_CLINICAL_COLUMNS or not n_columns:
        return False
    if not shown or n_alike(data.listed, shown.data.listed) < _SAME_STUDY * len(data.listed):
        return bool(n_features < Settings().sizes[0])
    is_smaller = n_features < shown.data.matrix.shape[1] / 2
    return is_smaller and not data.features.index.isin(shown.data.features.index).any()
