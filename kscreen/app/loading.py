"""The data in use, and the files behind them."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from hashlib import file_digest
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd

from kscreen import io
from kscreen.app.code import call_code
from kscreen.data.dataset import Dataset
from kscreen.data.labels import of_the_study, with_others
from kscreen.errors import InputError
from kscreen.examples import example_named
from kscreen.io.class_column import class_options
from kscreen.io.joining import Reading
from kscreen.io.platform import annotation_for
from kscreen.io.tables import Labels, Table

MATRIX, LABELS = "data matrix", "class labels"
_CONTROL = re.compile(
    r"control|ctrl|normal|healthy|benign|untreated|neg|no(n|\b|_)|wt$|n$|0$|false$"
)
_MOST_LABEL_COLUMNS, _MOST_OUTCOMES = 1000, 8

Choices = dict[str, Any]  # keywords of `load`


@dataclass(frozen=True, eq=False)
class File:
    table: Any  # a Matrix or Labels
    path: Path  # It exists only if the table is one of several.
    options: dict[str, str]
    digest: str

    @classmethod
    def read(cls, kind: str, path: Path, name: str, options: dict[str, str]) -> "File":
        read: Callable[..., Table] = io.read_matrix if kind == MATRIX else io.read_labels
        table = read(path, name, **options)
        if isinstance(table, Labels):
            _require_labels(table)
        with path.open("rb") as stream:
            return cls(table, path, options, file_digest(stream, "sha256").hexdigest())

    @property
    def name(self) -> str:
        return str(self.table.source.name)

    def is_same_as(self, other: "File | None") -> bool:
        return other is not None and (self.digest, self.options) == (other.digest, other.options)


def _require_labels(labels: Labels) -> None:
    """Refuse what can only be a matrix: a table of many columns, none of them classes."""
    frame = labels.frame.iloc[:, :_MOST_LABEL_COLUMNS]
    if frame.shape[1] > _MOST_OUTCOMES and not class_options(frame):
        raise InputError(
            f"No column of {labels.source.name} holds classes. If it is the data matrix, load it "
            "with Load data matrix."
        )


Files = dict[str, File]


@dataclass(frozen=True, eq=False)
class Loaded:
    """The data in use, and the files behind it, either of which may be replaced alone."""

    data: Dataset
    reading: Reading | None = None
    files: Files = field(default_factory=dict)
    choices: Choices = field(default_factory=dict)  # those that the user made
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
    def of_files(cls, files: Files, choices: Choices, name: str | None = None) -> "Loaded":
        labels = files[LABELS].table if LABELS in files else None
        return cls(*io.join(files[MATRIX].table, labels, **choices, name=name), files, choices)

    def annotated(self, table: pd.DataFrame) -> "Loaded":
        genes = annotation_for(self.data.features.index, table)
        return replace(self, data=self.data.with_annotation(genes), annotation=table)

    @property
    def code(self) -> str:
        if self.annotation is None:
            return self._loading_code
        genes = call_code("annotate", "data", repr(self.annotation.attrs["name"]))
        return f"{self._loading_code}\ndata = data.with_annotation({genes})"

    @property
    def _loading_code(self) -> str:
        if self.made_by:
            return self.made_by
        if self.example:
            return f"data = {call_code('example', repr(self.example))}"
        if not self.files:
            return "# data is the Dataset that the dashboard was given"
        options = self.files[MATRIX].options | self.choices
        if LABELS in self.files and "sheet" in self.files[LABELS].options:
            options["labels_sheet"] = self.files[LABELS].options["sheet"]
        names = [repr(source.name) for source in self.data.sources]
        return f"data = {call_code('load', *names, options=options)}"

    def class_sizes(self, positive: str) -> dict[str, int]:
        """The classes and, where there are over two, all but the positive one as one more."""
        sizes = self.data.classes
        return with_others(sizes, positive) if len(sizes) > 2 else sizes

    @property
    def likely_classes(self) -> tuple[str, str]:
        """Guess positive and negative: controls by their name, otherwise cases are the rarer."""
        if not (pair := of_the_study(self.data.classes)[:2][::-1]):
            return "", ""
        positive = (
            example_named(self.example).positive if self.example else min(pair, key=_is_control)
        )
        return positive, next((name for name in pair if name != positive), positive)


def _is_control(name: str) -> bool:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return bool(_CONTROL.match(plain.lower()))
