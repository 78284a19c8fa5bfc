"""A trial on all the samples of a data set, with the names that a user knows them by."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kscreen.common.words import some_of
from kscreen.data.dataset import Dataset
from kscreen.engine.classifiers import title_of
from kscreen.errors import InputError, SettingsError
from kscreen.genes.symbols import symbols_of, with_symbols
from kscreen.preprocess.kinds import Matrix
from kscreen.sampling.selection import Selection
from kscreen.screening.candidates import choose_candidates, prepare
from kscreen.screening.design import Design
from kscreen.screening.trial import Trial, folds_for
from kscreen.settings import Settings


@dataclass(frozen=True, eq=False)
class Study(Trial):
    data_name: str
    positive: str
    negative: str
    candidates: pd.Index
    samples: pd.DataFrame  # sorted by name: whether each `is_positive`, and its `unit`
    values: Matrix  # those samples x candidates, preprocessed
    folds: pd.DataFrame  # samples, in the order of the data, x repeats
    notes: tuple[str, ...]
    source: Dataset | str  # the data, or only their hash
    kept_symbols: tuple[str, ...] = ()  # of the candidates, for when the data are gone

    @classmethod
    def from_data(
        cls, data: Dataset, positive: object, negative: object, settings: Settings
    ) -> "Study":
        design = Design.of(data, positive, negative, settings)
        samples, contrast, settings = design.samples, design.contrast, design.settings
        prepared = prepare(design, samples)
        if len(unusable := np.setdiff1d(design.forced[design.forced >= 0], prepared.kept)):
            raise SettingsError(
                f"{some_of(design.names_of(unusable))} cannot be included: it is constant, "
                "measured too rarely, or filtered out."
            )
        candidates = choose_candidates(design, samples, prepared)
        folds = folds_for(samples, settings)
        names = pd.Index(design.names_of(candidates.members), name="Feature")
        notes = [*design.notes, *candidates.notes]
        if left := [
            name
            for name in settings.candidates or ()
            if name not in names and name not in settings.exclude
        ]:
            notes.append(f"Among those dropped are the candidates {some_of(left)}.")
        if settings.folds == "loo" and settings.metric == "sens":
            notes.append("Leave-one-out biases this measure downwards; AUC has no such bias.")
        if settings.folds != "loo" and (n_folds := folds.max() + 1) < settings.folds:
            unit = "group" if settings.groups else "sample"
            notes.append(f"Used {n_folds} folds, one for each {unit} of the smaller class.")
        by_sample = pd.DataFrame(folds.T, contrast.samples).rename_axis(columns="Repeat")
        return cls(
            **vars(
                Trial.of(settings, candidates.rules, candidates.values, samples.is_positive, folds)
            ),
            data_name=data.name,
            positive=contrast.positive,
            negative=contrast.negative,
            candidates=names,
            samples=pd.DataFrame(
                {"is_positive": samples.is_positive, "unit": samples.units}, contrast.samples
            ),
            values=candidates.values,
            folds=by_sample.take(np.argsort(contrast.rows)),
            notes=tuple(notes),
            source=data,
        )

    @property
    def classifier_title(self) -> str:
        return title_of(self.settings.classifier)

    @property
    def data_hash(self) -> str:
        return self.source if isinstance(self.source, str) else self.source.hash

    @property
    def has_data(self) -> bool:
        return not isinstance(self.source, str)

    @property
    def data(self) -> Dataset:
        if isinstance(self.source, str):
            raise InputError(
                f"This needs the data that the result came from, {self.data_name}. Load them too: "
                "in Python, give them to load_result."
            )
        return self.source

    @property
    def design(self) -> Design:
        return Design.of(self.data, self.positive, self.negative, self.settings)

    @property
    def selection(self) -> Selection:
        return Selection.of(self.data, self.positive, self.negative, self.settings)

    def with_data(self, data: Dataset | None) -> "Study":
        data = None if data is None else data.as_hashed(self.data_hash)
        if data is not None and data.hash != self.data_hash:
            raise InputError(
                f"This result came from other data than {data.name}: its values, names or sample "
                f"columns differ from those of {self.data_name} at the time."
            )
        kept = () if data else tuple(self.symbols.fillna(""))
        return replace(self, source=data or self.data_hash, kept_symbols=kept)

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

    @cached_property
    def slot_samples(self) -> np.ndarray:
        """Each slot's place in `samples`."""
        return self.order[self.problem.splits.samples]
