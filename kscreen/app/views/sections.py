"""Views that are built when first seen, and the sections of a tab."""

from functools import partial
from pkgutil import resolve_name
from typing import Any

from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, row, show, toggle_class


class Sections:
    def __init__(self, context: Context, tab: int, views: dict[str, str]) -> None:
        self._context, self._tab = context, tab
        self._views = {title: Later(context, name) for title, name in views.items()}
        self._buttons = {
            title: context.wiring.button(
                title, partial(context.session.open_section, tab, title), "ks-step"
            )
            for title in views
        }
        self.widget = column(
            row(*self._buttons.values()), *(view.widget for view in self._views.values())
        )
        context.session.watch("tab sections", self._show)

    def _show(self) -> None:
        session = self._context.session
        if session.tab != self._tab:
            return
        current = session.sections.get(self._tab, next(iter(self._views)))
        for title, button in self._buttons.items():
            toggle_class(button, "ks-current", title == current)
            self._views[title].show(title == current)


class Later:
    """The view goes by name, so that neither its widgets nor its libraries delay the page."""

    def __init__(self, context: Context, name: str) -> None:
        self._context, self._name = context, name
        self.widget = column()

    def show(self, is_shown: object) -> None:
        if is_shown and not self.widget.children:
            self.widget.children = [load_view(self._name)(self._context).widget]
        show(self.widget, is_shown)


def load_view(name: str) -> Any:
    return resolve_name(f"kscreen.app.views.{name}")
