"""Long tables, with a row for each value: recognising one, and pivoting it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from kscreen.common.arrays import Mask, Places
from kscreen.common.words import counted, some_of
from kscreen.data.labels import clean_labels, label_text
from kscreen.errors import ChoiceError, InputError
from kscreen.io import limits
from kscreen.io.controls import are_control_assays, by_type, is_named_as_control
from kscreen.io.decoration import is_quantity, means_undetected_by_zero, rank_of
from kscreen.io.families import note_on_measure, require_measure
from kscreen.io.tables import COLUMNS, LONG, ROWS, Axis, Matrix, Words, text_table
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
    Titles("original run|r file name|raw file|replicate name"),
    Titles("run"),
    SPECIMEN_TITLES,
    Titles("file(?: name)?|experiment|id"),
    SUBJECT_TITLES,
    Titles("replicate"),
)
_FEATURE_KEYS = (
    Titles("(?:pg )?protein (?:groups?|accessions?|ids?)"),
    ASSAY_TITLES,
    Titles("(?:target|assay|gene|metabolite|compound|analyte|molecule|detector)(?: name)?"),
    FEATURE_TITLES,
    Titles("variable|name|parameter|(?:\\w+ )*sequence"),
)
_OCCASIONS = Titles("visit|time(?: point)?|day|week|tissue|treatment|(?:bio)?logical set name")
_CYCLES = Titles("c[tqт](?: mean| value)?|cp")
_WELLS = Titles("well(?: position| id)?")
_FLAGS = Titles(r"(?:sample |assay )?qc(?: \w+)?")
_OMIT = Titles("omit")
_MOST_NUMERIC, _LEAST_FILLED = 120, 0.05


class Keys(NamedTuple):
    sample: str
    features: list[str]  # best first
    texts: pd.DataFrame  # every column of text, as categories


def keys_of(matrix: Matrix, is_told: bool = False) -> Keys | None:
    """Return the columns that name each value's sample and feature, if the table is long."""
    if matrix.samples_in or len(matrix.columns) > _MOST_NUMERIC or matrix.rows.about.empty:
        return None
    if not any(map(_is_sample_key, [matrix.rows.title, *matrix.rows.about])):  # It may be numbers.
        matrix = matrix.as_text(np.array([_is_sample_key(each) for each in matrix.columns.names]))
    texts = matrix.rows.renamed(matrix.rows.names, "").about
    samples, features = (
        list(dict.fromkeys(title for known in keys for title in texts.columns if title in known))
        for keys in (_SAMPLE_KEYS, _FEATURE_KEYS)
    )
    measures = [title for title in matrix.columns.names if title not in ABOUT_SAMPLES]
    is_plain = is_told or (len(measures) == 1 and bool(samples or features))
    if not is_plain and not (samples and features):
        return None
    if not is_told and any(t in SPECIMEN_TITLES and texts[t].is_unique for t in samples):
        return None
    texts = texts.astype("category")
    repeating = [title for title in texts.columns if _repeats(texts[title])]
    samples, features = ([t for t in keys if t in repeating] for keys in (samples, features))
    if is_plain:  # Then any column may be the other key, unless it is known as something else.
        others = [t for t in repeating if t not in ABOUT_SAMPLES and t not in _OCCASIONS]
        samples = samples or [title for title in others if title not in features][:1]
        features = features or [title for title in others if title not in samples]
    for sample in samples:
        for at, feature in enumerate(features):
            if _cross(texts[sample], texts[feature]):
                return Keys(sample, features[at:], texts)
    return None


def _is_sample_key(title: str) -> bool:
    return any(title in keys for keys in _SAMPLE_KEYS)


def _repeats(cells: pd.Series) -> bool:
    return 1 < len(cells.cat.categories) <= len(cells) / 2


def _cross(samples: pd.Series, features: pd.Series) -> bool:
    """Whether a sample has several features, and a feature several samples."""
    names, others = samples.cat.categories, features.cat.categories
    n_pairs = 1 + int(np.count_nonzero(np.diff(np.sort(_cells(samples, features)))))
    return n_pairs >= max(
        1.5 * len(names), 1.5 * len(others), _LEAST_FILLED * len(names) * len(others)
    )


def _cells(samples: pd.Series, features: pd.Series) -> Places:
    """Number each pair of a sample and a feature."""
    rows = samples.cat.codes.to_numpy(np.intp)
    return np.asarray(rows * len(features.cat.categories) + features.cat.codes.to_numpy())


def pivoted(matrix: Matrix, keys: Keys, measure: str | None, is_told: bool) -> Matrix:
    """Return the table with a row for each sample."""
    measure, others = _measure(matrix, measure, is_told)
    matrix, keys = _without_controls(matrix, keys)
    texts, column = keys.texts, list(matrix.columns.names).index(measure)
    values, is_failed = matrix.numbers([column])[:, 0], _failed(texts)
    words = matrix.words_in_use()
    words = words.take((words.columns == column) & ~is_failed[words.rows])
    values = np.where(is_failed, np.nan, values)
    samples, feature, notes = _cells_apart(matrix, keys, measure, values)
    (rows, sample_names), (columns, names) = pd.factorize(samples), pd.factorize(texts[feature])
    limits.require_shape(matrix.source.name, len(sample_names), len(names))
    cells, shape = rows * len(names) + columns, (len(sample_names), len(names))
    table = np.full(shape[0] * shape[1], np.nan)
    is_measured = ~np.isnan(values)
    table[cells[is_measured]] = values[is_measured]
    if notes:
        means = pd.Series(values).groupby(cells).mean()
        table[means.index] = means
    words = words.take(np.isnan(table[cells[words.rows]]))
    title = keys.sample if samples.equals(texts[keys.sample]) else "Sample and occasion"
    described = _described(matrix, texts, {title, feature, measure}, rows, columns)
    notes += [_about_flags(texts, is_failed)]
    return replace(
        matrix,
        values=table.reshape(shape),
        rows=Axis.of(sample_names.tolist(), described[0], title=title),
        columns=Axis.of(names.tolist(), described[1], title=feature),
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


def _measure(matrix: Matrix, chosen: str | None, is_told: bool) -> tuple[str, list[str]]:
    has_values = np.asarray(~np.isnan(matrix.numbers()).all(axis=0))
    titles = sorted(filter(None, matrix.columns.names[has_values]), key=lambda t: rank_of(t)[:2])
    titles = [t for t in titles if t not in ABOUT_FEATURES and t not in ABOUT_SAMPLES] or titles
    if not titles:
        raise InputError(f"{matrix.source.name} has no titled column of values.")
    require_measure(chosen, tuple(titles), matrix.source.name)
    if chosen is None and len(titles) > 1 and not is_quantity(titles[0]):
        if not is_told:
            question = (
                f"{matrix.source.name} may have a row for each value. Say where the samples are"
            )
            raise ChoiceError(question, "samples_in", (ROWS, COLUMNS, LONG))
        question = f"{matrix.source.name} has a row for each value. Choose the column of values"
        raise ChoiceError(question, "measure", titles)
    chosen = chosen or titles[0]
    return chosen, [title for title in titles if title != chosen]


def _without_controls(matrix: Matrix, keys: Keys) -> tuple[Matrix, Keys]:
    """Controls go before the pivot, since each plate repeats their names."""
    table = keys.texts
    samples, features = table[keys.sample], table[keys.features[0]]
    is_control = by_type(table)
    if is_control is None:
        named = table[samples.isin(list(filter(is_named_as_control, samples.cat.categories)))]
        repeated = named[named.duplicated([keys.sample, keys.features[0]])]
        is_control = samples.isin(repeated[keys.sample].unique()).to_numpy()
    is_control = is_control & ~samples.isin(matrix.fixed).to_numpy()
    is_assay = are_control_assays(table) & ~features.isin(matrix.fixed).to_numpy()
    for marked, cells, noun in ((is_control, samples, "sample"), (is_assay, features, "feature")):
        if marked.any():
            matrix = matrix.leaving_out(cells[marked].unique().tolist(), noun, "as controls")
    kept = ~is_control & ~is_assay & ((samples != "") & (features != "")).to_numpy()
    if not kept.any():
        raise InputError(f"{matrix.source.name} holds no samples other than controls.")
    texts = table if kept.all() else table[kept].reset_index(drop=True)
    return replace(matrix, rows=matrix.rows.take(kept)), keys._replace(texts=texts)


def _flagged(texts: pd.DataFrame, flags: Titles, words: str) -> Mask:
    marked = np.zeros(len(texts), bool)
    for title in filter(flags.__contains__, texts.columns):
        kinds = texts[title].cat.categories
        marked |= texts[title].isin(kinds[kinds.str.fullmatch(words, case=False)]).to_numpy()
    return marked


def _failed(texts: pd.DataFrame) -> Mask:
    return _flagged(texts, _FLAGS, "fail(?:ed)?|excluded") | _flagged(texts, _OMIT, "true|yes")


def _about_flags(texts: pd.DataFrame, is_failed: Mask) -> str:
    notes = []
    if n_failed := int(is_failed.sum()):
        notes.append(f"Made gaps of {counted(n_failed, 'value')} that failed quality control.")
    if n_warned := int((_flagged(texts, _FLAGS, "warn(?:ing)?") & ~is_failed).sum()):
        notes.append(f"Kept {counted(n_warned, 'value')} with a quality warning.")
    return " ".join(notes)


def _cells_apart(
    matrix: Matrix, keys: Keys, measure: str, values: np.ndarray
) -> tuple[pd.Series, str, list[str]]:
    """Return the sample of each row, and the column of features, so that a cell has one value."""
    texts = keys.texts.copy(deep=False)
    numeric = [at for at, title in enumerate(matrix.columns.names) if title in _OCCASIONS]
    for at, numbers in zip(numeric, matrix.texts(np.array(numeric, np.intp)), strict=True):
        texts[matrix.columns.names[at]] = pd.Categorical(numbers.to_pylist())
    samples = texts[keys.sample]

    def clashes(feature: str) -> Places:
        rows = np.flatnonzero(~np.isnan(values))
        cells = _cells(samples, texts[feature])[rows]
        rows, cells = rows[order := np.argsort(cells, kind="stable")], cells[order]
        return np.asarray(rows[1:][(np.diff(cells) == 0) & (values[rows][1:] != values[rows][:-1])])

    if not len(clashes(keys.features[0])):
        return samples, keys.features[0], []
    for title, cells in texts.items():  # A name may be used again at each visit, or in each group.
        if (title in _OCCASIONS or title in CLASS_TITLES) and cells.groupby(
            samples
        ).nunique().max() > 1:
            samples = (samples.astype("str") + " " + cells.astype("str")).astype("category")
    for feature in keys.features:
        if not len(clashes(feature)):
            return samples, feature, []
    if measure in _CYCLES or any(title in _WELLS for title in texts):
        return samples, keys.features[0], ["Took the mean of each sample's replicate wells."]
    at, feature = clashes(keys.features[0])[0], keys.features[0]
    raise InputError(
        f"{matrix.source.name} has two values of {some_of([texts[feature][at]])} for sample "
        f"{some_of([samples[at]])}. Give each replicate a {keys.sample} of its own."
    )


def _described(
    matrix: Matrix, texts: pd.DataFrame, used: set[str], rows: Places, columns: Places
) -> list[pd.DataFrame]:
    """Return the columns that are the same throughout a sample, and throughout a feature."""
    numbers = zip(matrix.columns.names, matrix.numbers().T, strict=True)
    candidates = dict(texts) | {t: pd.Series(cells) for t, cells in numbers if t not in texts}
    firsts = [pd.Series(groups).drop_duplicates().index.to_numpy() for groups in (rows, columns)]
    found: list[list[tuple[str, object]]] = [[], []]
    for title, cells in candidates.items():
        codes = cells.cat.codes.to_numpy() if title in texts else cells.to_numpy().view(np.int64)
        if title in used or (codes == codes[0]).all():
            continue
        for groups, first, own in zip((rows, columns), firsts, found, strict=True):
            if (codes == codes[first][groups]).all():
                own.append((title, list(map(label_text, cells.iloc[first].tolist()))))
                break
        else:
            if title in CLASS_TITLES and title in texts:
                found[0].append((title, _one_class_each(cells, rows, matrix.source.name)))
    return [text_table(own, len(first)) for own, first in zip(found, firsts, strict=True)]


def _one_class_each(cells: pd.Series, rows: Places, file: str) -> list[str]:
    """A sample's class may be written in only some of its rows, or in another case."""
    classes = clean_labels(cells.astype("str"), []).groupby(rows)
    if (counts := classes.nunique()).max() > 1:
        own = classes.get_group(counts.idxmax()).dropna().unique()
        raise InputError(f"In {file}, '{cells.name}' gives one sample both {some_of(own)}.")
    return list(classes.first().fillna("").tolist())
