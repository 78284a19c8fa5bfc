"""Long tables, with a row for each value: recognising one, and pivoting it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from kscreen.common.arrays import Mask, Places
from kscreen.common.words import counted, some_of
from kscreen.data.labels import label_text
from kscreen.errors import ChoiceError, InputError
from kscreen.io import limits
from kscreen.io.controls import are_control_assays, by_type, is_named_as_control
from kscreen.io.decoration import is_quantity, means_undetected_by_zero, rank_of
from kscreen.io.families import note_on_measure, require_measure
from kscreen.io.tables import ROWS, Axis, Matrix, Words, text_table
from kscreen.io.titles import (
    ABOUT_FEATURES,
    ABOUT_SAMPLES,
    ASSAY_TITLES,
    CLASS_TITLES,
    FEATURE_TITLES,
    SPECIMEN_TITLES,
    SUBJECT_TITLES,
    Titles,
)

_SAMPLE_KEYS = (  # best first
    Titles("run|r file name|raw file|replicate name"),
    SPECIMEN_TITLES,
    Titles("file(?: name)?|experiment|id"),
    SUBJECT_TITLES,
)
_FEATURE_KEYS = (
    ASSAY_TITLES,
    Titles("(?:pg )?protein (?:groups?|accessions?|ids?)"),
    Titles("(?:target|assay|gene|metabolite|compound|analyte|molecule|detector)(?: name)?"),
    FEATURE_TITLES,
    Titles("variable|name|parameter|(?:eg )?precursor id|(?:\\w+ )*sequence"),
)
_OCCASIONS = Titles("visit|time(?: point)?|day|week|tissue|treatment|(?:bio)?logical set name")
_CYCLES = Titles("c[tqт](?: mean| value)?|cp")
_FLAGS = Titles(r"(?:sample |assay )?qc(?: \w+)?|omit")
_MOST_NUMERIC, _LEAST_FILLED = 120, 0.05


class Keys(NamedTuple):
    sample: str
    features: list[str]  # best first


def keys_of(matrix: Matrix, is_told: bool = False) -> Keys | None:
    """Return the columns that name each value's sample and feature, if the table is long."""
    if matrix.samples_in or len(matrix.columns) > _MOST_NUMERIC:
        return None
    texts = _texts(matrix)
    samples, features = (
        [title for known in keys for title in texts if title in known and _repeats(texts[title])]
        for keys in (_SAMPLE_KEYS, _FEATURE_KEYS)
    )
    has_one_measure = len(matrix.columns) == 1 or any(map(is_quantity, matrix.columns.names))
    if (samples or features) and has_one_measure or is_told:
        untitled = [
            title
            for title in texts
            if title not in ABOUT_SAMPLES and title not in _OCCASIONS and _repeats(texts[title])
        ]
        is_plain = len(matrix.columns) == 1 or is_told
        samples = samples or [title for title in untitled if is_plain and title not in features][:1]
        features = features or [title for title in untitled if is_plain and title not in samples]
    for sample in samples:
        crossed = [each for each in dict.fromkeys(features) if _cross(texts[sample], texts[each])]
        if crossed:
            return Keys(sample, crossed)
    return None


def _texts(matrix: Matrix) -> dict[str, pd.Series]:
    first = {matrix.rows.title: pd.Series(matrix.rows.names.array)} if matrix.rows.title else {}
    return first | {str(title): cells for title, cells in matrix.rows.about.items()}


def _repeats(cells: pd.Series) -> bool:
    return 1 < cells.nunique() <= len(cells) / 2


def _cross(samples: pd.Series, features: pd.Series) -> bool:
    """Whether a sample has several features, and a feature several samples."""
    (rows, names), (columns, others) = pd.factorize(samples), pd.factorize(features)
    n_pairs = len(pd.unique(rows * len(others) + columns))
    return n_pairs >= max(
        1.5 * len(names), 1.5 * len(others), _LEAST_FILLED * len(names) * len(others)
    )


def pivoted(matrix: Matrix, keys: Keys, measure: str | None) -> Matrix:
    """Return the table with a row for each sample."""
    measure, others = _measure(matrix, measure)
    matrix = _without_controls(matrix, keys)
    texts, column = _texts(matrix), list(matrix.columns.names).index(measure)
    values, is_failed = matrix.numbers([column])[:, 0], _failed(texts)
    words = matrix.words_in_use()
    words = words.take((words.columns == column) & ~is_failed[words.rows])
    values = np.where(is_failed, np.nan, values)
    samples, feature, notes = _cells_apart(matrix, keys, measure, values)
    (rows, sample_names), (columns, names) = pd.factorize(samples), pd.factorize(texts[feature])
    limits.require_shape(matrix.source.name, len(sample_names), len(names))
    cells, shape = rows * len(names) + columns, (len(sample_names), len(names))
    table = np.full(shape[0] * shape[1], np.nan)
    means = pd.Series(values).groupby(cells).agg("mean" if notes else "first")
    table[means.index] = means
    words = words.take(np.isnan(table[cells[words.rows]]))
    title = keys.sample if samples.equals(texts[keys.sample]) else "Sample and occasion"
    described = _described(matrix, {title, feature, measure}, rows, columns)
    notes += [_about_flags(texts, is_failed)]
    return replace(
        matrix,
        values=table.reshape(shape),
        rows=Axis.of(sample_names, described[0], title=title),
        columns=Axis.of(names, described[1], title=feature),
        words=Words(rows[words.rows], columns[words.rows], words.codes, words.texts),
        samples_in=ROWS,
        measures=(measure, *others),
        is_zero_low=means_undetected_by_zero(measure),
    ).noting(
        f"{matrix.source.name} has a row for each value. '{keys.sample}' names the samples, and "
        f"'{feature}' the features.",
        note_on_measure(measure, others),
        *filter(None, notes),
    )


def _measure(matrix: Matrix, chosen: str | None) -> tuple[str, list[str]]:
    titles = sorted(filter(None, matrix.columns.names), key=rank_of)
    titles = [t for t in titles if t not in ABOUT_FEATURES and t not in ABOUT_SAMPLES] or titles
    if not titles:
        raise InputError(f"The column of values in {matrix.source.name} needs a title.")
    require_measure(chosen, tuple(titles), matrix.source.name)
    if chosen is None and len(titles) > 1 and not is_quantity(titles[0]):
        question = f"{matrix.source.name} has a row for each value. Choose the column of values"
        raise ChoiceError(question, "measure", titles)
    chosen = chosen or titles[0]
    return chosen, [title for title in titles if title != chosen]


def _without_controls(matrix: Matrix, keys: Keys) -> Matrix:
    """Controls go before the pivot, since each plate repeats their names."""
    texts = _texts(matrix)
    table, samples, features = pd.DataFrame(texts), texts[keys.sample], texts[keys.features[0]]
    is_control = by_type(table)
    if is_control is None:
        names = samples[table.duplicated([keys.sample, keys.features[0]])].unique()
        is_control = samples.isin([name for name in names if is_named_as_control(name)]).to_numpy()
    is_control = is_control & ~samples.isin(matrix.fixed).to_numpy()
    is_assay = are_control_assays(table) & ~features.isin(matrix.fixed).to_numpy()
    for marked, cells, noun in ((is_control, samples, "sample"), (is_assay, features, "feature")):
        if marked.any():
            named = replace(matrix, columns=Axis.of(cells[marked].unique()))
            named = named.ignoring(np.ones(len(named.columns), bool), noun, "as controls")
            matrix = replace(named, columns=matrix.columns)
    kept = ~is_control & ~is_assay & ((samples != "") & (features != "")).to_numpy()
    if not kept.any():
        raise InputError(f"{matrix.source.name} holds no samples other than controls.")
    return replace(matrix, rows=matrix.rows.take(kept))


def _flagged(texts: dict[str, pd.Series], pattern: str, omitted: str = "") -> Mask:
    marked = np.zeros(len(next(iter(texts.values()))), bool)
    for title, cells in texts.items():
        if title in _FLAGS:
            wanted = omitted if title.casefold() == "omit" else pattern
            marked |= cells.str.fullmatch(wanted, case=False).to_numpy(bool) & bool(wanted)
    return marked


def _failed(texts: dict[str, pd.Series]) -> Mask:
    return _flagged(texts, "fail(?:ed)?|excluded", "true|yes")


def _about_flags(texts: dict[str, pd.Series], is_failed: Mask) -> str:
    notes = []
    if n_failed := int(is_failed.sum()):
        notes.append(f"Made gaps of {counted(n_failed, 'value')} that failed quality control.")
    if n_warned := int((_flagged(texts, "warn(?:ing)?") & ~is_failed).sum()):
        notes.append(f"Kept {counted(n_warned, 'value')} with a quality warning.")
    return " ".join(notes)


def _cells_apart(
    matrix: Matrix, keys: Keys, measure: str, values: np.ndarray
) -> tuple[pd.Series, str, list[str]]:
    """Return the sample of each row, and the column of features, so that a cell has one value."""
    texts = _texts(matrix)
    numeric = [at for at, title in enumerate(matrix.columns.names) if title in _OCCASIONS]
    for at, numbers in zip(numeric, matrix.texts(np.array(numeric, np.intp)), strict=True):
        texts[matrix.columns.names[at]] = pd.Series(numbers, dtype="str")
    samples = texts[keys.sample]

    def clashes(feature: str) -> Places:
        cells = pd.DataFrame({"sample": samples, "feature": texts[feature], "value": values})
        distinct = cells[~np.isnan(values)].drop_duplicates()
        return np.asarray(distinct.index[distinct.duplicated(["sample", "feature"])])

    if not len(clashes(keys.features[0])):
        return samples, keys.features[0], []
    for title, cells in texts.items():  # A name may be used again at each visit, or in each group.
        if (title in _OCCASIONS or title in CLASS_TITLES) and cells.groupby(
            samples
        ).nunique().max() > 1:
            samples = samples + " " + cells
    for feature in keys.features:
        if not len(clashes(feature)):
            return samples, feature, []
    if measure in _CYCLES:
        return samples, keys.features[0], ["Took the mean of each sample's replicate wells."]
    at, feature = clashes(keys.features[0])[0], keys.features[0]
    raise InputError(
        f"{matrix.source.name} has two values of {some_of([texts[feature][at]])} for sample "
        f"{some_of([samples[at]])}. Give each replicate a {keys.sample} of its own."
    )


def _described(matrix: Matrix, used: set[str], rows: Places, columns: Places) -> list[pd.DataFrame]:
    """Return the columns that are the same throughout a sample, and throughout a feature."""
    numbers = zip(matrix.columns.names, matrix.numbers().T, strict=True)
    candidates = {**_texts(matrix), **{title: pd.Series(cells) for title, cells in numbers}}
    firsts = [np.unique(groups, return_index=True)[1] for groups in (rows, columns)]
    found: list[list[tuple[str, object]]] = [[], []]
    for title, cells in candidates.items():
        codes = pd.factorize(cells, use_na_sentinel=False)[0]
        for groups, first, own in zip((rows, columns), firsts, found, strict=True):
            if title not in used and codes.any() and (codes == codes[first][groups]).all():
                own.append((title, list(map(label_text, cells.iloc[first].tolist()))))
                break
    return [text_table(own, len(first)) for own, first in zip(found, firsts, strict=True)]
