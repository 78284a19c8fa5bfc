"""Stock widgets, styled, and wired so that no callback can fail unseen."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from html import escape
from typing import Any

import ipywidgets as w
import pandas as pd

from kscreen.common.remedies import worded_for
from kscreen.common.words import shortened, title_of_column

Guard = Callable[[], AbstractContextManager[None]]


def styled(widget: w.Widget, classes: str) -> Any:
    for name in classes.split():
        widget.add_class(name)
    return widget


def row(*children: w.Widget, classes: str = "") -> w.Box:
    return styled(w.Box(children), f"ks-row {classes}")


def column(*children: w.Widget, classes: str = "") -> w.Box:
    return styled(w.Box(children), f"ks-column {classes}")


def text(content: str = "", classes: str = "") -> w.HTML:
    return styled(w.HTML(escape(content)), classes)


def field(label: str, hint: str, control: w.Widget) -> w.Box:
    """Put a plain label over a control. The hint is its tooltip."""
    title = w.HTML(f'<span class="ks-label" title="{escape(hint)}">{escape(label)}</span>')
    return column(title, control, classes="ks-field")


def paragraphs(lines: Iterable[str], classes: str = "") -> str:
    texts = (escape(worded_for("page", line)) for line in lines)
    return "".join(f'<p class="{classes}">{text}</p>' for text in texts)


def table_html(table: pd.DataFrame) -> str:
    """Return a table of text, with its index as the first column."""

    def cells(tag: str, texts: Iterable[object]) -> str:
        shown = (
            f'<{tag} title="{escape(str(t))}">{escape(shortened(str(t), 36))}</{tag}>'
            for t in texts
        )
        return f"<tr>{''.join(shown)}</tr>"

    head = cells("th", [table.index.name or "", *table.columns])
    body = "".join(cells("td", row) for row in table.itertuples())
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"


def numbers_html(found: pd.DataFrame | Exception | None, form: str = ".3f") -> str:
    """Show a table that is worked out in the background, or what stands in its way."""
    if not isinstance(found, pd.DataFrame):
        return paragraphs([str(found or "Working…")], "ks-failed" if found else "ks-muted")
    cells = found.astype(object).map(
        lambda cell: format(cell + 0.0, form) if isinstance(cell, float) and cell == cell else cell
    )
    return table_html(cells.rename(columns=title_of_column).fillna(""))


def code_html(code: str) -> str:
    return f"<details><summary>Show code</summary><pre>{escape(code)}</pre></details>"


def set_options(control: w.Widget, options: list[Any]) -> None:
    """Change what a list offers, and keep what was chosen if it still can be."""
    chosen = control.value
    values = [each[1] if isinstance(each, tuple) else each for each in options]
    if list(control.options) != options:
        control.options = options
    if isinstance(control, w.SelectMultiple):
        control.value = tuple(each for each in chosen if each in values)
    elif values:
        control.value = chosen if chosen in values else values[0]


def toggle_class(widget: w.Widget, name: str, is_on: object) -> None:
    (widget.add_class if is_on else widget.remove_class)(name)


def show(widget: w.Widget, is_shown: object) -> None:
    widget.layout.display = None if is_shown else "none"


class Wiring:
    """Connects controls to actions, inside a guard that shows errors."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._is_muted = False

    def guarded(self, action: Callable[..., None]) -> Callable[..., None]:
        def call(*arguments: Any) -> None:
            with self._guard():
                if not self._is_muted:
                    action(*arguments)

        return call

    @contextmanager
    def muted(self) -> Iterator[None]:
        """Set controls from the state without that counting as the user's doing."""
        was_muted, self._is_muted = self._is_muted, True
        try:
            yield
        finally:
            self._is_muted = was_muted

    def button(
        self, label: str, action: Callable[[], None], classes: str = "", hint: str = ""
    ) -> Any:
        button = styled(w.Button(description=label, tooltip=hint), f"ks-button {classes}")
        button.on_click(self.guarded(lambda _: action()))
        return button

    def on_value(self, control: w.Widget, action: Callable[[Any], None]) -> Any:
        control.observe(self.guarded(lambda change: action(change.new)), "value")
        return control
