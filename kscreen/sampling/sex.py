"""Each sample's sex by its genes, against what its labels say."""

import numpy as np
import pandas as pd

from kscreen.common.arrays import Floats, Places
from kscreen.data.dataset import Dataset
from kscreen.data.grouping import keys_of
from kscreen.preprocess.kinds import Kind
from kscreen.preprocess.ratios import row_medians
from kscreen.sampling.titles import sex_columns

# High in males, and high in females. XIST codes for no protein, so the bundled tables lack it.
_Y_GENES = ("RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "UTY", "USP9Y")
_XIST = ("XIST", "ENSG00000229807")
_LEAST_GAP, _APART = 1.5, 4  # in log2, and in standard deviations within a sex
_WORDS = {"m": "male", "male": "male", "man": "male", "f": "female", "female": "female"} | {
    "w": "female",
    "woman": "female",
}


def sex_by_genes(data: Dataset, rows: Places, kind: Kind) -> pd.Series:
    """Return "male" or "female"; NaN unless the sex genes part the samples clearly."""
    found, score = np.full(len(rows), None, object), _maleness(data, rows, kind)
    if score is not None and (centres := _two_centres(score)):
        place = (score - centres[0]) / (centres[1] - centres[0])
        found[place < 1 / 3], found[place > 2 / 3] = "female", "male"
    return pd.Series(found, data.samples.index[rows], "str")


def _maleness(data: Dataset, rows: Places, kind: Kind) -> Floats | None:
    names = data.features.index.str.upper().str.replace(r"\.\d+$", "", regex=True)
    symbols = data.symbols.str.upper()
    y_genes, xist = (
        names.isin(genes) | symbols.isin(genes).to_numpy() for genes in (_Y_GENES, _XIST)
    )
    if not len(genes := np.flatnonzero(y_genes | xist)):
        return None
    values = data.matrix[np.ix_(rows, genes)]
    is_measured = np.isfinite(values)
    if not is_measured.any():
        return None
    values = np.where(is_measured, values, values[is_measured].min() - 1 if kind.is_logged else 0)
    if not kind.is_logged:  # A hundredth of the highest is background.
        values = np.log2(values.clip(0) + np.maximum(values.max(axis=0) / 100, 1e-300))
    signed = (values - values.mean(axis=0)) * np.where(xist[genes], -1, 1)
    spreads = np.ptp(signed, axis=0)  # Some probes see nothing in either sex.
    return row_medians(signed[:, spreads >= spreads.max() / 2])


def _two_centres(score: Floats) -> tuple[float, float] | None:
    ascending = np.sort(score)
    sizes, sums = np.arange(1, len(score)), (ascending - ascending.mean()).cumsum()[:-1]
    if len(score) < 6:
        return None
    cut = int((sums**2 / (sizes * sizes[::-1])).argmax()) + 1
    low, high = ascending[:cut], ascending[cut:]
    spread = np.concatenate([low - low.mean(), high - high.mean()]).std()
    is_clear = high.mean() - low.mean() > max(_LEAST_GAP, _APART * spread)
    return (float(low.mean()), float(high.mean())) if is_clear else None


def stated_sex(table: pd.DataFrame, by_genes: pd.Series) -> pd.Series:
    """Return "male", "female" or NaN. Codes such as 0 and 1 mean what most of their samples are."""
    if not (titles := sex_columns(table)):
        return pd.Series(None, table.index, "str")
    keys = pd.Series(keys_of(table[titles[0]]), table.index)
    meanings = dict(_WORDS)
    if len(codes := set(keys) - {""}) == 2 and not codes & meanings.keys():
        usual = {code: by_genes[keys == code].mode() for code in codes}
        meanings = {code: modes.iloc[0] for code, modes in usual.items() if len(modes) == 1}
    return keys.map(meanings).astype("str")
