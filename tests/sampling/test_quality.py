"""The check of each sample."""

import numpy as np
import pandas as pd
import pytest

import kscreen as ks

import omics
from helpers import synthetic


def flagged(data):
    checked = ks.qc(data)
    assert checked.index.equals(data.samples.index)
    return checked["flag"][checked["flag"] != ""].to_dict()


@pytest.mark.parametrize("name", [name for name in omics.STUDIES if name != "Duplicated samples"])
def test_sound_studies_have_next_to_no_flags(name):
    assert sum(len(flagged(omics.STUDIES[name](seed, 10))) for seed in range(5)) <= 2


def test_a_failed_run_a_shallow_library_and_an_outlier_are_flagged():
    data, random = omics.proteomics(0), np.random.default_rng(0)
    values = data.values.copy()
    values.iloc[3] = values.iloc[3].where(values.iloc[3].rank(ascending=False) <= 25)
    assert "few features detected: 25," in flagged(ks.Dataset(values, data.samples))["s3"]

    data = omics.rna_seq(0)
    values = data.values.copy()
    values.iloc[4] = random.poisson(values.iloc[4] / 100)
    values.iloc[9] = (values.iloc[9] * random.lognormal(0, 1.2, 2000)).round()
    found = flagged(data := ks.Dataset(values, data.samples))
    assert {name: flag.split(":")[0] for name, flag in found.items()} == {
        "s4": "low depth",
        "s9": "outlier",
    }
    pd.testing.assert_series_equal(ks.qc(data)["depth"], data.values.sum(axis=1), check_names=False)
    assert ks.qc(data)["detected"].equals((data.values > 0).sum(axis=1))


def test_a_copy_with_the_other_label_is_flagged_and_the_verdict_says_so():
    data = synthetic(n_features=60)
    case, control = (
        data.samples.index[data.samples["Class"] == name][0] for name in ("case", "control")
    )
    values = data.values.copy()
    values.loc[control] = values.loc[case] + 0.05
    data = ks.Dataset(values, data.samples)
    assert flagged(data) == dict.fromkeys(
        (case, control), "copy of a sample with a different label"
    )
    assert ks.qc(data)["copy_of"].dropna().to_dict() == {case: control, control: case}
    warning = ks.analyze(data, "case", shuffles=39).verdict.warnings[-1]
    assert "flags 2 samples" in warning
    assert "different label" in warning


@pytest.mark.parametrize("codes", [("F", "M"), ("female", "Male"), (2, 1)])
@pytest.mark.parametrize("genes", [["XIST", "RPS4Y1", "DDX3Y"], ["ENSG00000229807.13"]])
def test_sex_is_checked_against_the_sex_genes(codes, genes):
    data, random = omics.rna_seq(0), np.random.default_rng(0)
    is_male = np.arange(40) % 2 == 0
    is_on = {gene: is_male == (gene in ("RPS4Y1", "DDX3Y")) for gene in genes}
    values = data.values.assign(
        **{
            gene: random.poisson(np.where(on, 900, 1) * random.lognormal(0, 0.5, 40))
            for gene, on in is_on.items()
        }
    )
    stated = np.where(is_male != (np.arange(40) == 6), codes[1], codes[0])
    found = flagged(ks.Dataset(values, data.samples.assign(Sex=stated)))
    assert found == {"s6": "sex: labelled female, but its genes say male"}


def test_samples_of_one_sex_are_not_split_in_two(all1):
    checked = ks.qc(all1)
    males = all1.subset(checked.index[checked["sex_by_genes"] == "male"])
    assert ks.qc(males)["sex_by_genes"].isna().all()


@pytest.mark.parametrize("shape", [(1, 1), (2, 30), (5, 3), (30, 1)])
def test_tiny_and_unlabelled_data_are_checked_without_a_flag(shape):
    assert flagged(ks.Dataset(pd.DataFrame(np.random.default_rng(0).lognormal(size=shape)))) == {}
