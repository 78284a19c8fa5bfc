from dataclasses import dataclass
from pathlib import Path

from kscreen.app.session import Session
from kscreen.app.widgets.controls import Wiring
from kscreen.app.widgets.page import Page


@dataclass(frozen=True)
class Context:
    """What every view is handed."""

    session: Session
    wiring: Wiring
    page: Page
    upload_folder: Path | None
