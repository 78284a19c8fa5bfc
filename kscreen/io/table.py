from dataclasses import dataclass

import pandas as pd

from kscreen.dataset import Source


@dataclass(frozen=True, eq=False)
class Table:
    """One file as it was understood, indexed by its first column."""

    frame: pd.DataFrame
    source: Source
    notes: tuple[str, ...]
