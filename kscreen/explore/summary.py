"""How a finding shows in a notebook or a terminal."""

from html import escape

import pandas as pd

_ROWS = 10


class Summarized:
    headline: str
    notes: tuple[str, ...]

    def _shown(self) -> pd.DataFrame:
        raise NotImplementedError

    def __repr__(self) -> str:
        table = self._shown().head(_ROWS)
        shown = [table.to_string(float_format="{:.3g}".format, max_colwidth=50)] * bool(len(table))
        return "\n".join([self.headline, *self.notes, *shown])

    def _repr_html_(self) -> str:
        table, notes = self._shown().head(_ROWS), "<br>".join(map(escape, self.notes))
        shown = table.to_html(float_format="{:.3g}".format) * bool(len(table))
        return f"<p><b>{escape(self.headline)}</b><br>{notes}</p>{shown}"
