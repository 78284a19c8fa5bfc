"""A file chooser for large files. ipywidgets' own fails silently past 10 MiB."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from kscreen.app.widgets.page import script


class Upload(anywidget.AnyWidget):
    """Receives a file in acknowledged pieces. `on_file` gets its path and name, and owns it."""

    _esm = script("upload.js")
    label = traitlets.Unicode().tag(sync=True)
    caption = traitlets.Unicode().tag(sync=True)
    question = traitlets.Unicode().tag(sync=True)  # asked before anything is sent
    most_bytes = traitlets.Int().tag(sync=True)
    disabled = traitlets.Bool().tag(sync=True)

    def __init__(self, folder: Path, on_file: Callable[[Path, str], None], **traits: Any):
        super().__init__(**traits)
        self._folder, self._on_file = folder, on_file
        self._path: Path | None = None
        self.on_msg(self._receive)

    def _receive(self, _: Any, piece: dict[str, Any], buffers: list[memoryview]) -> None:
        try:
            path = self._append(piece["offset"], buffers[0])
        except OSError as error:
            self._discard()
            self.send({"error": f"The file could not be stored: {error.strerror}."})
            return
        if piece["is_last"]:
            self._path = None
            self._on_file(path, str(piece["name"]))
        self.send({})

    def _append(self, offset: int, content: memoryview) -> Path:
        if offset == 0 or self._path is None:
            self._discard()
            handle, name = tempfile.mkstemp(prefix="kscreen-upload-", dir=self._folder)
            os.close(handle)
            self._path = Path(name)
        with self._path.open("ab") as file:
            if file.tell() != offset:
                raise OSError(0, "a piece of it was lost on the way")
            file.write(content)
        return self._path

    def _discard(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)
            self._path = None
