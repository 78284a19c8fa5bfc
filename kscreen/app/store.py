"""Keeps a session over page reloads, in the private folder that the app's process owns.

Each browser tab has its own subfolder, named in its address. The files are pickles, which is
safe only because this same process tree wrote them and deletes them on exit.
"""

import os
import pickle
import re
import shutil
from pathlib import Path
from urllib.parse import parse_qs
from uuid import uuid4

from kscreen.app.hosting import STORE_VARIABLE, is_voila_page
from kscreen.app.session import Session

_KEPT = ("loaded", "waiting", "request", "outcome", "refinement", "tab")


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

    def attach(self, session: Session) -> None:
        """Restore what was kept, and keep each later change."""
        for name in _KEPT:
            if (file := self._folder / f"{name}.pickle").exists():
                with file.open("rb") as stream:
                    setattr(session, name, pickle.load(stream))
        if session.loaded and session.loaded.key != session.request.data_key:
            session.use(session.loaded)  # The page closed between the two writes.
        session.observe(lambda change: self._save(change.name, change.new), _KEPT)

    def _save(self, name: str, value: object) -> None:
        partial = self._folder / f"{name}.{os.getpid()}"
        with partial.open("wb") as stream:
            pickle.dump(value, stream, pickle.HIGHEST_PROTOCOL)
        partial.replace(self._folder / f"{name}.pickle")
