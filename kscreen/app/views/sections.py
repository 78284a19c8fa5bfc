"""A row of buttons over views, each of which is built when it is first seen."""

from functools import partial
from pkgutil import resolve_name
from typing import Any

from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, row, show, toggle_class


class Sections:
    def __init__(self, context: Context, tab: int, views: dict[str, str]) -> None:
        """Views go by name, so that the libraries behind them load only when needed."""
        self._context, self._tab, self._views = context, tab, views
        self._built: dict[str, Any] = {}
        self._buttons = {
            title: context.wiring.button(
                title, partial(context.session.open_section, tab, title), "ks-step"
            )
            for title in views
        }
        self.widget = column(row(*self._buttons.values()))
        context.session.watch("tab sections", self._show)

    def _show(self) -> None:
        session = self._context.session
        if session.tab != self._tab:
            return
        current = session.sections.get(self._tab, next(iter(self._views)))
        if current not in self._built:
            self._built[current] = resolve_name(f"kscreen.app.views.{self._views[current]}")(
                self._context
            ).widget
            self.widget.children += (self._built[current],)
        for title, button in self._buttons.items():
            toggle_class(button, "ks-current", title == current)
        for title, view in self._built.items():
            show(view, title == current)
