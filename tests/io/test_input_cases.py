"""The files that instruments write: small made-up ones of each kind, and the vendors' own."""

import numpy as np
import pandas as pd
import pytest

import kscreen as ks
from kscreen.data.samples import Samples

from helpers import ROOT, SHARED, needs_shared

CASES, VENDORS = ROOT / "tests/data/cases", SHARED / "inputs/vendors"
SAMPLES = [f"S{number:02}" for number in range(1, 13)]
CLASSES = ["case"] * 6 + ["control"] * 6
GENES, METABOLITES = [f"TGT{letter}" for letter in "ABCDE"], [f"M{n}" for n in range(1, 6)]
COMPOUNDS, PROTEINS = [f"compound {letter}" for letter in "ABCDE"], [f"X0000{n}" for n in range(5)]
L = "labels.csv"


def load(*names, **options):
    return ks.load(*(CASES / name for name in names if name), **options)


@pytest.mark.parametrize(
    ("matrix", "labels", "features", "first", "columns"),
    [
        ("peak_sheet.xlsx", None, METABOLITES, 445.4, []),
        ("rows_no_class.csv", L, GENES, 586.7, []),
        ("xena.tsv", L, GENES, 23.0, []),
        ("idx_column.csv", None, METABOLITES, 156.1, []),
        ("clinical_in_matrix.csv", None, GENES, 216.6, ["_age at sampling", "_memory score"]),
        ("outcome_in_matrix.csv", None, METABOLITES, 135.3, ["Weight change per month"]),
        ("mothur.shared", L, [f"Otu00{n}" for n in range(1, 6)], 420, ["numOtus"]),
        ("htseq_old.tsv", L, GENES, 183, []),
        ("xcms.tsv", L, [f"FT{n}" for n in range(5)], 605.8, []),
        ("nanostring.csv", L, [*GENES, "HKA"], 528, []),
        ("maf.tsv", L, COMPOUNDS, 528.1, []),
        ("long_table.csv", None, PROTEINS[:4], 466.8, []),
        ("matrix.tsv", "qiime_metadata.tsv", GENES, 601.3, ["age"]),
        ("matrix.tsv", "cbio_clinical_age.txt", GENES, 601.3, ["AGE"]),
        ("matrix.tsv", "labels_thousands.csv", GENES, 601.3, ["CRP", "BMI"]),
        ("spectronaut_pivot.tsv", L, PROTEINS, 382.9, []),
        ("thousands_nbsp.csv", L, GENES, 3408.6, []),
        ("fragpipe.tsv", L, [f"sp|X0000{n}|{GENES[n]}_TEST" for n in range(4)], 289900, []),
        ("perseus.txt", None, PROTEINS, 50.74, []),
        ("somascan.adat", None, [f"9000{n}-1" for n in range(5)], 367.0, ["NormScale_20"]),
        ("mwtab.txt", None, METABOLITES, 476.5, []),
        ("biocrates.csv", None, METABOLITES, 641.4, ["Sample Volume"]),
        ("metabolon.tsv", None, COMPOUNDS, 469.2, []),
        ("olink_wide.csv", L, [f"OID9000{n}" for n in range(5)], 9.47, []),
        ("olink_controls.tsv", L, [f"OID9000{n}" for n in range(3)], 2.23, []),
    ],
)
def test_each_kind_gives_the_study(matrix, labels, features, first, columns):
    data = load(matrix, labels)
    assert data.samples["Class"].to_dict() == dict(zip(SAMPLES, CLASSES, strict=True))
    assert (list(data.features.index), data.matrix[0, 0]) == (features, first)
    assert set(columns) <= set(data.samples.select_dtypes("number"))
    alone = load(matrix)  # Without labels, nothing says which way round it lies.
    assert alone.values.equals(data.values)


@pytest.mark.parametrize(
    ("matrix", "labels", "samples", "n_features", "classes"),
    [
        ("late_class.csv", None, [f"S0{n}" for n in range(40, 52)], 3, {"AD": 6, "non-AD": 6}),
        ("sample_corner.tsv", None, SAMPLES, 5, {"0": 6, "1": 6}),
        ("humann.tsv", None, SAMPLES, 5, {}),
        ("humann.tsv", "humann_labels.csv", 12, 5, {"case": 6, "control": 6}),
        ("mq_decoy.txt", None, 8, 10, {}),
        ("gene_named_ids.csv", None, 24, 40, {}),
        ("mq_tmt.txt", None, [f"{n} {plex}" for plex in "AB" for n in range(1, 7)], 10, {}),
        ("mq_silac.txt", None, [f"S{n}" for n in range(1, 9)], 10, {}),
        ("mq_ibaq.txt", None, [f"S{n}" for n in range(1, 9)], 10, {}),
        ("olink_named_controls.csv", None, 8, 6, {}),
        ("tcga.tsv", "tcga_labels.tsv", 12, 5, {"case": 6, "control": 6}),
        ("diann_bare_d.tsv", None, [f"S{n}" for n in range(1, 9)], 50, {}),
        ("msdial.txt", None, 14, 8, {"case": 6, "control": 6, "Blank": 1, "QC": 1}),
        (
            "no_ids_gaps.csv",
            None,
            [f"row {n + 1}" for n in range(12)],
            5,
            {"case": 6, "control": 6},
        ),
        ("geo_cr_60.txt", None, 60, 45, {"a": 30, "b": 30}),
    ],
)
def test_other_shapes(matrix, labels, samples, n_features, classes):
    data = load(matrix, labels)
    found = len(data.samples) if isinstance(samples, int) else list(data.samples.index)
    assert (found, len(data.features), data.classes) == (samples, n_features, classes)


def test_a_range_of_numbers_names_the_samples():
    classes = dict(zip(range(1, 9), "aaaabbbb", strict=True))
    for labels in (CASES / "range_labels.csv", classes, pd.Series(list("aaaabbbb"), range(1, 9))):
        for matrix in (
            CASES / "range_index.parquet",
            pd.read_parquet(CASES / "range_index.parquet"),
        ):
            data = ks.load(matrix, labels)
            assert data.values.loc["1", "g0"] == 0.13
            assert "".join(data.samples["Class"]) == "aaaabbbb"
    with pytest.raises(ks.KscreenError, match="from 0, and the labels from 1"):
        ks.load(matrix.reset_index(drop=True), classes)


@pytest.mark.parametrize(
    ("files", "n_each"), [(["qc_blanks.csv"], 6), (["matrix.tsv", "not_available.csv"], 4)]
)
def test_blanks_and_unknowns_are_not_among_the_others(files, n_each):
    data = load(*files)
    for samples in (
        Samples.of_two_classes(data, "case", "others"),
        Samples.of_two_classes(data, "case"),
        Samples.of_all_classes(data),
    ):
        assert data.samples["Class"][samples.names].value_counts().to_dict() == {
            "case": n_each,
            "control": n_each,
        }


def test_numbers_in_a_sample_table_are_read_as_in_a_matrix():
    samples = load("matrix.tsv", "labels_thousands.csv").samples
    np.testing.assert_array_equal(samples[["CRP", "BMI"]][:2], [[885.6, np.nan], [1089.1, 43.1]])


def test_censored_cells_are_low_or_high_and_others_are_gaps():
    cycles = load("qpcr_undetermined.csv")
    assert (cycles.values.shape, cycles.above_limit["TGTA"].sum()) == ((12, 8), 6)
    filled = ks.Preprocessor(cycles).transform(cycles)["TGTA"]
    assert filled[6:].min() > filled[:6].max()
    assert ks.rank(cycles, "case").index[0] == "TGTA"
    beads = load("luminex.csv")
    assert (beads.matrix[2, 0], beads.matrix[7, 1], beads.matrix[1, 3]) == (np.inf, -np.inf, 0.42)
    assert np.isnan(load("spectronaut_pivot.tsv").matrix).sum() == 2
    assert np.argwhere(np.isnan(load("m13.gct").matrix)).tolist() == [[2, 1]]


def test_values_that_failed_quality_control_are_gaps():
    data = load("olink_qc.csv")
    assert data.values.isna().sum(axis=1).to_dict() == {f"S{n}": 3 * (n == 2) for n in range(1, 9)}
    assert "3 values that failed quality control" in " ".join(data.notes)


def test_geo_as_labels_and_in_two_channels():
    counts = pd.DataFrame(np.arange(40).reshape(5, 8) ** 2, GENES, [f"L{n}" for n in range(8)])
    data = ks.load(counts.iloc[:, ::-1], CASES / "geo_rnaseq.txt")
    assert data.samples["Class"].to_dict() == {f"L{n}": "ab"[n % 2] for n in range(8)}
    samples = load("geo_2ch.txt").samples
    assert samples[["grade_ch2", "source_name_ch2"]].iloc[1].tolist() == [2, "normal"]


def test_a_cls_file_of_numbers_is_an_outcome_and_no_class():
    data = ks.load(load("mq_ibaq.txt").values, CASES / "cls_numeric.cls")
    assert (data.classes, data.samples["age"].tolist()) == ({}, list(range(1, 9)))


def test_edges_run_between_symbols():
    network = ks.load_network(CASES / "biogrid.tab3.txt", CASES / "mirtarbase.csv")
    assert network.interactions.iloc[0].tolist() == ["CDK3", "CIB1"]
    assert network.targets.iloc[0].tolist() == ["hsa-miR-20a-5p", "MAPK3"]


def test_depth_is_no_signal_and_an_absent_protein_is():
    assert not ks.analyze(load("depth_counts.tsv"), "case").verdict.signal
    assert ks.rank(load("diann_onoff.tsv", L), "case").index[0] == "X00000"


@needs_shared
@pytest.mark.parametrize(
    ("files", "shape", "sizes", "columns", "first"),
    [
        (["somascan.adat.gz"], (9, 5284), [], ["PlateId", "NormScale_20", "Age"], 476.5),
        (["biocrates.xlsx"], (74, 862), [], ["Tissue"], 203),
        (["msdial.txt.gz"], (29, 842), [12, 12, 5], ["Injection order"], 11244),
        (["MTBLS404.xlsx"], (184, 120), [101, 83], ["Sex"], 33714),
        (["olink_wide.xlsx", "olink_wide_labels.csv"], (156, 184), [87, 69], ["Site"], 12.95614),
        (["fragpipe.tsv"], (9, 453 - 37), [], [], None),
        (["spectronaut_long.csv"], (12, 56), [4, 4, 4], [], 2621.650879),
        (["nanostring.csv", "nanostring_labels.csv"], (42, 451), [14] * 3, [], 96),
        (["mwtab.txt"], (42, 319), [], ["Feeeding", "Running Capacity"], None),
        (["perseus.txt"], (15, 100), [5, 5, 5], [], 1.141038),
        (["metabolon.xlsx"], (12, 244), [4, 4, 4], ["gender"], 13813),
    ],
)
def test_vendors_files_give_what_their_makers_meant(files, shape, sizes, columns, first):
    data = ks.load(*(VENDORS / name for name in files))
    assert (data.values.shape, list(data.classes.values())) == (shape, sizes)
    assert set(columns) <= set(data.samples)
    assert first is None or data.matrix[0, 0] == pytest.approx(first)


@needs_shared
def test_vendors_features_are_named_and_described():
    assert ks.load(VENDORS / "nanostring.csv").features.index[0] == "ABCB1"
    assert ks.load(VENDORS / "MTBLS404.xlsx").features.loc["M2", "Label"] == "gamma-Glu-Leu"
    assert ks.load(VENDORS / "somascan.adat.gz").symbols["10001-7"] == "RAF1"
    table = pd.read_csv(VENDORS / "fragpipe.tsv", sep="\t", index_col=0)
    expected = table[~table.index.str.startswith("contam_")].filter(like="MaxLFQ").T
    np.testing.assert_array_equal(ks.load(VENDORS / "fragpipe.tsv").values.fillna(0), expected)


@needs_shared
@pytest.mark.parametrize(
    ("cohort", "outcome"),
    [("lung_beer", "event"), ("dlbcl_lenz", "time"), ("eye_trim32", "y"), ("labor_onset", "y")],
)
def test_a_time_or_a_number_loads_with_no_class(cohort, outcome):
    folder = SHARED / "data/cohorts" / cohort
    data, expected = (
        ks.load(folder / "matrix.csv.gz", folder / "labels.csv"),
        pd.read_csv(folder / "labels.csv"),
    )
    assert (data.classes, data.samples[outcome].tolist()) == ({}, expected[outcome].tolist())
