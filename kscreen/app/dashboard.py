"""The whole page: a header, a status strip and one view a tab."""

import os
from functools import cache, partial
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import TYPE_CHECKING, Any

import ipywidgets as w

from kscreen.app.hosting import (
    DEVICE_VARIABLE,
    EXAMPLE_VARIABLE,
    SCHEDULER_VARIABLE,
    is_voila_page,
    skip_slow_import,
)
from kscreen.app.intake import Intake
from kscreen.app.loading import Loaded
from kscreen.app.session import SCREEN_TAB, Session
from kscreen.app.store import Store
from kscreen.app.views.context import Context
from kscreen.app.views.sections import Later, load_view
from kscreen.app.views.status import Status
from kscreen.app.widgets.controls import Wiring, row, show, styled, text, toggle_class
from kscreen.app.widgets.page import Page
from kscreen.data.dataset import Dataset, require_dataset

if TYPE_CHECKING:
    from kscreen.screening.result import Result

_TABS = {
    "Data": "data.tab:DataTab",
    "Screen": "screen.tab:ScreenTab",
    "Panel": "panel.tab:PanelTab",
    "Compare": "compare:compare_tab",
    "Explore": "explore:explore_tab",
}


class Dashboard(w.Box):
    def __init__(self, session: Session, store: Store | None = None) -> None:
        self.session = session
        warming = Thread(target=_get_ready, args=[session], name="kscreen-warm-up", daemon=True)
        page = Page(store.tab_id if store else "", cache(warming.start))
        wiring = Wiring(session.jobs.changing)
        folder = store.root if store else Path(_upload_folder().name)
        context = Context(session, Intake(session), wiring, page, folder)
        self._views = [Later(context, name) for name in _TABS.values()]
        self._tabs = [
            wiring.button(name, partial(session.open_tab, place), "ks-tab")
            for place, name in enumerate(_TABS)
        ]
        self._subtitle = text(classes="ks-grow ks-muted")
        brand = text("kscreen", "ks-brand")

        def report(is_zip: bool) -> None:
            from kscreen.app.reporting import save_report

            save_report(session, page, wiring.guarded, is_zip)

        self._reports = [
            wiring.button(
                "Save report",
                partial(report, False),
                hint="One HTML file, on the locked or picked panel",
            ),
            wiring.button(
                "Save zip for submission",
                partial(report, True),
                hint="The report, tables, figures, the panel and a script",
            ),
        ]
        header = row(brand, *self._tabs, self._subtitle, *self._reports, page, classes="ks-header")
        super().__init__([header, Status(context).widget, *(view.widget for view in self._views)])
        styled(self, "ks-app ks-column")
        session.watch("tab loaded screened", self._show)

    @property
    def result(self) -> "Result | None":
        """The result on the Screen tab, to go on with in a notebook."""
        return self.session.screened.result if self.session.screened else None

    def _show(self) -> None:
        loaded = self.session.loaded
        purpose = "Find every small biomarker panel that separates two classes"
        self._subtitle.value = escape(f"Data: {loaded.data.name}" if loaded else purpose)
        for button in self._reports:
            show(button, self.session.screened)
        for place, (tab, view) in enumerate(zip(self._tabs, self._views, strict=True)):
            is_current = place == self.session.tab
            tab.disabled = place == SCREEN_TAB and not (loaded or self.session.screened)
            toggle_class(tab, "ks-current", is_current)
            view.show(is_current)

    def __repr__(self) -> str:
        return "kscreen dashboard (it shows in JupyterLab, or with `kscreen app`)"


def dashboard(
    data: Dataset | None = None, *, client: Any = None, device: str | None = None
) -> Dashboard:
    """Return the dashboard as a widget, with `data` loaded if given.

    `client` and `device` are as in `screen`, and hold for every screen and comparison.

    Example:
        >>> page = ks.dashboard(ks.example("ALL1"))  # As the last line of a cell, `page` shows it.
    """
    if data is not None:
        require_dataset(data)
    session = Session(client or os.environ.get(SCHEDULER_VARIABLE) or None)
    store = Store.of_this_page()
    session.change_settings(device=device or os.environ.get(DEVICE_VARIABLE, "cpu"))
    if is_voila_page():
        skip_slow_import()
    if data is not None or (store and (store.has_work or EXAMPLE_VARIABLE in os.environ)):
        _load_libraries()
    if store:
        store.attach(session)
    if data is not None:
        session.use(Loaded(data))
        session.tab = SCREEN_TAB
    elif store and not session.loaded and EXAMPLE_VARIABLE in os.environ:
        Intake(session).load_example(os.environ[EXAMPLE_VARIABLE])
        session.jobs.wait()
    return Dashboard(session, store)


@cache
def _upload_folder() -> TemporaryDirectory[str]:
    """Return a private folder that is deleted when Python exits."""
    return TemporaryDirectory(prefix="kscreen-")


def _load_libraries() -> None:
    for name in _TABS.values():
        load_view(name)


def _get_ready(session: Session) -> None:
    """Load and compile what the first clicks will need, while the user reads the page."""
    with session.jobs.changing():  # Two threads that import one library at once can deadlock.
        _load_libraries()
        from kscreen.screening.warming import warm_up
    warm_up()
