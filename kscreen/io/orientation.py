"""Whether a matrix has its samples in rows or in columns."""

import re
from collections.abc import Callable, Collection

import pandas as pd

from kscreen.data.labels import looks_like_classes
from kscreen.data.names import n_alike, n_matching
from kscreen.errors import ChoiceError
from kscreen.io.decoration import is_from_software
from kscreen.io.families import Families
from kscreen.io.odd import describing_samples, share_of_genes
from kscreen.io.tables import COLUMNS, ROWS, UNTITLED, Axis, Matrix
from kscreen.io.titles import (
    ABOUT_FEATURES,
    ABOUT_SAMPLES,
    ANY_NAME_TITLES,
    CLASS_TITLES,
    COUNTER_TITLES,
    FEATURE_TITLES,
    SAMPLE_TITLES,
    SUBJECT_TITLES,
    SUMMARY_TITLES,
    is_like_a_molecule,
)

_LIKE_A_SAMPLE = re.compile(
    r"(?i)(?:s|pt|sample|patient|subj(?:ect)?|case|control|ctrl|donor|mouse)[ _.-]?\d+(?:[ _.-].*)?"
    r"|(?:gsm|[sed]rr)\d{4}.*|tcga[-.].*|.*\.(?:bam|raw|mzml|cel)\b.*"
)
_LIKE_A_FEATURE = re.compile(
    r"(?i)(?:ens[a-z]*[gtp]\d{6}|cg\d{6}|(?:otu|asv|feat(?:ure)?|gene|oid|ilmn)_?\d|[a-z]{3}-mir).*"
    r"|.*_at"
)
_NEAR_AN_END, _NAMES_SAMPLED = 20, 50
_DECISIVE = 2
_MORE_THAN_A_STUDY = 1000  # samples


def find_samples(
    matrix: Matrix, labelled: list[pd.Series], across: Collection[str], families: Families
) -> str:
    """Return ROWS or COLUMNS.

    Each of `labelled` may hold the names of the samples. `across` are titles that are known to
    have a cell for each sample, such as the class column or a panel's markers.
    """
    bare = list(next(iter(families.values()), {}).values())
    if any(2 * n_matching(bare, names) > min(len(bare), len(names)) for names in labelled if bare):
        return COLUMNS
    if found := matrix.samples_in or _by_names(matrix, labelled) or _by_titles(matrix, across):
        return found
    return (
        matrix.likely_in
        or by_looks(matrix, any(map(is_from_software, [*families][:1])))
        or _by_habit(matrix, bool(labelled))
    )


def _by_names(matrix: Matrix, labelled: list[pd.Series]) -> str | None:
    """Numbered features can match numbered samples, so the rows must also match more fully."""
    rows, columns = matrix.rows, matrix.columns
    for count in (n_alike, n_matching) if labelled else ():  # The second is slower.
        in_columns = _n_named(columns, labelled, count)
        if in_columns / len(columns) >= len(labelled[0]) / len(rows):  # Rows could do no better.
            return COLUMNS
        in_rows = _n_named(rows, labelled, count)
        if in_rows >= in_columns and in_rows / len(rows) > in_columns / len(columns):
            return ROWS
        if in_columns:
            return COLUMNS
    return None


def _n_named(axis: Axis, labelled: list[pd.Series], count: Callable[..., int]) -> int:
    others = [cells for _, cells in axis.about.items() if 2 * cells.nunique() > len(cells)]
    return max(count(names, known) for names in (axis.names, *others) for known in labelled)


def _by_titles(matrix: Matrix, across: Collection[str]) -> str | None:
    if not across:
        return None
    in_columns, in_rows = (
        int(own.names.isin(across).sum() + other.about.columns.isin(across).sum())
        for own, other in ((matrix.columns, matrix.rows), (matrix.rows, matrix.columns))
    )
    return None if in_columns == in_rows else ROWS if in_columns > in_rows else COLUMNS


def by_looks(matrix: Matrix, has_families: bool = False) -> str | None:
    """Weigh what the titles and names say. Each sign for rows is one against columns."""
    lead = _signs_of_rows(matrix) - _signs_of_rows(matrix.transposed()) - 2 * has_families
    if abs(lead) < _DECISIVE:
        lead += 3 * (share_of_genes(matrix.columns.names) > 0.5)
        lead -= 3 * (share_of_genes(matrix.rows.names) > 0.5)
    return None if abs(lead) < _DECISIVE else ROWS if lead > 0 else COLUMNS


def _signs_of_rows(matrix: Matrix) -> int:
    rows, names = matrix.rows, matrix.columns.names
    ends = {*names[:_NEAR_AN_END], *names[-_NEAR_AN_END:]}
    signs = sum(map(_sign_of_title, {*rows.about.columns, *ends}))
    # The corner may as well say what the header holds.
    signs += -3 if rows.title in FEATURE_TITLES else rows.title in SUBJECT_TITLES
    some = rows.names[:: len(rows) // _NAMES_SAMPLED + 1].tolist()
    looks = (_LIKE_A_SAMPLE.fullmatch, 3), (_LIKE_A_FEATURE.fullmatch, -3), (is_like_a_molecule, -3)
    for is_like, sign in looks:
        signs += sign * (2 * sum(bool(is_like(name)) for name in some) > len(some))
    return signs


def _sign_of_title(title: str) -> int:
    if any(title in vague for vague in (ANY_NAME_TITLES, COUNTER_TITLES, SUMMARY_TITLES)):
        return 0
    return 2 if title in CLASS_TITLES else (title in ABOUT_SAMPLES) - (title in ABOUT_FEATURES)


def _by_habit(matrix: Matrix, has_labels: bool) -> str:
    rows, columns, file = matrix.rows, matrix.columns, matrix.source.name
    about = [title for title in rows.about if title not in ABOUT_FEATURES]
    if rows.title in FEATURE_TITLES or has_labels:
        return COLUMNS
    if len(columns.about.columns.drop([UNTITLED] if about else [], errors="ignore")):
        return COLUMNS
    if len(columns) > max(_MORE_THAN_A_STUDY, 10 * len(rows)):
        return ROWS
    is_of_samples = rows.title in SAMPLE_TITLES
    if is_of_samples and (about or len(columns) > len(rows) or rows.title in SUBJECT_TITLES):
        return ROWS
    if (is_of_samples or rows.title in ANY_NAME_TITLES) and len(rows) < _MORE_THAN_A_STUDY:
        if describing_samples(matrix).any():
            return ROWS
        if is_of_samples and not describing_samples(matrix.transposed()).any():
            question = f"'{rows.title}' in {file} may title its first column or its first row"
            raise ChoiceError(
                f"{question}. Say where the samples are", "samples_in", (ROWS, COLUMNS)
            )
    for title in about:
        if looks_like_classes(rows.about[title]):
            raise ChoiceError(
                f"Column '{title}' of {file} may hold the classes of samples, or describe "
                "features. Say where the samples are",
                "samples_in",
                (ROWS, COLUMNS),
            )
    return COLUMNS
