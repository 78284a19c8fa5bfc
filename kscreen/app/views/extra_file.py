"""A button that loads a file of prior knowledge, and one that takes it out again."""

from functools import partial
from typing import Any

from kscreen.app import extra_files
from kscreen.app.views.context import Context, file_slot, upload_control
from kscreen.app.widgets.controls import show


def extra_file(context: Context, kind: str, label: str, hint: str) -> Any:
    session = context.session
    upload = upload_control(context, label, partial(extra_files.load, session, kind))
    slot, remove = file_slot(context, upload, partial(extra_files.forget, session, kind))

    def show_file() -> None:
        known = session.extra_files.get(kind)
        upload.caption = known.name if known else hint
        show(remove, known)

    session.watch("extra_files", show_file)
    return slot
