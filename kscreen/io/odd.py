"""The odd ones out: columns of numbers that stand beside the measurements, and are none.

One differs from the block in its title, its place or its values. A known gene, or a name like its
neighbours', is never odd.
"""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.genes.tables import known_symbols
from kscreen.io.names import shape_of
from kscreen.io.tables import Matrix
from kscreen.io.titles import ABOUT_FEATURES, ABOUT_SAMPLES, FEATURE_TITLES

_COLUMNS_SAMPLED, _ROWS_SAMPLED, _MOST_AT_AN_END = 100, 400, 40
_FEWEST_ROWS, _FEWEST_IN_A_COUNT = 5, 8
_LONG_RUN, _LARGE_BLOCK = 50, 200
_RARE, _NEARLY_ALL = 0.02, 0.9
_LARGEST_CODE, _LARGEST_SCORE = 9, 150
_TITLE_TRAITS = [re.compile(each) for each in (r"^\D+$", r"[ _]", r"^[a-z]", r"^\D*[a-z]\D*$")]


def describing_samples(matrix: Matrix) -> Mask:
    """Mark the odd columns of a matrix that has a column for each feature."""
    are_declared = matrix.columns.title in FEATURE_TITLES

    def is_odd(block: "_Block", at: int) -> bool:
        by_title, by_values = block.has_odd_title(at), block.has_odd_values(at)
        if are_declared:
            return by_title and by_values
        return (by_title and (by_values or block.has_one_pattern)) or block.holds_scores(at)

    marked = _odd_columns(matrix, ABOUT_SAMPLES.among(matrix.columns.names), is_odd)
    return marked & ~_are_genes(matrix.columns.names, marked)


def describing_features(matrix: Matrix) -> Mask:
    """Mark the odd columns of a matrix that has a column for each sample."""

    def is_odd(block: "_Block", at: int) -> bool:
        # A sample may have any name, so that alone is no reason.
        return block.has_odd_title(at) and (block.has_odd_values(at) or block.stands_apart(at))

    return _odd_columns(matrix, ABOUT_FEATURES.among(matrix.columns.names), is_odd)


def _odd_columns(matrix: Matrix, is_known: Mask, is_odd: Callable[["_Block", int], bool]) -> Mask:
    if is_known.all():
        return is_known
    is_known = matrix.unless_fixed(is_known)
    is_outside = _outside_the_block(matrix, is_known)
    block = _Block(matrix, np.flatnonzero(~is_known & ~is_outside))
    marked = is_known.copy()
    for at in np.flatnonzero(is_outside & ~is_known).tolist():
        marked[at] = not block.has_name_like(at)
    n_inward = min(_MOST_AT_AN_END, (len(block.places) - 1) // 2)
    for end in (block.places[:n_inward], block.places[::-1][:n_inward]):
        for at in end.tolist():
            if block.has_name_like(at) or not (
                block.counts_or_sums(at, marked) or is_odd(block, at)
            ):
                break
            marked[at] = True
    return marked


def _outside_the_block(matrix: Matrix, is_known: Mask) -> Mask:
    """Text and known titles part the numbers into runs. The longest run is the block."""
    at = matrix.columns.at
    places = matrix.rows.text_places.values()
    runs = np.searchsorted(np.sort([*places, *at[is_known]]), at, "right")
    sizes = np.bincount(runs[~is_known], minlength=runs.max() + 1)
    longest = len(sizes) - 1 - int(sizes[::-1].argmax())
    is_long = sizes >= min(_LONG_RUN, max(10, sizes[longest] / 2))  # another assay, or panel
    return np.asarray((runs != longest) & ~is_long[runs])


def _are_genes(names: pd.Index, wanted: Mask) -> Mask:
    """Other species' symbols differ in case, and so count only among their like."""
    marked = np.zeros(len(names), bool)
    titles = names[wanted]
    if not titles.str.fullmatch(r"[A-Z][A-Za-z\d-]*").any():
        return marked
    if share_of_genes(names) > 0.5:
        titles = titles.where(titles.str.islower(), titles.str.upper())
    marked[wanted] = [title in known_symbols() for title in titles]
    return marked


def share_of_genes(names: pd.Index) -> float:
    some = names[:: len(names) // _COLUMNS_SAMPLED + 1]
    return sum(name.upper() in known_symbols() for name in some) / len(some)


class _Block:
    """What the measurements are like, from a sample of those away from the ends."""

    def __init__(self, matrix: Matrix, places: Places) -> None:
        self.places, self._matrix = places, matrix
        self._names = matrix.columns.names
        near = [*places[:_MOST_AT_AN_END], *places[-_MOST_AT_AN_END:]]
        spaced = places[:: len(places) // _COLUMNS_SAMPLED + 1]
        self._shapes = Counter(map(shape_of, self._names[np.union1d(spaced, near)]))
        trimmed = len(spaced) // 4 if len(places) < _LARGE_BLOCK else 1
        self._inner = spaced[trimmed : len(spaced) - trimmed]
        self._titles = self._names[self._inner].tolist()

    def has_name_like(self, at: int) -> bool:
        name = self._names[at]
        if self._shapes[shape_of(name)] > (at in self.places):
            return True
        n_alike = sum(title[-3:] == name[-3:] and title != name for title in self._titles)
        return "_" in name[-3:] and n_alike > len(self._titles) / 2  # as 'AFFX-BioB-M_at'

    @property
    def has_one_pattern(self) -> bool:
        n_alike = sum(self._shapes[shape_of(title)] > 2 for title in self._titles)
        return len(self.places) >= _LARGE_BLOCK or n_alike >= _NEARLY_ALL * len(self._titles)

    def has_odd_title(self, at: int) -> bool:
        """Whether it is a plain word or phrase among codes."""
        name, others = self._names[at], [t for t in self._titles if t != self._names[at]]
        is_plain = re.search("[a-z]{2}", name) and re.fullmatch(r"\D+|.*[a-z] [a-z].*", name)
        return bool(is_plain) and any(
            trait.search(name)
            and sum(bool(trait.search(title)) for title in others) <= _RARE * len(others)
            for trait in _TITLE_TRAITS
        )

    def _own_and_others(self, at: int) -> tuple[Floats, Floats]:
        step = len(self._matrix.rows) // _ROWS_SAMPLED + 1
        rows, inner = self._matrix.rows.at[::step], self._inner[self._inner != at]
        others = self._matrix.values[np.ix_(rows, self._matrix.columns.at[inner])]
        return self._matrix.numbers([at]), others

    def _rare_traits(self, at: int) -> Mask:
        own, others = self._own_and_others(at)
        if (
            np.isfinite(own).sum() < _FEWEST_ROWS
            or not np.nan_to_num(own).any()
            or others.shape[1] < 2
        ):
            return np.zeros(4, bool)
        return np.asarray(_traits(own)[:, 0] & (_traits(others).mean(axis=1) <= _RARE))

    def has_odd_values(self, at: int) -> bool:
        return bool(self._rare_traits(at).any())

    def holds_scores(self, at: int) -> bool:
        """Whether it has small whole numbers, where the measurements are of another kind."""
        is_whole, is_code, is_constant, _ = self._rare_traits(at)
        largest = np.fmax.reduce(np.abs(self._matrix.numbers([at])), axis=None)
        return not is_constant and bool((is_whole and largest <= _LARGEST_SCORE) or is_code)

    def stands_apart(self, at: int) -> bool:
        """Whether it is of another size than the samples, or does not follow their profile."""
        own, others = self._own_and_others(at)
        table = pd.DataFrame(np.hstack([own[:: len(own) // _ROWS_SAMPLED + 1], others]))
        if len(table) < _FEWEST_ROWS or table.shape[1] < 3:
            return False
        size, *sizes = table.abs().mean()
        if size < min(sizes) / 10 or size > 10 * max(sizes):
            return True
        ranks = table.rank()
        likeness = pd.concat([ranks.iloc[:, 1:].mean(axis=1), ranks], axis=1).corr().iloc[0, 1:]
        return len(table) > 20 and likeness.iloc[0] < 0.4 < 0.8 < likeness.iloc[1:].median()

    def counts_or_sums(self, at: int, is_odd: Mask) -> bool:
        """Whether it numbers the rows, in some order and with few gaps, or is their total."""
        own = self._matrix.numbers([at])[:, 0]
        if len(own) < _FEWEST_ROWS or not np.isfinite(own).all():
            return False
        ascending = np.sort(own)
        steps = np.diff(ascending)
        if (ascending == np.rint(ascending)).all() and steps.min() >= 1:
            is_dense = len(own) >= _FEWEST_IN_A_COUNT and np.median(steps) == 1
            if is_dense or (np.diff(own) == 1).all():
                return True
        rest = self._matrix.columns.at[self.places[(self.places != at) & ~is_odd[self.places]]]
        sums = np.nansum(self._matrix.values[np.ix_(self._matrix.rows.at[:10], rest)], axis=1)
        return bool(sums.all() and np.allclose(sums, own[:10], rtol=2e-3))


def _traits(columns: Floats) -> Mask:
    """For each column: whether it is whole, holds only codes, is constant, or dips below zero."""
    is_gap = ~np.isfinite(columns)
    is_whole = ((columns == np.rint(columns)) | is_gap).all(axis=0) & ~is_gap.all(axis=0)
    lowest, highest = np.fmin.reduce(columns), np.fmax.reduce(columns)
    is_code = is_whole & (np.maximum(-lowest, highest) <= _LARGEST_CODE)
    return np.array([is_whole, is_code, lowest == highest, lowest < 0])
