"""Families of columns: where each sample has several measures, one is taken."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from kscreen.common.words import some_of
from kscreen.errors import ChoiceError, InputError
from kscreen.io.decoration import (
    is_quantity,
    may_be_decorated,
    means_undetected_by_zero,
    measure_and_name,
    rank_of,
)
from kscreen.io.tables import Matrix
from kscreen.io.titles import ABOUT_FEATURES, SUMMARY_TITLES

Families = dict[str, dict[int, str]]  # for each measure, the name in each of its columns
BARE = "\0bare"  # the title of the names without their measure; no file can have it
_TITLES_TRIED, _MOST_OF = 300, 0.8
_OF_A_PEAK = re.compile(r"(?i)\b(?:rt|retention|s/n|fwhm|peak)\b")
_TOKEN_EDGES = re.compile(r"(?<![^\W_])|(?![^\W_])")


def families_of(matrix: Matrix, labelled: set[str]) -> Families:
    """Return the measures, best first. It is empty where the titles are plain names."""
    titles = matrix.columns.names
    if not any(map(may_be_decorated, titles[:: len(titles) // _TITLES_TRIED + 1])):
        return {}
    found: Families = defaultdict(dict)
    for at, title in enumerate(titles):
        if (parts := measure_and_name(title)) and not _is_total(parts[1]):
            found[parts[0]][at] = parts[1]
    found = {
        key: _without_derived(_without_totals(names), labelled) for key, names in found.items()
    }
    found = {measure: names for measure, names in found.items() if _is_family(measure, names)}
    ranked = sorted(found, key=lambda each: (not _has_values(matrix, found[each]), rank_of(each)))
    if not ranked or not is_quantity(ranked[0]):
        return {}
    # Titles that the labels or a panel use are whole names.
    named = set(np.flatnonzero(titles.isin(labelled)).tolist())
    if titles.isin(matrix.markers).any() or not any(named <= found[each].keys() for each in ranked):
        return {}
    ranked.sort(key=lambda each: not named <= found[each].keys())
    families = {measure: found[measure] for measure in ranked}
    families |= _other_measures(titles, families)
    n_plain = len(titles) - int(ABOUT_FEATURES.among(titles).sum())
    return families if len(families) > 1 or 2 * len(found[ranked[0]]) > n_plain else {}


def _is_total(name: str) -> bool:
    return name in SUMMARY_TITLES or name.strip(".()").casefold() in ("combined", "min", "max")


def _without_derived(names: dict[int, str], labelled: set[str]) -> dict[int, str]:
    """Where nearly every name recurs with the same addition, that is part of another measure."""
    own, additions = set(names.values()), {}
    for at, name in names.items():
        if name not in labelled and (inner := _name_within(name, own, name)):
            additions[at] = name.replace(inner, "", 1)
    counts, n_plain = Counter(additions.values()), len(names) - len(additions)
    derived = {at for at, added in additions.items() if counts[added] > max(2, n_plain / 2)}
    return {at: name for at, name in names.items() if at not in derived}


def _without_totals(names: dict[int, str]) -> dict[int, str]:
    """MaxQuant's '1' is the total of '1 A' and '1 B', or of 'A___1' and 'B___1'."""
    ends = {
        part
        for name in names.values()
        if len(name) > 2
        for part in (name.split()[0], name.partition("___")[2])
    }
    return {at: name for at, name in names.items() if len(name) > 2 or name not in ends}


def _is_family(measure: str, names: dict[int, str]) -> bool:
    """'Area_1' and 'Area_2' may well be the names of two samples."""
    are_numbers = all(name.isdecimal() and len(name) < 3 for name in names.values())
    return len(names) > 1 and not (are_numbers and measure.isalpha() and len(measure) < 8)


def _has_values(matrix: Matrix, names: dict[int, str]) -> bool:
    return bool(np.nan_to_num(matrix.numbers(list(names)[:3])).any())


def _other_measures(titles: pd.Index, known: Families) -> Families:
    """Whatever else is written around nearly all the names is a measure too."""
    names = set(next(iter(known.values())).values())
    taken = {at for family in known.values() for at in family}
    found: Families = defaultdict(dict)
    for at, title in enumerate(titles):
        if at not in taken and (name := _name_within(title, names)):
            measure = " ".join(title.replace(name, " ", 1).strip(" ._:-").split())
            found[measure or "plain"][at] = name
    return {
        measure: family
        for measure, family in found.items()
        if measure not in known and len(family) >= max(2, _MOST_OF * len(names))
    }


def _name_within(title: str, names: set[str], but: str = "") -> str | None:
    edges = [found.start() for found in _TOKEN_EDGES.finditer(title)][:60]
    parts = (title[start:end] for start in edges for end in edges if start < end)
    return max((part for part in parts if part in names and part != but), key=len, default=None)


def with_one_measure(
    matrix: Matrix, families: Families, measure: str | None, are_samples: bool
) -> Matrix:
    """The names that are left once the measure is stripped go into `columns.about[BARE]`."""
    # 'CD4 count' and 'CD4 percent' are two features, but a peak's area and its time are one.
    if not are_samples and not any(map(_OF_A_PEAK.search, [*families][1:])):
        families = {}
    require_measure(measure, tuple(families), matrix.source.name)
    if not families:
        return matrix
    measure = measure or next(iter(families))
    titles, chosen = matrix.columns.names, families[measure]
    bare = [chosen.get(at, title) for at, title in enumerate(titles)]
    is_chosen, is_member = np.zeros((2, len(titles)), bool)
    is_chosen[list(chosen)] = True
    is_member[[at for family in families.values() for at in family]] = True
    is_other = matrix.unless_fixed(is_member & ~is_chosen)
    others = [each for each in families if each != measure]
    matrix = replace(
        matrix,
        columns=matrix.columns.with_text([(BARE, bare)]).take(~is_other),
        measures=(measure, *others),
        is_zero_low=means_undetected_by_zero(measure),
    )
    if are_samples:
        matrix = matrix.as_text(matrix.unless_fixed(~is_chosen[~is_other]))
        own = [t for t in matrix.rows.about if _name_within(str(t), set(chosen.values()))]
        matrix = replace(matrix, rows=matrix.rows.without_text(map(str, own)))
    return matrix.noting(note_on_measure(measure, others))


def require_measure(measure: str | None, options: tuple[str, ...], file: str) -> None:
    if measure is None or measure in options:
        return
    if not options:
        raise InputError(f"{file} has one measure for each sample, so there is none to choose.")
    raise ChoiceError(f"{file} has no measure '{measure}'. Choose one", "measure", options)


def note_on_measure(measure: str, others: list[str]) -> str:
    note = f"The values are the measure '{measure}'"
    note += ", where a zero means not detected." if means_undetected_by_zero(measure) else "."
    return f"{note} The file also has {some_of(others, 3)}." if others else note
