"""What every view is handed."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kscreen.app.hosting import is_public_server
from kscreen.app.intake import Intake
from kscreen.app.session import Session
from kscreen.app.widgets.controls import Wiring, row
from kscreen.app.widgets.page import Page
from kscreen.app.widgets.upload import Upload
from kscreen.io.limits import MOST_BYTES

_PUBLIC_QUESTION = (
    "This demo runs on a public Binder server, and your file would be sent there. "
    "Do not send patient or unpublished data.\n\nUpload it?"
)


@dataclass(frozen=True)
class Context:
    session: Session
    intake: Intake
    wiring: Wiring
    page: Page
    upload_folder: Path


def upload_control(context: Context, label: str, on_file: Callable[[Path, str], None]) -> Upload:
    return Upload(
        context.upload_folder,
        context.wiring.guarded(on_file),
        label=label,
        question=_PUBLIC_QUESTION if is_public_server() else "",
        most_bytes=MOST_BYTES,
    )


def file_slot(context: Context, upload: Upload, remove: Callable[[], None]) -> tuple[Any, Any]:
    """Return a row that loads a file, and its button that removes it again."""
    button = context.wiring.button("Remove", remove, "ks-small")
    return row(upload, button, classes="ks-known"), button


def disable_while_busy(session: Session, button: Any) -> None:
    def show(*_: object) -> None:
        button.disabled = session.jobs.is_busy

    session.jobs.observe(show, "activity")
    show()
