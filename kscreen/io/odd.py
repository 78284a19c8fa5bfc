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
from kscreen.data.gene_tables import known_symbols
from kscreen.io.cells import bound_of
from kscreen.io.names import shape_of
from kscreen.io.tables import Matrix
from kscreen.io.titles import ABOUT_FEATURES, ABOUT_SAMPLES, FEATURE_TITLES, is_like_a_molecule

_COLUMNS_SAMPLED, _ROWS_SAMPLED, _MOST_AT_AN_END = 100, 400, 40
_FEWEST_ROWS, _FEWEST_IN_A_COUNT = 5, 8
_LONG_RUN, _LARGE_BLOCK, _MOST_SEARCHED = 50, 200, 2000
_RARE, _MOST, _NEARLY_ALL = 0.02, 0.75, 0.9
_LARGEST_CODE, _LARGEST_SCORE = 9, 150
_TITLE_TRAITS = [re.compile(each) for each in (r"^\D+$", r"[ _]", r"^[a-z]", r"^\D*[a-z]\D*$")]
_PHRASE = re.compile(r"[a-z]{2}.*[ _][A-Za-z(]|[A-Za-z][ _][a-z]{2}|^[a-z]+$")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_OF_A_GROUP = re.compile(r"(?i)(?<![a-z])(?:mean|avg|average|median|stdev)(?![a-z])")
_OF_A_PERSON_OR_RUN = re.compile(
    r"(?i)(?<![a-z])(?:score|scale|duration|time|days|weeks|months|years|size|height|weight|dose"
    r"|pressure|fraction used|[ie]c ?50|target)(?![a-z])|^(?-i:y)$"
)


def describing_samples(matrix: Matrix) -> Mask:
    """Mark the odd columns of a matrix that has a column for each feature."""
    are_declared = matrix.columns.title in FEATURE_TITLES

    def is_odd(block: "_Block", at: int) -> bool:
        name = matrix.columns.names[at]
        if block.has_word(_OF_A_PERSON_OR_RUN, at):
            return True
        if is_like_a_molecule(name) or _has_a_detection_limit(matrix, at):
            return False
        if block.has_odd_title(at) and block.has_odd_values(at):
            return True
        is_phrase = block.has_odd_title(at) and bool(_PHRASE.search(name))
        return not are_declared and (
            (is_phrase and block.has_one_pattern) or block.holds_scores(at)
        )

    marked = _odd_columns(matrix, ABOUT_SAMPLES.among(matrix.columns.names), is_odd)
    return marked & ~_are_genes(matrix.columns.names, marked)


def describing_features(matrix: Matrix) -> Mask:
    """Mark the odd columns of a matrix that has a column for each sample."""
    is_known = ABOUT_FEATURES.among(matrix.columns.names)
    annotations = [*matrix.columns.places[is_known], *_text_places(matrix)]

    def is_odd(block: "_Block", at: int) -> bool:
        """A sample may have any name, so that alone is no reason."""
        if block.has_word(_OF_A_GROUP, at):
            return True
        if matrix.markers or not (block.has_odd_title(at) or block.lacks_a_number(at)):
            return False
        own, middle = matrix.columns.places[[at, block.places[len(block.places) // 2]]]
        n_beyond = sum((place < own) == (own < middle) for place in annotations)
        return (
            (n_beyond > 1 and block.has_one_pattern)
            or block.has_odd_values(at)
            or block.stands_apart(at)
        )

    return _odd_columns(matrix, is_known, is_odd)


def _has_a_detection_limit(matrix: Matrix, at: int) -> bool:
    words = matrix.words_in_use()
    return any(bound_of(words.texts[code]) for code in np.unique(words.codes[words.columns == at]))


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
    for at in block.among_codes():
        marked[at] = marked[at] or block.counts_or_sums(at, marked) or is_odd(block, at)
    return marked


def _text_places(matrix: Matrix) -> list[int]:
    places = matrix.rows.text_places
    return [
        at
        for title, at in places.items()
        if title in matrix.rows.about and title not in matrix.fixed
    ]


def _outside_the_block(matrix: Matrix, is_known: Mask) -> Mask:
    """Text parts the numbers into runs, as does a known title near an end. The longest is it."""
    places, n_before = matrix.columns.places, np.cumsum(~is_known)
    is_near_an_end = 4 * np.minimum(n_before, n_before[-1] - n_before) <= n_before[-1]
    names = [matrix.rows.text_places.get(matrix.rows.title, -1)]
    borders = np.sort([*names, *_text_places(matrix), *places[is_known & is_near_an_end]])
    runs = np.searchsorted(borders, places)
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
        spaced = places[:: len(places) // _COLUMNS_SAMPLED + 1]
        trimmed = len(spaced) // 4 if len(places) < _LARGE_BLOCK else 1
        self._inner = spaced[trimmed : len(spaced) - trimmed]
        self._titles = self._names[self._inner].tolist()
        self._shapes = Counter(map(shape_of, self._titles))

    def has_name_like(self, at: int) -> bool:
        name = self._names[at]
        if self._shapes[shape_of(name)] > (at in self._inner):
            return True
        if is_like_a_molecule(name):
            return 2 * sum(map(bool, map(is_like_a_molecule, self._titles))) > len(self._titles)
        n_alike = sum(title[-3:] == name[-3:] and title != name for title in self._titles)
        return "_" in name[-3:] and n_alike > len(self._titles) / 2  # as 'AFFX-BioB-M_at'

    @property
    def has_one_pattern(self) -> bool:
        """Whether the names are numbered codes, or genes."""
        n_alike = sum(count for count in self._shapes.values() if count > 1)
        if n_alike >= _NEARLY_ALL * len(self._titles) or len(self.places) >= _LARGE_BLOCK:
            return True
        return share_of_genes(self._names[self._inner]) >= _NEARLY_ALL

    def among_codes(self) -> list[int]:
        """Return the few columns among numbered names that are named otherwise."""
        ((shape, count),) = self._shapes.most_common(1)
        if len(self.places) > _MOST_SEARCHED or count < _MOST * len(self._titles) or count < 3:
            return []
        names = self._names[self.places].tolist()
        others = [
            at for at, name in zip(self.places, names, strict=True) if shape_of(name) != shape
        ]
        return [at for at in others[:_MOST_AT_AN_END] if not self.has_name_like(at)]

    def _is_rare(self, has_trait: Callable[[str], object], at: int) -> bool:
        name = self._names[at]
        others = [title for title in self._titles if title != name]
        return bool(has_trait(name)) and sum(map(bool, map(has_trait, others))) <= _RARE * len(
            others
        )

    def has_word(self, words: re.Pattern[str], at: int) -> bool:
        return self._is_rare(lambda name: words.search(_HUMP.sub(" ", name)), at)

    def lacks_a_number(self, at: int) -> bool:
        return self._is_rare(_TITLE_TRAITS[0].search, at)

    def has_odd_title(self, at: int) -> bool:
        """Whether it is a plain word or phrase among codes."""
        name = self._names[at]
        is_plain = re.search("[a-z]{2}", name) and re.fullmatch(r"\D+|.*[a-z] [a-z].*", name)
        return bool(is_plain) and any(self._is_rare(trait.search, at) for trait in _TITLE_TRAITS)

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
        usual = _traits(others).mean(axis=1) > _RARE
        # Among counts, a few small numbers may just be a rare feature.
        if usual[0] and np.fmax.reduce(others).min() <= 10 * _LARGEST_CODE:
            usual[1] = True
        return np.asarray(_traits(own)[:, 0] & ~usual)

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
