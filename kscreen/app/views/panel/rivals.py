"""Whether a panel beats its best single marker, and the clinical columns alone."""

from typing import Any

import ipywidgets as w
import pandas as pd

from kscreen.app.extra_files import result_argument
from kscreen.app.questions import Question
from kscreen.app.views.answers import Section
from kscreen.app.views.context import Context
from kscreen.app.widgets.controls import numbers_html, show, styled, text
from kscreen.screening.columns import includable
from kscreen.validation.added_value import added_value

_MOST_COLUMNS = 40
_TITLE = "Added value: does the panel beat a single marker, or what is known anyway?"


class Rivals(Section):
    trait = "rivals"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._boxes = styled(w.Box(), "ks-ticks")
        self._table = text(classes="ks-card ks-scroll ks-rivals")
        self._hint = text("Tick clinical columns to see what they give alone.", "ks-muted")
        head = [w.HTML(f"<h2>{_TITLE}</h2>"), self._hint, self._boxes]
        question = Question("Estimating the rivals", added_value, self._arguments, True)
        self.frame(question, "Compare with simpler tests", head, [], [self._table])
        self._session.watch("loaded screened", self._follow_result)

    def _arguments(self) -> dict[str, Any]:
        clinical = [box.description for box in self._boxes.children if box.value]
        return result_argument(self._session) | {"clinical": clinical}

    def show_data(self) -> None:
        assert self._session.loaded
        ticked = (
            self._arguments()["clinical"]
            if self._boxes.children
            else self.asked.get("clinical", ())
        )
        self._boxes.children = [
            self.control(w.Checkbox(name in ticked, description=name, indent=False))
            for name in includable(self._session.loaded.data.samples)[:_MOST_COLUMNS]
        ]
        show(self._hint, self._boxes.children)

    def _follow_result(self) -> None:
        result = self._session.current_panels
        show(self.widget, result and not result.reduced_from)
        for box in self._boxes.children if result else ():
            box.value |= bool(result and box.description in result.settings.include)

    def show_answer(self, found: pd.DataFrame) -> None:
        titles = {
            "nested_score": f"Nested {found.attrs['measure']}",
            "low": "95% from",
            "high": "to",
        }
        self._table.value = numbers_html(found.rename(columns=titles), ".2f")
