"""Keeps a session over page reloads, in the private folder that the app's process owns.

Each browser tab has its own subfolder, named in its address. The files are pickles, which is
safe only because this same process tree wrote them and deletes them on exit.
"""

import os
import pickle
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import parse_qs
from uuid import uuid4

import numpy as np

from kscreen.app.hosting import STORE_VARIABLE, is_voila_page
from kscreen.app.jobs import Message
from kscreen.app.loading import MATRIX, Loaded
from kscreen.app.pairing import Pairing
from kscreen.app.records import Answer, Screened
from kscreen.app.session import Session
from kscreen.io.export import replacing

# The data come first, since the others may refer to them. A draft is made anew.
_KEPT = ["loaded", *sorted(set(Session.class_trait_names()) - {"loaded", "draft"})]


class _OfOtherData(Exception):
    pass


class _Writer(pickle.Pickler):
    """Refers to the data in use, rather than writing them once more."""

    def __init__(self, stream: BinaryIO, loaded: Loaded | None) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self._loaded = loaded

    def persistent_id(self, value: object) -> tuple[str, bool] | None:
        if not (loaded := self._loaded):
            return None
        is_matrix = (
            isinstance(value, np.ndarray)
            and value.__array_interface__ == loaded.data.matrix.__array_interface__
        )
        return (loaded.key, is_matrix) if is_matrix or value is loaded.data else None


class _Reader(pickle.Unpickler):
    def __init__(self, stream: BinaryIO, loaded: Loaded | None) -> None:
        super().__init__(stream)
        self._loaded = loaded

    def persistent_load(self, reference: tuple[str, bool]) -> object:
        if not self._loaded or self._loaded.key != reference[0]:
            raise _OfOtherData
        return self._loaded.data.matrix if reference[1] else self._loaded.data


class Store:
    def __init__(self, root: Path, tab_id: str | None) -> None:
        """Open a tab's folder. A new tab starts as a copy of the one used last."""
        self.root = root
        self.tab_id = (
            tab_id if tab_id and re.fullmatch(r"[0-9a-f]{12}", tab_id) else uuid4().hex[:12]
        )
        self._folder = root / f"tab-{self.tab_id}"
        if self._folder.exists():
            return
        latest = max(root.glob("tab-*"), key=lambda folder: folder.stat().st_mtime_ns, default=None)
        self._folder.mkdir()
        for file in latest.glob("*.pickle") if latest else ():
            shutil.copyfile(file, self._folder / file.name)

    @classmethod
    def of_this_page(cls) -> "Store | None":
        """Return the store, if this kernel serves a Voila page and the server has one."""
        if STORE_VARIABLE not in os.environ or not is_voila_page():
            return None
        query = parse_qs(os.environ.get("QUERY_STRING", ""))
        return cls(Path(os.environ[STORE_VARIABLE]), query.get("tab", [None])[0])

    @property
    def has_work(self) -> bool:
        return any(self._folder.glob("*.pickle"))

    def attach(self, session: Session) -> None:
        """Restore what was kept, and keep each later change."""
        for name in _KEPT:
            if (file := self._folder / f"{name}.pickle").exists():
                with file.open("rb") as stream, suppress(_OfOtherData):
                    setattr(session, name, _Reader(stream, session.loaded).load())
        if session.loaded and session.loaded.key != session.request.data_key:
            session.use(session.loaded)  # The page closed between the two writes.
        session.attach_data()
        if MATRIX in session.waiting:
            Pairing(session).rejoin(**session.draft_choices)
            session.jobs.wait()
        session.checkpoints, interrupted = self._folder, self._running.exists()
        running = pickle.loads(self._running.read_bytes()) if interrupted else None
        self._running.unlink(missing_ok=True)
        session.observe(lambda change: self._save(session, change.name, change.new), _KEPT)
        session.jobs.observe(self._note_run, "activity")
        if running:
            from kscreen.app.analysis import resume

            with session.jobs.changing():
                resume(session, running)
        elif interrupted:
            session.jobs.inform("Reloading the page stopped the analysis. Start it again.")

    @property
    def _running(self) -> Path:
        return self._folder / "running"

    def _note_run(self, change: Any) -> None:
        activity = change.new
        with suppress(OSError):
            if not activity or not activity.can_cancel:
                self._running.unlink()
            elif not activity.done:
                with replacing(self._running) as stream:
                    pickle.dump(activity.running, stream)

    def _save(self, session: Session, name: str, value: object) -> None:
        if isinstance(value, Screened):  # The data are kept once, as what is loaded.
            value = value._replace(result=value.result.with_data(None))
        try:
            with replacing(self._folder / f"{name}.pickle") as stream:
                _Writer(stream, session.loaded if isinstance(value, Answer) else None).dump(value)
        except OSError as error:
            text = f"Your latest work will not survive a reload of this page: {error.strerror}."
            session.jobs.message = Message("error", text)
