"""Rows and columns that are no part of the study: controls, blanks, decoys and summaries."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kscreen.common.arrays import Mask
from kscreen.data.labels import is_technical, is_unknown
from kscreen.io.cells import as_array
from kscreen.io.layout import is_footnote
from kscreen.io.tables import Matrix
from kscreen.io.titles import CLASS_TITLES, SAMPLE_TYPE_TITLES, Titles

_ORDINARY = Titles(r"(?:study |test )?samples?|unk(?:n|nown)?(?: \d+)?|assay|")
_CONTROL = Titles(
    r"(?:(?:neg|pos)(?:ative|itive)?|plate|sample|interplate) (?:controls?|ctrl)(?: \d+)?",
    r"(?:standards?|std|cal|ipc|nrt|zero sample|controls? sample)(?: \d+)?",
)
_MAY_BE_OF_THE_STUDY = Titles("controls?|ctrl|negative|positive")
_CONTROL_NAMES = Titles(
    r"(?:control sample|sample control|(?:neg(?:ative)?|pos(?:itive)?|plate) c(?:ontrol|trl)"
    r"|ipc|calibrator)(?:[\W_\d].*)?"
)
_NUMBERED_CONTROL = Titles(r"control \d*")
_ASSAY_TYPES = Titles("code class|(?:assay|probe|control) type")
_CONTROL_ASSAY = r"(?i)positive|negative|spike.?in|ligation|.*(?:ctrl|control).*"
_DECOY_FLAGS = Titles("reverse|decoy|(?:potential )?contaminant|only identified by site")
_DECOYS = r"^(?:REV__|rev_|contam_|DECOY_)"
_SPIKE_INS = r"^(?:ERCC-\d{5}$|(?:POS|NEG)_[A-H](?:\(|$)|(?:Inc|Det|Ext|Amp) Ctrl)"
_UNASSIGNED = (  # reads that HTSeq, STAR, HUMAnN or MetaPhlAn could not place
    "^(?:(?:__)?(?:no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    "|N_(?:unmapped|multimapping|noFeature|ambiguous)"
    r"|(?:UNMAPPED|UNINTEGRATED|UNGROUPED|UNCLASSIFIED|Unassigned)(?:\|.*)?)$"
)
_TOTALS, _MEANS = Titles("total|sum|grand total"), Titles("mean|average")
_SPREADS = Titles(
    "sd|std|std? dev|sem|%?(?:cv|rsd) %?|median|count|(?-i:[Mm]in|[Mm]ax)"
)  # MAX is a gene
_DETECTION = Titles(r".*detection(?: p val(?:ue)?)?(?: \d+)?")
_COMPANION = re.compile(
    r"(?i)^norm(?:ali[sz]ed)?[ ._]|[ ._(]+(?:norm(?:ali[sz]ed)?|%? ?cv|sd|sem|status|flag)[ %)]*$"
)
_FEW, _FEW_WELLS, _VERY_FEW = 1 / 3, 0.2, 0.1


def by_type(table: pd.DataFrame) -> Mask | None:
    """Mark the samples that the table's own column of types calls controls, if it has one."""
    for title in filter(SAMPLE_TYPE_TITLES.__contains__, table.columns):
        cells = table[title]
        kinds = cells.unique().tolist()
        technical = [kind for kind in kinds if is_technical(kind)]
        controls = [kind for kind in kinds if kind in _CONTROL]
        doubtful = [kind for kind in kinds if kind in _MAY_BE_OF_THE_STUDY]
        rest = set(kinds) - {*technical, *controls, *doubtful}
        # Beside 'Patient' or 'Tumour', or in numbers, the controls are the study's own.
        if any(rest) and all(kind in _ORDINARY for kind in rest):
            is_doubtful = cells.isin(doubtful).to_numpy() & ~has_study_class(table)
            is_doubtful &= is_doubtful.mean() <= _FEW_WELLS
            return np.asarray(cells.isin([*technical, *controls]).to_numpy() | is_doubtful)
        if technical and len(technical) < len(kinds):
            return np.asarray(cells.isin(technical))
    return None


def has_study_class(table: pd.DataFrame) -> Mask:
    marked = np.zeros(len(table), bool)
    for title in filter(CLASS_TITLES.__contains__, table.columns):
        kinds = [
            kind
            for kind in table[title].unique()
            if not is_unknown(kind) and not is_technical(kind)
        ]
        marked |= table[title].isin(kinds).to_numpy()
    return marked


def is_named_as_control(name: str) -> bool:
    return is_technical(name) or name in _CONTROL_NAMES


def by_name(names: pd.Index) -> Mask:
    """Many samples with such names would be the study's own controls."""
    marked = np.array([is_named_as_control(name) for name in names], bool)
    numbered = _NUMBERED_CONTROL.among(names)
    if numbered.mean() <= _VERY_FEW:
        marked |= numbered
    return np.asarray(marked & (marked.mean() <= _FEW))


def are_control_assays(table: pd.DataFrame) -> Mask:
    marked = np.zeros(len(table), bool)
    for title in table.columns:
        if title in _ASSAY_TYPES:
            marked |= table[title].str.fullmatch(_CONTROL_ASSAY).to_numpy(bool)
    return marked


def without_control_features(matrix: Matrix) -> Matrix:
    """The matrix has a column for each feature."""
    names, about = as_array(matrix.columns.names), matrix.columns.about
    flags = [title for title in about if title in _DECOY_FLAGS]
    # Spectronaut's long report also gives that prefix to standards that were spiked in to be found.
    decoys = _DECOYS if matrix.samples_in else f"{_DECOYS}|^CON__"
    is_named_so = pc.match_substring_regex(names, f"{decoys}|{_SPIKE_INS}|{_UNASSIGNED}")
    if about.empty and not pc.any(is_named_so).as_py():  # One pass is quicker than three.
        return matrix
    if flags:
        is_decoy = about[flags].isin(["+", "TRUE", "True", "true", "1"]).any(axis=1).to_numpy()
    else:
        is_decoy = np.asarray(pc.match_substring_regex(names, decoys))
    found = {
        "as decoys or contaminants": is_decoy,
        "as controls": are_control_assays(about) | pc.match_substring_regex(names, _SPIKE_INS),
        "as reads that were not assigned": pc.match_substring_regex(names, _UNASSIGNED),
    }
    at = matrix.columns.at
    for reason, marked in found.items():
        marked = np.asarray(marked)
        if marked.any() and not marked.all():
            marked = matrix.unless_fixed(np.isin(matrix.columns.at, at[marked]))
            matrix = matrix.ignoring(marked, "feature", reason)
    return matrix


def _are_companions(titles: pd.Index, measured: pd.Index) -> Mask:
    """Mark the columns that say more of another, as 'IL6 %CV' does, or its detection p-value."""
    ends = [*titles[:20], *titles[-20:]]
    if not any(title in _DETECTION or _COMPANION.search(title) for title in ends):
        return np.zeros(len(titles), bool)
    known = set(measured)
    bare = [_COMPANION.sub("", title) for title in titles]
    pairs = zip(titles, bare, strict=True)
    return np.array(
        [title in _DETECTION or (title != own and own in known) for title, own in pairs]
    )


def without_summaries(matrix: Matrix, noun: str) -> Matrix:
    """Leave out the columns that sum up the others, or only comment on them."""
    names = matrix.columns.names
    marked = _MEANS.among(names)
    if marked.any() and noun == "feature":  # A feature may itself be called Mean.
        means = pd.DataFrame(matrix.numbers(~marked & ~_SPREADS.among(names))).mean(axis=1)
        marked &= np.allclose(means, matrix.numbers(marked)[:, 0], rtol=0.05, atol=0.005)
    for _, cells in matrix.columns.about.items():  # MS-DIAL's mean and SD of each class
        if cells.iloc[-1] in _SPREADS:
            marked |= np.array([cell in _MEANS or cell in _SPREADS for cell in cells])
    if marked.any():
        marked |= _SPREADS.among(names)
    marked |= _are_companions(names, names)
    last = len(names) - 1
    while last and is_footnote([names[last]]) and np.isnan(matrix.numbers([last])).all():
        marked[last], last = True, last - 1
    if last and names[last] in _TOTALS:
        sums = np.nansum(matrix.numbers(slice(last)), axis=1)
        marked[last] = np.allclose(sums, matrix.numbers([last])[:, 0], rtol=2e-3)
    if marked.all():
        return matrix
    texts = matrix.rows.about.columns
    matrix = replace(matrix, rows=matrix.rows.without_text(texts[_are_companions(texts, names)]))
    return matrix.ignoring(matrix.unless_fixed(marked), noun, "as summaries or notes")
