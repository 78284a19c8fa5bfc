"""One file as it was read, before it meets the other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.common.words import counted, some_of
from kscreen.data.dataset import Source
from kscreen.io.cells import Marks, as_array, as_numbers, number_texts
from kscreen.io.limits import MOST_NAMES

ROWS, COLUMNS, LONG = "rows", "columns", "long"
UNTITLED = "untitled"


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    source: Source = Source("", 0)
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()  # to choose from, if there are several
    sheet: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Labels(Table):
    """What is known of each sample, as text. The sample names are one of the columns."""

    frame: pd.DataFrame
    delimiter: str = ""
    is_in_order: bool = False  # whether it names no samples, but follows the matrix
    are_quantities: bool = False  # whether the format says that no column holds classes


@dataclass(frozen=True, eq=False)
class Axis:
    """The rows of a matrix, or its columns: their names, and the text that describes each."""

    names: pd.Index
    about: pd.DataFrame
    at: Places  # where each is in the matrix's `values`
    places: Places  # and where in the file
    title: str = ""  # of the names
    text_places: dict[str, int] = field(default_factory=dict)  # in the file, by title

    @classmethod
    def of(
        cls, names: Any, about: pd.DataFrame | None = None, places: Any = None, **more: Any
    ) -> "Axis":
        at = np.arange(len(names))
        about = text_table([], len(names)) if about is None else about
        return cls(
            pd.Index(names, dtype="str"),
            about,
            at,
            at if places is None else np.asarray(places),
            **more,
        )

    def __len__(self) -> int:
        return len(self.names)

    def take(self, kept: Mask) -> "Axis":
        return self if kept.all() else self.in_order(np.flatnonzero(kept))

    def in_order(self, order: Places) -> "Axis":
        about = self.about.take(order).reset_index(drop=True)
        names, at, places = self.names[order], self.at[order], self.places[order]
        return replace(self, names=names, about=about, at=at, places=places)

    def with_text(self, columns: Iterable[tuple[str, Any]]) -> "Axis":
        own = [(str(title), cells) for title, cells in self.about.items()]
        return replace(self, about=text_table([*own, *columns], len(self)))

    def without_text(self, titles: Iterable[str]) -> "Axis":
        titles = list(titles)
        return replace(self, about=self.about.drop(columns=titles)) if titles else self

    def renamed(self, names: Any, title: str) -> "Axis":
        """The former names stay as text, if they have a title."""
        axis = self.with_text([(self.title, self.names)]) if self.title else self
        return replace(axis, names=pd.Index(names, dtype="str").rename(None), title=title)

    def numbered(self) -> "Axis":
        return self.renamed([f"row {number + 1}" for number in range(len(self))], "")

    def named_by(self, title: str) -> "Axis":
        return self.without_text([title]).renamed(self.about[title], title)


class Words(NamedTuple):
    """The cells among the numbers that are neither a number nor a gap."""

    rows: Places
    columns: Places
    codes: Places  # the place of each in `texts`
    texts: list[str]

    @classmethod
    def of(cls, rows: Any = (), columns: Any = (), cells: Any = ()) -> "Words":
        encoded = pa.array(cells, pa.string()).dictionary_encode()
        rows, columns, codes = (np.asarray(at, np.intp) for at in (rows, columns, encoded.indices))
        return cls(rows, columns, codes, [text.strip() for text in encoded.dictionary.to_pylist()])

    @classmethod
    def joined(cls, pieces: list["Words"]) -> "Words":
        if not (pieces := [piece for piece in pieces if piece.texts]):
            return cls.of()
        places: dict[str, int] = {}
        codes = [
            np.array([places.setdefault(text, len(places)) for text in piece.texts])[piece.codes]
            for piece in pieces
        ]
        rows, columns = np.hstack([[piece.rows, piece.columns] for piece in pieces])
        return cls(rows, columns, np.concatenate(codes), list(places))

    def take(self, kept: Mask) -> "Words":
        if kept.all():
            return self
        return Words(self.rows[kept], self.columns[kept], self.codes[kept], self.texts)

    @property
    def distinct(self) -> list[str]:
        return [self.texts[code] for code in np.flatnonzero(np.bincount(self.codes)).tolist()]


@dataclass(frozen=True, eq=False, kw_only=True)
class Matrix(Table):
    """The numbers as the file lays them out, and the text beside and among them.

    Rows and columns that are set aside leave their axis but stay in `values`, so that a large
    matrix is copied once at most. Most methods are for columns: see `on_rows`.
    """

    values: Floats
    rows: Axis
    columns: Axis
    words: Words = Words.of()
    samples_in: str | None = None  # ROWS or COLUMNS, if the format fixes it
    likely_in: str | None = None  # the same, if another sheet describes the features
    marks: Marks = Marks()
    delimiter: str = ""
    labels: Labels | None = None  # from another sheet of the same file
    fixed: frozenset[str] = frozenset()  # the titles whose role is not left to guessing
    markers: frozenset[str] = frozenset()  # those of them that a panel needs, to call every sample
    ignored: tuple[tuple[str, list[str]], ...] = ()  # each reason, and the titles that it took
    measures: tuple[str, ...] = ()  # to choose from, the one in use first
    is_zero_low: bool = False

    def noting(self, *notes: str) -> "Matrix":
        return replace(self, notes=(*self.notes, *notes))

    def transposed(self) -> "Matrix":
        words = self.words._replace(rows=self.words.columns, columns=self.words.rows)
        return replace(
            self, values=self.values.T, rows=self.columns, columns=self.rows, words=words
        )

    def on_rows(self, change: Callable[..., "Matrix"], *arguments: Any) -> "Matrix":
        """Do to the rows what `change` does to columns."""
        return change(self.transposed(), *arguments).transposed()

    def numbers(self, columns: Any = slice(None)) -> Floats:
        """Return some columns, or all. A run of rows or columns needs no copy."""
        rows, places = _as_slice(self.rows.at), _as_slice(self.columns.at[columns])
        if isinstance(rows, slice) or isinstance(places, slice):
            return self.values[rows, places]
        return self.values[np.ix_(rows, places)]

    def words_in_use(self) -> Words:
        """Return the words by their place on the axes."""
        if not self.words.texts or all(
            np.array_equal(axis.at, np.arange(count))
            for axis, count in zip((self.rows, self.columns), self.values.shape, strict=True)
        ):
            return self.words
        rows, columns = (np.full(count, -1) for count in self.values.shape)
        rows[self.rows.at] = np.arange(len(self.rows))
        columns[self.columns.at] = np.arange(len(self.columns))
        words = self.words._replace(rows=rows[self.words.rows], columns=columns[self.words.columns])
        return words.take((words.rows >= 0) & (words.columns >= 0))

    def texts(self, columns: Places) -> list[pa.Array]:
        """Return some columns as text."""
        words, found = self.words_in_use(), []
        texts = pa.array(words.texts, pa.string())
        for at, numbers in zip(columns, self.numbers(columns).T, strict=True):
            cells, own = number_texts(numbers), words.take(words.columns == at)
            places = np.arange(len(cells))
            places[own.rows] = len(cells) + own.codes
            found.append(pa.concat_arrays([cells, texts]).take(places))
        return found

    def unless_fixed(self, marked: Mask) -> Mask:
        return marked & ~self.columns.names.isin(self.fixed) if self.fixed else marked

    def as_text(self, marked: Mask) -> "Matrix":
        """Take columns out of the numbers, to describe the rows."""
        if not (places := np.flatnonzero(marked)).size:
            return self
        titles = [title or UNTITLED for title in self.columns.names[places]]
        rows = self.rows.with_text(zip(titles, self.texts(places), strict=True))
        added = rows.about.columns[-len(places) :]
        known = rows.text_places | dict(
            zip(added, self.columns.places[places].tolist(), strict=True)
        )
        rows = replace(rows, text_places=known)
        return replace(self, rows=rows, columns=self.columns.take(~marked))

    def as_numbers(self, titles: list[str]) -> "Matrix":
        """Make numbers of some columns of text. They go to their places in the file, or last."""
        if not titles:
            return self
        rows, columns, (n_rows, n_old) = self.rows, self.columns, self.values.shape
        cells = pa.concat_arrays([as_array(rows.about[title]) for title in titles])
        found, added = as_numbers(cells, self.marks), np.full((n_rows, len(titles)), np.nan)
        added[rows.at] = found.values.reshape(len(titles), -1).T
        which, where = np.nonzero(found.is_other.reshape(len(titles), -1))
        words = Words.of(rows.at[where], n_old + which, cells.filter(found.is_other))
        places = [rows.text_places.get(title, MOST_NAMES) for title in titles]
        columns = replace(
            columns,
            names=columns.names.append(pd.Index(titles, dtype="str")),
            about=columns.about.reindex(range(len(columns) + len(titles)), fill_value=""),
            at=np.append(columns.at, n_old + np.arange(len(titles))),
            places=np.append(columns.places, places),
        )
        return replace(
            self,
            values=np.hstack([self.values, added]),
            words=Words.joined([self.words, words]),
            rows=rows.without_text(titles),
            columns=columns.in_order(np.argsort(columns.places, kind="stable")),
        )

    def ignoring(self, marked: Mask, noun: str, reason: str) -> "Matrix":
        """Leave out columns, and say why: `reason` reads after "Left out 3 rows"."""
        if not marked.any():
            return self
        titles = self.columns.names[marked].tolist()
        return replace(self, columns=self.columns.take(~marked)).leaving_out(titles, noun, reason)

    def leaving_out(self, titles: list[str], noun: str, reason: str) -> "Matrix":
        """Only record that they are left out."""
        matrix = replace(self, ignored=(*self.ignored, (reason, titles)))
        return matrix.noting(f"Left out {counted(len(titles), noun)} {reason}: {some_of(titles)}.")


def _as_slice(places: Places) -> slice | Places:
    is_run = len(places) and (np.diff(places) == 1).all()
    return slice(places[0], places[-1] + 1) if is_run else places


def text_table(columns: Iterable[tuple[str, Any]], n_rows: int) -> pd.DataFrame:
    """Return titled columns of text. A repeated title is numbered."""
    frame: dict[str, Any] = {}
    counts: dict[str, int] = {}
    for title, cells in columns:
        unique = title
        while unique in frame:
            counts[title] = counts.get(title, 1) + 1
            unique = f"{title} ({counts[title]})"
        frame[unique] = pd.array(cells, "str", copy=False)
    return pd.DataFrame(frame, pd.RangeIndex(n_rows), copy=False)
