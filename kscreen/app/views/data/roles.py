"""What each row and column was taken for, and the controls that change it."""

from html import escape

import ipywidgets as w

from kscreen.app.loading import Loaded
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import column, field, row, show, text
from kscreen.common.words import shortened
from kscreen.data.labels import CLASS
from kscreen.errors import SettingsError
from kscreen.io import roles

_ROLES = {
    "a feature": roles.FEATURE,
    "a sample column": roles.SAMPLE_COLUMN,
    "the class": roles.THE_CLASS,
    "a sample": roles.SAMPLE,
    "a feature annotation": roles.ANNOTATION,
    "the names": roles.NAME,
    "ignored": roles.IGNORED,
}
_MOST_IN_VIEW, _MOST_LISTED, _MOST_SUGGESTED = 12, 2000, 300


class RolesView:
    def __init__(self, context: Context) -> None:
        self._session, self._pairing = context.session, context.intake.pairing
        self._listing = text(classes="ks-roles")
        self._title = w.Combobox(placeholder="Pick or type its title")
        self._role = w.Dropdown(options=_ROLES, layout={"width": "170px"})
        self._reset = context.wiring.button(
            "Undo my changes", lambda: self._pairing.rejoin(roles={})
        )
        controls = row(
            field("Make this row or column", "Any one of the matrix or the labels.", self._title),
            field("Its role", "A sample column describes samples, as age does.", self._role),
            context.wiring.button("Change role", self._change),
            self._reset,
            classes="ks-fields",
        )
        self.widget = column(self._listing, controls)
        self._session.watch("loaded draft", self._show)

    def _change(self) -> None:
        if not (shown := self._session.shown) or not (title := self._title.value.strip()):
            raise SettingsError("First pick a row or column, or type its title.")
        chosen = {key: role for key, role in shown.choices.get("roles", {}).items() if key != title}
        if self._role.value == roles.THE_CLASS:
            self._pairing.rejoin(class_column=title, roles=chosen)
        else:
            former = shown.choices.get("class_column")
            chosen[title] = self._role.value
            self._pairing.rejoin(class_column=None if former == title else former, roles=chosen)

    def _show(self) -> None:
        shown = self._session.shown
        show(self.widget, shown and shown.reading and not shown.example)
        if not shown or not shown.reading:
            return
        groups = _titles_by_role(shown)
        self._listing.value = "".join(_line(*group) for group in groups.items() if group[1])
        names = shown.data.features.index, shown.data.listed
        lists = [*groups.values(), *(each[:_MOST_SUGGESTED].tolist() for each in names)]
        suggested = (title for titles in lists for title in titles[:_MOST_SUGGESTED])
        self._title.options = list(dict.fromkeys(suggested))
        show(self._reset, shown.choices.get("roles"))


def _titles_by_role(shown: Loaded) -> dict[str, list[str]]:
    reading, data = shown.reading, shown.data
    assert reading
    groups = {
        "Names": list(filter(None, reading.name_titles)),
        "Class": list(filter(None, [reading.class_column])),
        "Sample columns": [str(title) for title in data.samples if title != CLASS],
        "Feature annotations": [str(title) for title in data.features],
    }
    for reason, titles in reading.ignored:
        groups.setdefault(f"Left out {reason}", []).extend(dict.fromkeys(titles))
    return groups


def _line(role: str, titles: list[str]) -> str:
    def chips(some: list[str]) -> str:
        return "".join(f"<span>{escape(shortened(title, 40))}</span>" for title in some)

    rest = titles[_MOST_IN_VIEW:]
    more = f"<details><summary>{len(rest):,} more</summary>{chips(rest[:_MOST_LISTED])}</details>"
    return f"<b>{role}</b><div>{chips(titles[:_MOST_IN_VIEW])}{more if rest else ''}</div>"
