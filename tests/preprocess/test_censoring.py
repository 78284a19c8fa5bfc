"""A value above the range is high in every analysis, as one below the limit is low."""

import numpy as np
import pandas as pd
import pytest

import kscreen as ks
from kscreen.plots import pair_scatter

import omics
from helpers import QUICK, ROOT
from simulations import planted

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def saturated(data):
    """The first feature is out of range in most cases, and a few other cells are, at both ends."""
    random, is_case = np.random.default_rng(0), (data.samples["Class"] == "case").to_numpy()
    values = data.values.iloc[:, np.argsort(-data.values.median().to_numpy())]
    is_high, is_low = random.random((2, *values.shape)) < 0.005
    is_high[:, 0], is_low[:, 0] = is_case & (np.cumsum(is_case) > 2), False
    return ks.Dataset(values, data.samples, above_limit=is_high, below_limit=is_low & ~is_high)


STUDIES = {
    "logarithms": lambda: planted(0, 20, (0,), 60),
    "intensities": lambda: omics.proteomics(0, 0),
    "counts": lambda: omics.gene_panel(0, 0),
}


@pytest.mark.parametrize("kind", STUDIES)
def test_a_marker_that_is_out_of_range_in_cases_is_found_and_called_alone(kind, tmp_path):
    data = saturated(STUDIES[kind]())
    marker, is_high = data.features.index[0], data.above_limit.iloc[:, 0]
    prepared = ks.Preprocessor(data).transform(data)
    assert np.isfinite(prepared).all(axis=None)
    assert prepared.loc[is_high, marker].min() > prepared.loc[~is_high, marker].max()
    assert ks.rank(data, "case").index[0] == marker
    result = ks.analyze(data, "case", classifier="lda", **QUICK)
    assert marker in result.panel(0)
    ks.lock(result).save(path := tmp_path / "panel.json")
    alone = data.subset(is_high.index[is_high][:1])
    assert ks.load_panel(path).calls(alone)["predicted"].item() == "case"


def test_the_other_analyses_take_them_too():
    data = saturated(STUDIES["logarithms"]())
    rules = ks.top_pairs(data, "case")
    assert data.features.index[0] in ks.lock(rules).members
    assert np.isfinite(pair_scatter(rules).data[0].x).all()
    compared = ks.compare(data, "case", methods=["lda", "tsp"], repeats=1)
    assert compared.by_fold.groupby(level=[0, 1]).mean().notna().all(axis=None)
    assert np.isfinite(ks.qc(data)[["detected", "distance"]]).all(axis=None)


def test_censored_values_count_towards_the_median():
    values = pd.DataFrame({"x": [1.0, 2, 3, 0, 0, np.nan], "y": range(6)})
    data = ks.Dataset(values, above_limit=(values == 0) & [True, False])
    filled = ks.Preprocessor(data, normalize=None, log2=False, scale="linear").transform(data)
    assert filled["x"].tolist() == [1, 2, 3, 6, 6, np.median([1, 2, 3, 6, 6])]


def test_a_panel_of_version_1_takes_them_for_high():
    panel = ks.load_panel(ROOT / "tests/data/panel_1.json")
    filling = panel.fitted.steps.filling
    assert (filling.transform(np.full((1, len(panel.markers)), np.inf)) > filling.for_missing).all()
