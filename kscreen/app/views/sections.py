"""A row of buttons over views, each of which is built when it is first seen."""

from functools import partial

from kscreen.app.views.context import Context
from kscreen.app.views.later import Later
from kscreen.app.widgets.controls import column, row, toggle_class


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
