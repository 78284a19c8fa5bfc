"""The data in use, and the rules for joining a newly loaded file to its partner."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd

from kscreen import io
from kscreen.common.words import keywords
from kscreen.data.dataset import MOST_CLASSES, Dataset
from kscreen.data.labels import MISSING_LABELS, looks_like_classes, with_others
from kscreen.data.samples import n_alike
from kscreen.errors import ChoiceError, InputError, SampleMismatchError
from kscreen.examples import example_named
from kscreen.io.platform import annotation_for
from kscreen.io.tables import Labels, Table
from kscreen.io.titles import CLASS_TITLES

MATRIX, LABELS = "data matrix", "class labels"
_CONTROL = re.compile(
    r"control|ctrl|normal|healthy|benign|untreated|neg|no(n|\b|_)|wt$|n$|0$|false$"
)
_SAME_STUDY, _MOST_LABEL_COLUMNS = 0.9, 1000


@dataclass(frozen=True, eq=False)
class File:
    table: Any  # a Matrix or Labels
    path: Path  # It exists only if the table is one of several.
    options: dict[str, str]

    @classmethod
    def read(cls, kind: str, path: Path, name: str, options: dict[str, str]) -> "File":
        read: Callable[..., Table] = io.read_matrix if kind == MATRIX else io.read_labels
        table = read(path, name, **options)
        if isinstance(table, Labels) and not _may_hold_classes(table.frame):
            raise InputError(
                f"No column of {name} holds classes. If it is the data matrix, load it with Load "
                "data matrix."
            )
        return cls(table, path, options)


def _may_hold_classes(frame: pd.DataFrame) -> bool:
    return frame.shape[1] <= 2 or any(
        title in CLASS_TITLES or (cells.nunique() <= MOST_CLASSES and looks_like_classes(cells))
        for title, cells in list(frame.items())[:_MOST_LABEL_COLUMNS]
    )


@dataclass(frozen=True, eq=False)
class Loaded:
    """The data in use, and the files behind it, either of which may be replaced alone."""

    data: Dataset
    samples_in: str | None = None
    class_column: str | None = None
    class_columns: tuple[str, ...] = ()
    files: dict[str, File] = field(default_factory=dict)
    choices: dict[str, str] = field(default_factory=dict)  # those that the user made
    example: str | None = None
    made_by: str = ""  # the code, for data that came from other data
    annotation: pd.DataFrame | None = None
    key: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of_example(cls, name: str) -> "Loaded":
        example = example_named(name)
        paths = {MATRIX: example.matrix, LABELS: example.labels}
        files = {kind: File.read(kind, path, path.name, {}) for kind, path in paths.items()}
        return replace(cls.of_files(files, {}, name), example=name, key=name)

    @classmethod
    def of_files(
        cls, files: dict[str, File], choices: dict[str, str], name: str | None = None
    ) -> "Loaded":
        joined = io.join(
            files[MATRIX].table,
            files[LABELS].table if LABELS in files else None,
            class_column=choices.get("class_column"),
            samples_in=choices.get("samples_in"),
            name=name,
        )
        return cls(*joined, files, choices)

    def annotated(self, table: pd.DataFrame) -> "Loaded":
        genes = annotation_for(self.data.features.index, table)
        return replace(self, data=self.data.with_annotation(genes), annotation=table)

    @property
    def code(self) -> str:
        if self.annotation is None:
            return self._loading_code
        genes = f"ks.annotate(data, {self.annotation.attrs['name']!r})"
        return f"{self._loading_code}\ndata = data.with_annotation({genes})"

    @property
    def _loading_code(self) -> str:
        if self.made_by:
            return self.made_by
        if self.example:
            return f"data = ks.example({self.example!r})"
        if not self.files:
            return "# data is the Dataset that the dashboard was given"
        options = self.files[MATRIX].options | self.choices
        if LABELS in self.files and "sheet" in self.files[LABELS].options:
            options["labels_sheet"] = self.files[LABELS].options["sheet"]
        arguments = [*(repr(source.name) for source in self.data.sources), keywords(options)]
        return f"data = ks.load({', '.join(filter(None, arguments))})"

    def class_sizes(self, positive: str) -> dict[str, int]:
        """The classes and, where there are over two, all but the positive one as one more."""
        sizes = self.data.classes
        return with_others(sizes, positive) if len(sizes) > 2 else sizes

    @property
    def likely_classes(self) -> tuple[str, str]:
        """Guess positive and negative: controls by their name, otherwise cases are the rarer."""
        pair = list(self.data.classes)[:2][::-1]
        positive = (
            example_named(self.example).positive if self.example else min(pair, key=_is_control)
        )
        return positive, next((name for name in pair if name != positive), positive)


def _is_control(name: str) -> bool:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return bool(_CONTROL.match(plain.lower()))


def partner_of(kind: str) -> str:
    return LABELS if kind == MATRIX else MATRIX


def replace_file(loaded: Loaded, kind: str, file: File) -> Loaded:
    """Swap one file of the data in use, unless the new one seems to be of another study."""
    files = loaded.files | {kind: file}
    choices = {
        key: value
        for key, value in loaded.choices.items()
        if (key == "samples_in") == (kind == LABELS)
    }
    try:
        replaced = Loaded.of_files(files, choices)
    except ChoiceError as error:
        raise SampleMismatchError(f"{error.question}.") from None
    if kind == MATRIX:
        n_expected = len(loaded.data.samples)
        n_matched = n_alike(replaced.data.samples.index, loaded.data.samples.index)
    else:
        column = file.table.frame.get(replaced.class_column, file.table.frame.iloc[:, 0])
        n_expected = int((~column.str.casefold().isin(MISSING_LABELS)).sum())
        n_matched = len(replaced.data.samples)
    if n_matched < _SAME_STUDY * n_expected:
        raise SampleMismatchError(f"Only {n_matched:,} of {n_expected:,} sample names match.")
    return replaced
