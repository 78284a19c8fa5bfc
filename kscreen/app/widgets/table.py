"""A table that pages in Python, so that a hundred thousand rows cost the browser nothing."""

from collections.abc import Callable
from typing import Any

import anywidget
import numpy as np
import pandas as pd
import traitlets
from numpy.typing import NDArray

from kscreen.app.widgets.page import script

PAGE_ROWS = 10
Rows = NDArray[np.intp]


class PagedTable(anywidget.AnyWidget):
    _esm = script("table.js")
    content = traitlets.Dict().tag(sync=True)

    def __init__(self, on_pick: Callable[[int], None]) -> None:
        super().__init__()
        self._on_pick = on_pick
        self._fetch: Callable[[Rows], pd.DataFrame] = lambda rows: pd.DataFrame()
        self._rows: Rows = np.arange(0)
        self._start, self._faint_from = 0, 0
        self._picked: int | None = None
        self.on_msg(self._act)

    def list_rows(self, rows: Rows, fetch: Callable[[Rows], pd.DataFrame], faint_from: int) -> None:
        """List rows, given in ascending order, from the first page."""
        self._rows, self._fetch, self._faint_from, self._start = rows, fetch, faint_from, 0
        self._publish()

    def mark(self, row: int | None) -> None:
        """Highlight a row and turn to its page."""
        self._picked = row
        if row is not None:
            self._start = int(np.searchsorted(self._rows, row)) // PAGE_ROWS * PAGE_ROWS
        self._publish()

    def _act(self, _: Any, action: dict[str, int], buffers: Any) -> None:
        last = len(self._rows) - 1
        if last < 0:
            return
        if "pick" in action:
            self._on_pick(int(self._rows[np.clip(action["pick"], 0, last)]))
        else:
            self._start = int(np.clip(action["turn_to"], 0, last)) // PAGE_ROWS * PAGE_ROWS
            self._publish()

    def _publish(self) -> None:
        rows = self._rows[self._start : self._start + PAGE_ROWS]
        page = self._fetch(rows)
        self.content = {
            "columns": ["#", *page.columns],
            "rows": [
                {
                    "cells": [f"{row + 1:,}", *map(_cell, cells)],
                    "is_picked": row == self._picked,
                    "is_faint": row >= self._faint_from,
                }
                for row, cells in zip(rows.tolist(), page.to_numpy().tolist(), strict=True)
            ],
            "n_names": page.attrs.get("n_names", sum(dtype.kind != "f" for dtype in page.dtypes)),
            "start": self._start,
            "total": len(self._rows),
            "page_rows": PAGE_ROWS,
        }


def _cell(value: object) -> str:
    return f"{value:.4f}" if isinstance(value, float) else str(value)
