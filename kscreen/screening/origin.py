"""The data that a result came from, and the names that a user knows its parts by."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kscreen.common.arrays import Places
from kscreen.common.words import some_of
from kscreen.data.dataset import Dataset
from kscreen.data.symbols import symbols_of, with_symbols
from kscreen.errors import InputError
from kscreen.screening.candidates import Candidates
from kscreen.screening.design import Design


@dataclass(frozen=True, eq=False)
class Origin:
    name: str
    source: Dataset | str  # the data, or only their hash
    candidates: pd.Index
    samples: pd.Index  # sorted by name
    units: Places
    samples_in_order_of_data: pd.Index
    notes: tuple[str, ...]
    kept_symbols: tuple[str, ...] = ()  # of the candidates, for when the data are gone
    design: Design | None = None  # if it was resolved for these very data

    @classmethod
    def of(cls, data: Dataset, design: Design, candidates: Candidates) -> "Origin":
        samples, settings = design.samples, design.settings
        names = pd.Index(design.names_of(candidates.members), name="Feature")
        notes = [*design.notes, *candidates.notes]
        listed = (name for name in settings.candidates or () if name not in settings.exclude)
        if dropped := [name for name in listed if name not in names]:
            notes.append(f"Among those dropped are the candidates {some_of(dropped)}.")
        if settings.folds == "loo" and settings.measure.takes_specificity:
            notes.append("Leave-one-out biases this measure downwards; AUC has no such bias.")
        if settings.folds != "loo" and candidates.n_folds < settings.folds:
            notes.append(about_fewer_folds(candidates.n_folds, design))
        in_order = samples.names[np.argsort(samples.rows)]
        return cls(
            data.name,
            data,
            names,
            samples.names,
            samples.units,
            in_order,
            tuple(notes),
            design=design,
        )

    def __getstate__(self) -> dict[str, object]:
        """The design would store the matrix a second time."""
        return vars(self) | {"design": None}

    @property
    def hash(self) -> str:
        return self.source if isinstance(self.source, str) else self.source.hash

    @property
    def has_data(self) -> bool:
        return not isinstance(self.source, str)

    @property
    def data(self) -> Dataset:
        if isinstance(self.source, str):
            raise InputError(
                f"This needs the data that the result came from, {self.name}. Load them too: "
                "in Python, give them to load_result."
            )
        return self.source

    def with_data(self, data: Dataset | None) -> "Origin":
        data = None if data is None else data.as_hashed(self.hash)
        if data is not None and data.hash != self.hash:
            raise InputError(
                f"This result came from other data than {data.name}: its values, names or sample "
                f"columns differ from those of {self.name} at the time."
            )
        kept = () if data else tuple(self.symbols.fillna(""))
        return replace(self, source=data or self.hash, kept_symbols=kept, design=None)

    @cached_property
    def symbols(self) -> pd.Series:
        """Each candidate's gene symbol, or NaN."""
        if self.kept_symbols:
            return pd.Series(
                [each or None for each in self.kept_symbols], self.candidates, "str", "symbol"
            )
        if self.has_data:
            return self.data.symbols.reindex(self.candidates)
        return symbols_of(pd.DataFrame(index=self.candidates))

    @cached_property
    def labels(self) -> pd.Series:
        """Each candidate's name with its symbol, such as '38319_at (CD3D)'."""
        return pd.Series(with_symbols(self.candidates, self.symbols), self.candidates)


def about_fewer_folds(n_folds: int, design: Design) -> str:
    unit = "group" if design.settings.groups else "sample"
    return f"Used {n_folds} folds, one for each {unit} of the smaller class."
