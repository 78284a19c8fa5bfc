"""The settings that name a sample column."""

from functools import partial

import ipywidgets as w

from kscreen.app.views.context import Context
from kscreen.app.views.settings_fields import SettingsFields
from kscreen.common.words import shortened
from kscreen.data.dataset import Dataset
from kscreen.data.labels import CLASS, label_text
from kscreen.settings import AUTO, Settings

_SHARES = (0.2, 0.3, 0.5)
_MOST_VALUES, _MOST_COLUMNS = 6, 100
_LABELS = {
    "groups": "Keep together by",
    "batch": "Batch column",
    "holdout": "Hold out for validation",
}

Options = list[tuple[str, object]]


class SampleFields:
    def __init__(self, context: Context, fields: SettingsFields) -> None:
        self._session, self.widgets = context.session, []
        self._data: Dataset | None = None
        self._options: dict[str, Options] = {name: [] for name in _LABELS}
        for name, label in _LABELS.items():
            dropdown = w.Dropdown(layout={"width": "170px"})
            context.wiring.on_value(dropdown, partial(_set, fields, name))
            self.widgets.append(
                fields.add(name, label, dropdown, partial(self._show, name, dropdown))
            )

    def _show(self, name: str, dropdown: w.Dropdown, settings: Settings) -> None:
        loaded, value = self._session.loaded, getattr(settings, name) or ""
        if loaded and loaded.data is not self._data:
            self._data, self._options = loaded.data, _options_of(loaded.data)
        options = [("Automatic" if name == "batch" else "None", ""), *self._options[name]]
        if value not in [option for _, option in options]:
            options.append((str(value), value))
        if list(dropdown.options) != options:
            dropdown.options = options
        dropdown.value = value


def _set(fields: SettingsFields, name: str, value: object) -> None:
    fields.change(**{name: value or None})


def _options_of(data: Dataset) -> dict[str, Options]:
    table = data.samples.drop(columns=CLASS, errors="ignore").iloc[:, :_MOST_COLUMNS]
    counts = table.nunique().to_dict()
    columns: Options = [
        (shortened(str(title), 30), title) for title in table if 1 < counts[title] < len(table)
    ]
    parts: Options = [
        (shortened(f"{title} = {value}", 34), (title, value))
        for title in table
        if 1 < counts[title] <= _MOST_VALUES
        for value in sorted(map(label_text, table[title].dropna().unique().tolist()))
    ]
    shares: Options = [(f"A random {share:.0%}", share) for share in _SHARES]
    return {"groups": [("Automatic", AUTO), *columns], "batch": columns, "holdout": shares + parts}
