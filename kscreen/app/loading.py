"""The data in use, and the rules for joining a newly loaded file to its partner."""

import re
import unicodedata
from dataclasses import dataclass, field
from uuid import uuid4

from kscreen import io
from kscreen.dataset import Dataset
from kscreen.errors import SampleMismatchError
from kscreen.examples import example_named
from kscreen.io.table import Table
from kscreen.samples import CLASS

MATRIX, LABELS = "data matrix", "class labels"
READERS = {MATRIX: io.read_matrix, LABELS: io.read_labels}
_CONTROL = re.compile(
    r"control|ctrl|normal|healthy|benign|untreated|neg|no(n|\b|_)|wt$|n$|0$|false$"
)
_SAME_STUDY = 0.9


@dataclass(frozen=True, eq=False)
class Loaded:
    """The data in use, and the files behind it, either of which may be replaced alone."""

    data: Dataset
    tables: dict[str, Table] = field(default_factory=dict)
    example: str | None = None
    key: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of_example(cls, name: str) -> "Loaded":
        files = example_named(name)
        tables = {MATRIX: io.read_matrix(files.matrix), LABELS: io.read_labels(files.labels)}
        return cls(io.join(tables[MATRIX], tables[LABELS], name), tables, example=name, key=name)

    @classmethod
    def of_tables(cls, tables: dict[str, Table]) -> "Loaded":
        return cls(io.join(tables[MATRIX], tables[LABELS]), tables)

    @property
    def code(self) -> str:
        if self.example:
            return f"data = ks.example({self.example!r})"
        if not self.tables:
            return "# data is the Dataset that the dashboard was given"
        return f"data = ks.load({', '.join(repr(source.name) for source in self.data.sources)})"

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


def replace_file(loaded: Loaded, kind: str, table: Table) -> Loaded:
    """Swap one file of the data in use, unless the new one seems to be of another study."""
    replaced = Loaded.of_tables(loaded.tables | {kind: table})
    n_matched = len(replaced.data.samples)
    if kind == MATRIX:
        n_expected = len(loaded.data.samples)
    else:
        n_expected = int(table.frame[CLASS].notna().sum())
    if n_matched < _SAME_STUDY * n_expected:
        raise SampleMismatchError(f"Only {n_matched:,} of {n_expected:,} sample names match.")
    return replaced
