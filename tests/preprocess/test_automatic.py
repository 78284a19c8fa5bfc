"""The steps that the data choose for themselves."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean

import kscreen as ks

import omics
from helpers import QUICK, RAW, SHARED, needs_shared
from simulations import study

RATIOS, USUAL_GAPS = "median-ratio", "median-or-low"


def changed(simulate, change):
    return lambda seed: ks.Dataset(change(simulate(seed).values), simulate(seed).samples)


def drawn(draw):
    return lambda seed: study(draw(np.random.default_rng(seed)), omics.IS_CASE)


def per_million(counts):
    return counts.div(counts.sum(axis=1), axis=0) * 1e6


# The steps are: normalize, log2, min_count, impute.
KINDS = {
    "counts": (omics.rna_seq, (RATIOS, True, 10, USUAL_GAPS)),
    "fractional counts": (omics.fractional_counts, (RATIOS, True, 10, USUAL_GAPS)),
    "a small panel of counts": (omics.gene_panel, (RATIOS, True, 10, USUAL_GAPS)),
    "sparse counts": (omics.microbiome, (RATIOS, True, 1, USUAL_GAPS)),
    "proportions": (omics.proportions, (RATIOS, True, 0, USUAL_GAPS)),
    "percentages": (changed(omics.proportions, lambda x: 100 * x), (RATIOS, True, 0, USUAL_GAPS)),
    "intensities": (omics.metabolomics, (RATIOS, True, 0, USUAL_GAPS)),
    "intensities with gaps": (omics.proteomics, (RATIOS, True, 0, "half-min")),
    "concentrations": (omics.concentrations, (None, True, 0, USUAL_GAPS)),
    "Ct values": (omics.cycles, (RATIOS, False, 0, "twice-max")),
    "log(x + 1) of sparse counts": (
        changed(omics.microbiome, lambda x: np.log2(x + 1)),
        (None, False, 0, USUAL_GAPS),
    ),
    "log counts per million": (
        changed(omics.rna_seq, lambda x: np.log2(per_million(x) + 1)),
        (None, False, 0, USUAL_GAPS),
    ),
    "log intensities": (
        drawn(lambda r: r.normal(r.uniform(20, 30, 400), 0.4, (40, 400))),
        (None, False, 0, USUAL_GAPS),
    ),
    "betas": (drawn(lambda r: r.beta(0.4, 2, (40, 900))), (None, False, 0, USUAL_GAPS)),
    "genotypes": (drawn(lambda r: r.binomial(2, 0.2, (40, 900))), (None, False, 0, USUAL_GAPS)),
    "large scores": (drawn(lambda r: r.normal(0, 300, (40, 900))), (None, False, 0, USUAL_GAPS)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_values_gets_its_steps_and_says_so(kind):
    simulate, expected = KINDS[kind]
    for seed in range(3):
        steps = ks.Preprocessor(simulate(seed))
        found = tuple(steps.options[name] for name in ("normalize", "log2", "min_count", "impute"))
        assert found == expected
        assert ("normalize=None and log2=False" in " ".join(steps.notes)) == any(expected[:2])


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_sample_is_the_same_alone_as_in_a_batch_and_can_be_had_as_loaded(kind):
    training, cohort = KINDS[kind][0](0), KINDS[kind][0](0).values.iloc[::-1] * 1.01
    steps = ks.Preprocessor(training)
    batch, alone = (steps.transform(ks.Dataset(each)) for each in (cohort, cohort.iloc[[5], ::-1]))
    pd.testing.assert_frame_equal(alone, batch.iloc[[5]], check_exact=True)
    again = ks.Preprocessor(training, **steps.options).transform(ks.Dataset(cohort))
    pd.testing.assert_frame_equal(again, batch)
    plain = ks.Preprocessor(training, **RAW).transform(training)
    loaded = training.values[plain.columns]
    pd.testing.assert_frame_equal(plain.where(loaded.notna()), loaded)


def test_sizes_are_the_median_of_ratios_and_follow_the_true_depths():
    random = np.random.default_rng(0)
    depths = random.lognormal(0, 0.5, (40, 1))
    counts = random.poisson(
        random.lognormal(5, 1.5, 900) * depths * random.gamma(20, 0.05, (40, 900))
    )
    data = study(counts, omics.IS_CASE)
    normalized = ks.Preprocessor(data, log2=False).transform(data)
    top = data.values.mean().idxmax()
    sizes, everywhere = data.values[top] / normalized[top], counts[:, counts.all(axis=0)]
    np.testing.assert_allclose(sizes, np.median(everywhere / gmean(everywhere), axis=1), rtol=0.04)
    np.testing.assert_allclose(sizes, depths[:, 0] / gmean(depths), rtol=0.06)


def test_the_filter_spares_a_listed_gene_and_a_marker_of_rare_cases():
    counts = omics.counts(0)
    counts[:, 0], counts[:, 1] = np.arange(40) % 2, 400 * (np.arange(40) < 3)
    data = study(np.vstack([counts, *[counts[3:]] * 5]), np.arange(225) < 20)
    assert [name in ks.Preprocessor(data).features for name in ("g0", "g1")] == [False, True]
    assert ks.screen(data, "case", include="g0", groups=None).candidates[0] == "g0"
    assert "g0" in ks.heat_map(data, ["g0", "g1"]).values.index


def with_a_marker(simulate, marker):
    data = simulate(0)
    values = data.values.assign(marker=marker(np.random.default_rng(0).normal(0, 0.6, 40)))
    return ks.Dataset(values, data.samples)


@pytest.mark.parametrize(
    ("simulate", "marker"),
    [
        (omics.proteomics, lambda noise: np.where(omics.IS_CASE, np.nan, 2 ** (26 + noise))),
        (omics.cycles, lambda noise: np.where(omics.IS_CASE, np.nan, 28 + noise)),
        (KINDS["log intensities"][0], lambda noise: np.where(omics.IS_CASE, 25 + noise, -np.inf)),
        (omics.metabolomics, lambda noise: np.where(omics.IS_CASE, 1e5, np.nan)),
    ],
)
def test_a_marker_seen_in_one_class_only_ranks_first(simulate, marker):
    data = with_a_marker(simulate, marker)
    assert ks.rank(data, "case").index[0] == ks.screen(data, "case").candidates[0] == "marker"


@pytest.mark.parametrize("is_by_batch", [False, True])
def test_gaps_that_do_not_follow_abundance_get_the_median(is_by_batch):
    for seed in range(10):
        values, random = omics.metabolomics(seed).values, np.random.default_rng(seed)
        is_gap = random.random(values.shape) < 0.15
        if is_by_batch:  # Some assays were not run on some samples.
            is_gap = np.outer(np.arange(40) % 3 == 0, is_gap[0])
        assert ks.Preprocessor(ks.Dataset(values.mask(is_gap))).options["impute"] == USUAL_GAPS


def test_rank_compare_and_explore_take_the_same_steps():
    data = omics.gene_panel(0, 5)
    ready = ks.Dataset(ks.Preprocessor(data).transform(data), data.samples)
    pd.testing.assert_frame_equal(ks.rank(data, "case"), ks.rank(ready, "case"))
    pd.testing.assert_frame_equal(ks.project(data).coordinates, ks.project(ready).coordinates)
    noise, options = omics.gene_panel(0), {"methods": "lda", "repeats": 1}
    auto, raw = (ks.compare(noise, "case", **options, **each).table["AUC"] for each in ({}, RAW))
    assert auto.item() < 0.75 < 0.9 < raw.item()


def test_two_assays_are_not_normalised_together():
    counts, logs = omics.gene_panel(0), KINDS["log intensities"][0](0).values.add_prefix("log ")
    mixed = ks.Preprocessor(counts.with_features(ks.Dataset(logs)))
    assert (mixed.options["normalize"], mixed.options["log2"]) == (None, False)
    assert "two assays" in mixed.notes[0]


@needs_shared
def test_the_shared_cases_of_depth_and_of_a_protein_that_is_on_or_off():
    cases = SHARED / "inputs/cases"
    assert not ks.analyze(ks.load(cases / "depth_counts.tsv"), "case", **QUICK).verdict.signal
    on_off = ks.load(cases / "diann_onoff.tsv", cases / "labels.csv")
    assert ks.rank(on_off, "case").index[0] == "X00000"


def test_the_papers_data_are_taken_as_loaded(all1, all2):
    for data, positive in ((all1, "T"), (all2, "relapse")):
        found, plain = (ks.screen(data, positive, **each) for each in ({}, RAW | {"groups": None}))
        assert (found.table.equals(plain.table), found.notes) == (True, ())


def test_rounded_amounts_and_scores_are_no_counts():
    random = np.random.default_rng(0)
    amounts = np.exp(random.normal(3, 1.5, 150) + 0.4 * random.normal(size=(40, 150)))
    cycles = random.uniform(20, 35, 48) + random.normal(size=(40, 48))
    for values in (amounts, cycles, random.uniform(0, 99, (40, 300))):
        assert ks.Preprocessor(study(values.round(), omics.IS_CASE)).options["normalize"] is None


@pytest.mark.parametrize("has_other_gaps", [True, False])
def test_a_faint_protein_of_only_the_cases_ranks_first(has_other_gaps):
    random = np.random.default_rng(0)
    logs = random.normal(25, 2, 800) + 0.5 * random.normal(size=(40, 800))
    logs += random.normal(0, 0.5, (40, 1))
    logs[(logs < 23.5) & has_other_gaps] = np.nan
    logs[:, 0] = np.where(
        omics.IS_CASE, random.normal(23.8 if has_other_gaps else 22, 0.2, 40), np.nan
    )
    data = study(2**logs if has_other_gaps else logs, omics.IS_CASE)
    assert ks.rank(data, "case").index[0] == data.features.index[0]


def test_small_measurements_are_no_estimated_counts():
    from sklearn.datasets import load_breast_cancer

    values, is_benign = load_breast_cancer(return_X_y=True)
    assert ks.Preprocessor(study(values, is_benign == 0)).options["normalize"] is None
