"""A view that is built when it is first seen."""

from pkgutil import resolve_name
from typing import Any

from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, show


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
