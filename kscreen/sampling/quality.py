"""Samples that look faulty."""

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Mask, Places
from kscreen.common.words import counted, listed, some_of
from kscreen.data.dataset import Dataset, require_dataset
from kscreen.data.labels import CLASS
from kscreen.preprocess.gathering import Gatherer
from kscreen.preprocess.kinds import kind_of, spaced
from kscreen.sampling.copies import copies_among
from kscreen.sampling.likeness import points_of
from kscreen.sampling.sex import sex_by_genes, stated_sex
from kscreen.settings import AUTO

_COPY = "copy of a sample"
HARMLESS_FLAGS = ("", _COPY)  # An analysis keeps copies together.
_FAR = 3.5  # robust standard deviations
_LOW_DEPTH, _LOW_DETECTION, _FAR_OUT = 1 / 5, 1 / 2, 1.5  # times the median
_FEWEST_SAMPLES, _FEWEST_FEATURES, _MOST_LISTED = 6, 10, 8
_NEIGHBOUR, _MOST_NEIGHBOURS = 3, 1000


def qc(data: Dataset) -> pd.DataFrame:
    """Check each sample against the others. Nothing is removed: see `Dataset.subset`.

    Returns:
        A row for each sample: its `depth`, the sum of its values, unless they are logarithms; how
        many features it `detected`; its `distance` from its neighbours, where 1 is usual; the
        sample that it is a `copy_of`; its `sex_by_genes`; and a `flag`, which is empty or says
        what is wrong.

    Example:
        >>> data = ks.example("ALL1")
        >>> flags = ks.qc(data)["flag"]
        >>> clean = data.subset(flags.index[flags == ""])
    """
    require_dataset(data)
    return flags_of(data, np.arange(len(data.matrix)))


def flags_of(data: Dataset, rows: Places) -> pd.DataFrame:
    """No flag names a sample, so that a report can show it."""
    table, kind = data.samples.take(rows), kind_of(data.matrix, rows, AUTO)
    totals, flags = Gatherer(data.matrix, rows).totals(), [list[str]() for _ in rows]
    depth = totals.depth if kind.wants_log else np.full(len(rows), np.nan)
    detected, distance = totals.n_detected.astype(int), _distances(data, rows)

    def flag(is_wrong: Mask, texts: list[str]) -> None:
        for at in np.flatnonzero(is_wrong):
            flags[at].append(texts[at])

    if len(rows) >= _FEWEST_SAMPLES and data.matrix.shape[1] >= _FEWEST_FEATURES:
        is_shallow = _is_low(depth, _LOW_DEPTH)
        flag(is_shallow, [f"low depth: {share:.1%} of the usual" for share in _shares(depth)])
        usual = np.median(detected)
        flag(
            is_sparse := _is_low(totals.n_detected, _LOW_DETECTION),
            [
                f"few features detected: {count:,}, where {usual:,.0f} is usual"
                for count in detected
            ],
        )
        flag(
            _is_low(1 / distance, 1 / _FAR_OUT) & ~is_shallow & ~is_sparse,
            [f"outlier: {each:.1f} times as far from the others as is usual" for each in distance],
        )
    copies = copies_among(data, rows)
    twins, is_copy = _twins(copies), np.bincount(copies)[copies] > 1
    labels = table[CLASS] if CLASS in table else pd.Series("", table.index)
    is_mixed = labels.groupby(copies).transform("nunique").to_numpy() > 1
    flag(is_copy, [f"{_COPY} with a different label" if each else _COPY for each in is_mixed])
    by_genes = sex_by_genes(data, rows, kind)
    stated = stated_sex(table, by_genes)
    flag(
        (by_genes.notna() & stated.notna() & (by_genes != stated)).to_numpy(),
        [
            f"sex: labelled {one}, but its genes say {other}"
            for one, other in zip(stated, by_genes, strict=True)
        ],
    )
    columns = {
        "depth": depth,
        "detected": detected,
        "distance": distance,
        "copy_of": pd.Series(table.index[twins], table.index, "str").where(is_copy),
        "sex_by_genes": by_genes,
        "flag": ["; ".join(each) for each in flags],
    }
    return table.filter([CLASS]).assign(**columns)


def summary_of(checked: pd.DataFrame) -> str:
    """Say in a sentence or two what `qc` found."""
    checks = ["features detected", "outliers", "copies"]
    checks = ["depth", *checks] if checked["depth"].notna().any() else checks
    checks += ["sex"] if checked["sex_by_genes"].notna().any() else []
    if not (count := int((checked["flag"] != "").sum())):
        return f"No sample is flagged. Each was checked against the others for {listed(checks)}."
    return (
        f"{count:,} of {counted(len(checked), 'sample')} {'is' if count == 1 else 'are'} flagged "
        f"by the checks for {listed(checks)}. A flag removes no sample."
    )


def worst_first(checked: pd.DataFrame) -> pd.DataFrame:
    """Return the flagged samples, with mere copies last."""
    flagged = checked[checked["flag"] != ""]
    return flagged.sort_values("flag", key=lambda flags: flags == _COPY, kind="stable")


def flag_lines(checked: pd.DataFrame) -> list[str]:
    """Name the first faulty samples, and count the rest."""
    faulty = checked[~checked["flag"].isin(HARMLESS_FLAGS)]
    flags = (faulty["flag"] + (" (" + faulty["copy_of"] + ")").fillna("")).head(_MOST_LISTED)
    lines = [f"{name}: {flag}." for name, flag in flags.items()]
    lines += [f"And {len(faulty) - len(flags):,} more."] if len(faulty) > len(flags) else []
    if len(copies := checked.index[checked["flag"] == _COPY]):
        lines.append(
            f"Copies with the same label, which an analysis keeps together: {some_of(copies)}."
        )
    return lines


def grave_faults(flags: pd.Series) -> list[str]:
    """Name the kinds of flag that would harm an analysis."""
    kinds = "low depth", "few features detected", f"{_COPY} with a different label"
    return [kind for kind in kinds if flags.str.contains(kind).any()]


def _shares(measure: Floats) -> Floats:
    return np.asarray(measure / (np.median(measure) or 1))


def _is_low(measure: Floats, share: float) -> Mask:
    """Under a share of the median, and far outside the study's own spread."""
    logs = np.log(_shares(measure).clip(1e-9))
    return np.asarray(logs < min(np.log(share), -_FAR * 1.4826 * np.median(np.abs(logs))))


def _distances(data: Dataset, rows: Places) -> Floats:
    """To the third nearest sample, so that a class or a subtype of its own is no outlier."""
    values = points_of(data, rows).values
    others = values[spaced(len(values), _MOST_NEIGHBOURS)]
    rank, squares = min(_NEIGHBOUR, len(others) - 1), (others**2).sum(axis=1)
    found = [
        np.partition((part**2).sum(axis=1)[:, None] + squares - 2 * part @ others.T, rank)[:, rank]
        for part in np.array_split(values, 1 + len(values) // _MOST_NEIGHBOURS)
    ]
    return _shares(np.sqrt(np.concatenate(found).clip(1e-12)))


def _twins(copies: Places) -> Places:
    """Each sample's first copy or, for that one itself, its last."""
    places = pd.Series(np.arange(len(copies))).groupby(copies)
    first, last = places.transform("first").to_numpy(), places.transform("last").to_numpy()
    return np.asarray(np.where(first == np.arange(len(copies)), last, first))
