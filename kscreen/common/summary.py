"""How a finding shows in a notebook or a terminal."""

from html import escape
from typing import Any

import pandas as pd


class Summarized:
    """A headline, some notes, and the top of any table."""

    _most_rows = 10
    _number_form = "{:.3g}"

    def summary(self) -> list[str]:
        own: Any = self
        return [own.headline, *own.notes]

    def _shown(self) -> pd.DataFrame:
        return pd.DataFrame()

    def _table(self, form: str) -> str:
        if not len(table := self._shown().head(self._most_rows)):
            return ""
        with pd.option_context("display.max_colwidth", 100):
            return str(getattr(table, form)(float_format=self._number_form.format, na_rep=""))

    def __repr__(self) -> str:
        return "\n".join(filter(None, [*self.summary(), self._table("to_string")]))

    def _repr_html_(self) -> str:
        headline, *rest = map(escape, self.summary())
        return f"<p><b>{headline}</b><br>{'<br>'.join(rest)}</p>{self._table('to_html')}"
