"""One random study, laid out as each kind of software would, and the user's last word on it."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import kscreen as ks
from kscreen.cli.commands import commands

LAYOUTS = {}


def layout(write):
    """A writer takes samples x features and their classes, and returns the text of a file."""
    LAYOUTS[write.__name__] = write
    return write


def study(seed):
    random = np.random.default_rng(seed)
    n_samples, n_features = 2 * random.integers(4, 12), random.integers(8, 70)
    samples = [
        f"{random.choice(['CT', 'RT', 'Pt'])}_{n}{random.choice(['a', ''])}"
        for n in range(1, n_samples + 1)
    ]
    features = [
        f"{random.choice(list('PQO'))}{n}" for n in random.permutation(9000)[:n_features] + 10000
    ]
    values = np.exp(
        random.normal(6, 1, n_features) + random.normal(0, 0.4, (n_samples, n_features))
    )
    classes = pd.Series(np.repeat(["ill", "well"], n_samples // 2), samples, name="Class")
    return pd.DataFrame(values.round(2), samples, features), classes


@pytest.fixture
def load(tmp_path):
    def load(matrix, labels=None, **options):
        (path := tmp_path / "table.txt").write_text(matrix, "utf-8")
        if isinstance(labels, str):
            (tmp_path / "labels.txt").write_text(labels, "utf-8")
            labels = tmp_path / "labels.txt"
        return ks.load(path, labels, **options)

    return load


def families(values, corner, forms, is_interleaved=False, **before):
    """The first of `forms` has the values, and the others have something else."""
    columns = {
        form.format(name, n + 1): values.loc[name]
        if at == 0
        else (values.loc[name] / (at + 1.5)).round(1)
        for at, form in reversed(list(enumerate(forms)))
        for n, name in enumerate(values.index)
    }
    if is_interleaved:
        columns = dict(
            sorted(columns.items(), key=lambda pair: list(columns).index(pair[0]) % len(values))
        )
    return pd.DataFrame(before | columns, values.columns).to_csv(sep="\t", index_label=corner)


def rows(*lines):
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def long(values, sample, feature, measure):
    return (
        values.rename_axis(sample).reset_index().melt(sample, var_name=feature, value_name=measure)
    )


@layout
def mzmine_2(values, classes):
    forms = "{}.mzML Peak area", "{}.mzML Peak height", "{}.mzML Peak RT"
    return families(values, "row ID", forms, True, **{"row m/z": 100.5, "row retention time": 2.5})


@layout
def mzmine_3(values, classes):
    forms = "datafile:{}.mzML:area", "datafile:{}.mzML:height", "datafile:{}.mzML:mz_range:min"
    return families(values, "id", forms, True, area=7.5, height=3.5, rt=1.5)


@layout
def compound_discoverer(values, classes):
    forms = "Norm. Area: {}.raw (F{})", "Area: {}.raw (F{})", "Peak Rating: {}.raw (F{})"
    return families(values, "Name", forms, **{"Calc. MW": 180.06, "Area (Max.)": 9e6})


@layout
def proteome_discoverer(values, classes):
    forms = (
        "Abundances (Normalized): F{1}: Sample, {0}",
        "Abundance: F{1}: Sample, {0}",
        "Abundances Count: F{1}: Sample, {0}",
    )
    groups = {f"Abundances (Grouped): {name}": 99.5 for name in ("ill", "well")}
    return families(values, "Accession", forms, **{"# PSMs": 7, "calc. pI": 6.1}, **groups)


@layout
def genome_studio(values, classes):
    forms = "{}.AVG_Signal", "{}.Detection Pval", "{}.BEAD_STDERR"
    top = "Illumina Inc. GenomeStudio version 1.9.0\nNormalization = none\nDateTime = 1/2/2020\n\n"
    return top + families(values, "PROBE_ID", forms, True, SYMBOL="TP53")


@layout
def counts_beside_tpm(values, classes):
    return families(values, "gene_id", ("{}_count", "{}_tpm", "{}_fpkm"))


@layout
def detection_p_values(values, classes):
    table = pd.concat([values.T, values.T * 0 + 0.01], axis=1).iloc[
        :, np.argsort(np.tile(range(len(values)), 2), kind="stable")
    ]
    titles = [title for name in values.index for title in (name, "Detection Pval")]
    return table.set_axis(titles, axis=1).to_csv(sep="\t", index_label="ID_REF")


@layout
def progenesis(values, classes):
    half = len(values) // 2
    groups = ["ill", *[""] * (half - 1), "well", *[""] * (half - 1)]
    gap = [""] * (len(values) - 1)
    return rows(
        ["", "", "", "", "Normalised abundance", *gap, "Raw abundance", *gap],
        ["", "", "", "", *groups, *groups],
        ["Compound", "m/z", "Highest Mean", "Minimum CV%", *values.index, *values.index],
        *([name, 101.5, "ill", 3.2, *cells, *(2 * cells)] for name, cells in values.items()),
    )


@layout
def ms_dial_with_class_means(values, classes):
    return rows(
        ["", "", "", "Class", *classes, "NA", "NA", "NA", "NA"],
        ["", "", "", "File type", *["Sample"] * len(values), "NA", "NA", "NA", "NA"],
        ["", "", "", "Batch ID", *[1] * len(values), "Average", "Average", "Stdev", "Stdev"],
        [
            "Alignment ID",
            "Metabolite name",
            "Fill %",
            "Spectrum",
            *values.index,
            *["ill", "well"] * 2,
        ],
        *(
            [n, name, 0.5, "50:1 60:2", *cells, 1.5, 2.5, 3.5, 4.5]
            for n, (name, cells) in enumerate(values.items())
        ),
    )


@layout
def lefse(values, classes):
    head = [["severity", *classes], ["subject_id", *values.index]]
    return rows(*head, *([name, *cells] for name, cells in values.items()))


@layout
def two_header_rows_of_pandas(values, classes):
    header = pd.MultiIndex.from_arrays([classes, values.index], names=["condition", "sample"])
    return values.T.set_axis(header, axis=1).rename_axis("gene").to_csv()


@layout
def perseus_with_numeric_annotations(values, classes):
    return rows(
        [*values.index, "Score", "Andromeda", "Protein IDs"],
        ["#!{Type}E", *["E"] * (len(values) - 1), "N", "N", "T"],
        *([*cells, 323.31, cells.mean(), name] for name, cells in values.items()),
    ).replace(",", "\t")


@layout
def dia_nn_report(values, classes):
    table = long(values, "Run", "Protein.Group", "PG.MaxLFQ")
    table = pd.concat(
        [table.assign(**{"Precursor.Id": table["Protein.Group"] + end}) for end in "KR"]
    )
    table.insert(0, "File.Name", "D:\\raw\\" + table["Run"] + ".raw")
    return table.assign(
        **{"Precursor.Quantity": np.arange(len(table)) * 1.5, "Q.Value": 0.001}
    ).to_csv(sep="\t", index=False)


@layout
def qpcr_in_duplicate(values, classes):
    table = long(values, "Sample Name", "Target Name", "CT").assign(Task="UNKNOWN", Omit="false")
    water = table[table["Sample Name"] == values.index[0]].assign(
        **{"Sample Name": "H2O"}, Task="NTC", CT="Undetermined"
    )
    wells = [table.assign(CT=table["CT"] + step) for step in (-0.25, 0.25)]
    table = pd.concat([*wells, water, table[:3].assign(CT=1, Omit="true")], ignore_index=True)
    top = "".join(f"* Setting {n} = on\n" for n in range(45)) + "\n[Results]\n"
    return top + table.rename_axis("Well").to_csv(sep="\t")


@layout
def tidy(values, classes):
    return long(values, "id", "variable", "value").to_csv(index=False)


@layout
def untitled_counter_and_total(values, classes):
    order = np.random.default_rng(0).permutation(len(values)) + 3
    table = values.round().assign(TIC=values.round().sum(axis=1))
    table.insert(0, "SEQ", order)
    table[values.columns] = values
    return table.assign(TIC=values.sum(axis=1)).to_csv(index_label="Sample ID")


@layout
def clinical_columns_among_text(values, classes):
    numbers = np.random.default_rng(0).normal(100, 9, (3, len(values))).round(1)
    about = pd.DataFrame({"SBP": numbers[0], "Arm": classes, "LDL": numbers[1], "Sex": "F"})
    return about.join(values).assign(Note="fine", eGFR=numbers[2]).to_csv(index_label="Patient")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", LAYOUTS)
def test_a_random_study_reads_back_from_each_layout(load, name, seed):
    values, classes = study(seed)
    text = LAYOUTS[name](values, classes)
    data = load(text, classes)
    assert list(data.features.index) == list(values.columns)
    assert data.samples["Class"].tolist() == classes.tolist()
    np.testing.assert_allclose(data.values, values)
    np.testing.assert_allclose(load(text).values, values)


@pytest.mark.parametrize(
    "name", ["progenesis", "ms_dial_with_class_means", "lefse", "two_header_rows_of_pandas"]
)
def test_the_rows_above_give_the_classes(load, name):
    values, classes = study(0)
    assert load(LAYOUTS[name](values, classes)).samples["Class"].to_dict() == classes.to_dict()


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_damaged_layout_raises_only_our_error(load, name):
    values, classes = study(1)
    lines, random = (
        LAYOUTS[name](values.iloc[:, :8], classes).splitlines(),
        np.random.default_rng(0),
    )
    n_read = 0
    for _ in range(25):
        damaged = list(lines)
        at = random.integers(min(len(lines), 6) if random.random() < 0.7 else len(lines))
        cut = random.integers(len(lines[at]) + 1)
        damaged[at] = random.choice(
            ["", lines[at][:cut], lines[at][cut:], lines[at][:cut] + "x" + lines[at][cut:]]
        )
        try:
            n_read += bool(load("\n".join(damaged)).values.size)
        except ks.KscreenError:
            continue
    assert n_read


def test_another_measure_can_be_chosen(load):
    values, classes = study(0)
    for text, measure, first in (
        (mzmine_2(values, classes), "Peak RT", round(values.iloc[0, 0] / 3.5, 1)),
        (progenesis(values, classes), "Raw abundance", 2 * values.iloc[0, 0]),
    ):
        data = load(text, measure=measure)
        assert (data.matrix[0, 0], list(data.samples.index)) == (first, list(values.index))
    precursors = load(dia_nn_report(values, classes), measure="Precursor.Quantity")
    assert precursors.values.shape == (len(values), 2 * values.shape[1])
    with pytest.raises(ks.KscreenError, match="with measure=: 'Peak area', 'Peak height'"):
        load(mzmine_2(values, classes), measure="Area")
    with pytest.raises(ks.KscreenError, match="none to choose"):
        load(values.to_csv(), measure="Area")


@pytest.mark.parametrize(
    "names",
    [
        ["Area_1", "Area_2", "Area_3", "Cortex_1", "Cortex_2", "Cortex_3"],
        ["P1_pre", "P2_pre", "P3_pre", "P1_post", "P2_post", "P3_post"],
        ["S1", "S2", "S3", "S4", "S5", "Reference"],
        ["Control_1", "Control_2", "Control_3", "KO_1", "KO_2", "KO_3"],
    ],
)
def test_samples_are_not_lost_for_their_names(load, names):
    values = study(0)[0].iloc[:6].set_axis(names)
    assert list(load(values.T.to_csv(index_label="Gene")).samples.index) == names


@pytest.mark.parametrize(
    "names",
    [
        ["IL6", "IL8", "TNF", "CXCL10", "CCL2", "Eotaxin"],
        ["Platelet count", "Neutrophil count", "Lymphocyte count", "Monocyte count", "IL6", "CRP"],
        ["1007_s_at", "1053_at", "117_at", "121_at", "1255_g_at", "AFFX-TrpnX-M_at"],
        ["Gc", "Ids", "Alb", "Apoe", "Ttr", "Max"],
    ],
)
def test_features_are_not_lost_for_their_names(load, names):
    values, classes = study(0)
    values = values.iloc[:, :6].set_axis(names, axis=1)
    assert list(load(values.to_csv(), classes).features.index) == names


def test_repeated_visits_are_samples_whether_the_table_is_wide_or_long(load):
    values = study(0)[0].iloc[:8, :5]
    about = pd.DataFrame({"Patient": np.repeat(list("ABCD"), 2), "Visit": [1, 2] * 4}, values.index)
    wide = about.join(values).rename_axis("Sample")
    np.testing.assert_array_equal(load(wide.to_csv()).values, values)
    table = wide.melt(["Patient", "Visit"], var_name="Analyte", value_name="Concentration")
    data = load(table.to_csv(index=False))
    np.testing.assert_array_equal(data.values, values)
    assert data.samples["Patient"].tolist() == about["Patient"].tolist()
    with pytest.raises(ks.KscreenError, match="two values of .* for sample 'A'"):
        load(table.drop(columns="Visit").to_csv(index=False))


def test_a_patients_label_goes_to_the_tumour_and_not_to_normal_tissue(load):
    barcodes = [f"TCGA-AB-{1000 + n // 2}-{kind}A-11R" for n, kind in enumerate(["11", "01"] * 4)]
    labels = {f"TCGA-AB-{1000 + n}": "ab"[n % 2] for n in range(4)}
    data = load(study(0)[0].iloc[:8].set_axis(barcodes).T.to_csv(), labels)
    assert data.samples["Class"].to_dict() == dict(zip(barcodes[1::2], "abab", strict=True))


def test_a_column_is_judged_by_all_its_cells(load):
    lines = [[f"g{n}", "", "ND" if n < 50 else n + 0.5, n, 2 * n] for n in range(100)]
    lines[70][1], lines[80][1], lines[90][1], lines[99][3] = "x", "y", "z", '"1,234.5"'
    data = load(rows(["Gene", "Remark", "S1", "S2", "S3"], *lines), text_means="low")
    assert (data.below_limit.sum(axis=1).tolist(), data.values.loc["S2", "g99"]) == (
        [50, 0, 0],
        1234.5,
    )
    assert data.features.loc["g80", "Remark"] == "y"


@pytest.mark.parametrize(
    ("meaning", "value"), [("low", -np.inf), ("high", np.inf), ("missing", np.nan)]
)
def test_an_unknown_word_is_asked_about(load, meaning, value):
    text = "Gene,S1,S2,S3\nA,1.5,ND,2\nB,ND,ND,ND\nC,3,4,>5000\n"
    with pytest.raises(ks.KscreenError, match="'ND' in row 'A', column 'S2'.* text_means="):
        load(text)
    expected = [[1.5, value, 2], [value] * 3, [3, 4, np.inf]]
    np.testing.assert_array_equal(load(text, text_means=meaning).matrix.T, expected)


def test_censored_numbers_keep_a_sample_column_numeric(load):
    values, classes = study(0)
    cells = {"CRP": ["<5", "7.5", "12", ">200", "Unknown", "30"], "band": ["<50", ">=50"] * 3}
    samples = load(
        values.T.to_csv(), pd.DataFrame(cells, values.index[:6]).assign(Class=classes)
    ).samples
    np.testing.assert_array_equal(samples["CRP"], [2.5, 7.5, 12, 200, np.nan, 30])
    assert samples["band"].tolist() == cells["band"]


def test_a_quantity_is_no_class_even_by_its_title(load):
    values = study(0)[0]
    labels = pd.DataFrame({"Class": np.arange(len(values)) * 1.5}, values.index)
    assert load(values.T.to_csv(), labels).classes == {}
    with pytest.raises(ks.KscreenError, match="a quantity and not a class"):
        load(values.T.to_csv(), labels, class_column="Class")


@pytest.mark.parametrize("is_turned", [False, True])
def test_any_row_or_column_can_be_given_any_role(load, is_turned):
    values, classes = study(2)
    first, second, third, *rest = values.columns
    about = pd.DataFrame(
        {"Tube": [f"t{n}" for n in range(len(values))], "Arm": classes, "Age": 50.5}, values.index
    )
    table = about.join(values).rename_axis("Sample")
    roles = {
        "Age": "feature",
        first: "sample column",
        second: "ignored",
        "Arm": "class",
        "Tube": "name",
    }
    text = (table.T if is_turned else table).to_csv()
    data = load(text, roles=roles)
    assert list(data.features.index) == ["Age", third, *rest]
    assert data.samples["Class"].to_dict() == dict(zip(about["Tube"], classes, strict=True))
    assert data.samples[first].tolist() == values[first].tolist()
    assert second not in data.column_names
    data = load(
        text, roles={values.index[0]: "ignored", values.index[1]: "annotation"}, class_column="Arm"
    )
    assert list(data.samples.index) == list(values.index[2:])
    assert data.features[values.index[1]].astype(float).tolist() == values.iloc[1].tolist()


def test_what_was_set_aside_can_be_brought_back(load):
    values, classes = study(3)
    table = values.T.assign(Mean=values.mean(), Length=7).rename(
        index={values.columns[0]: "REV__1"}
    )
    labels = classes.to_frame().assign(PSA=np.arange(len(values)) + 0.5, Note="x")
    roles = {"REV__1": "feature", "PSA": "feature", "Note": "ignored"}
    data = load(table.to_csv(), labels, roles=roles)
    assert (data.features.index[[0, -1]].tolist(), list(data.samples)) == (
        ["REV__1", "PSA"],
        ["Class"],
    )
    assert data.values["PSA"].tolist() == labels["PSA"].tolist()
    data = load(table.to_csv(index_label="Gene"), roles={"Mean": "sample", "Length": "sample"})
    assert list(data.samples.index) == list(table.columns)


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"Nope": "feature"}, "no row or column 'Nope'"),
        ({"S1": "marker"}, "'marker' is no role"),
        ({"A": "class", "B": "class"}, "Only one"),
        ({"S1": "feature"}, "other way round"),
        (["S1"], "must map titles"),
        ({"A": "ignored", "B": "sample column"}, "No measurements are left"),
    ],
)
def test_a_role_that_cannot_be_is_refused(load, roles, message):
    with pytest.raises(ks.KscreenError, match=message):
        load("Gene,S1,S2,S3\nA,1.5,2,3\nB,4,5,6\n", roles=roles, samples_in="columns")


def test_the_commands_take_the_same_choices(tmp_path):
    values, classes = study(0)
    (tmp_path / "m").write_text(mzmine_2(values, classes))
    classes.to_csv(tmp_path / "l")
    typed = ["--measure", "Peak height", "--role", f"{values.columns[0]}=sample-column"]
    run = CliRunner().invoke(commands, ["rank", str(tmp_path / "m"), str(tmp_path / "l"), *typed])
    assert "'Peak height'" in run.stderr
    assert set(pd.read_csv(io.StringIO(run.stdout), sep=None, engine="python")["Feature"]) == set(
        values.columns[1:]
    )


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (gzip.compress(b"X\n\0\0\0\3\0\4", mtime=0), "an R data file"),
        (b'{"id": null, "format": "Biological Observation Matrix 1.0"}', "a BIOM table"),
        (b"%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 1 5\n", "Matrix Market"),
        (b"<Header>\nFileVersion,1.7\n</Header>\n<Sample_Attributes>\nID,a\n", "RCC file"),
        (b"@read1\nACGT\n+\nIIII\n", "sequencing reads"),
        (b"MTD\tmzTab-version\t1.0.0\n", "an mzTab file"),
        (b"^DATABASE = GeoMiame\n^SERIES = GSE1\n", "SOFT family file"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, start, name):
    (tmp_path / "m").write_bytes(start)
    with pytest.raises(ks.KscreenError, match=f"does not read m, which is .*{name}"):
        ks.load(tmp_path / "m")


def test_a_long_table_may_start_with_its_values_and_name_a_class_once(load):
    values, classes = study(0)
    table = long(values, "Sample", "Gene", "Quantity")
    table["Log2 quantity"], table["Group"] = (
        np.log2(table["Quantity"]),
        table["Sample"].map(classes),
    )
    table.loc[len(values) :, "Group"] = None
    data = load(table[["Quantity", "Log2 quantity", "Gene", "Sample", "Group"]].to_csv(index=False))
    np.testing.assert_array_equal(data.values, values)
    assert data.samples["Class"].tolist() == classes.tolist()
    table.loc[len(values), "Group"] = "well"
    with pytest.raises(ks.KscreenError, match="gives one sample both 'ill', 'well'"):
        load(table.to_csv(index=False))


@pytest.mark.parametrize(
    "names",
    [
        ["Eotaxin", *(f"IL-{n}" for n in range(2, 12)), "Leptin"],
        [
            "Cholesterol",
            "Lactic acid",
            *(f"PC {n}:0" for n in range(30, 38)),
            "Hexose",
            "Carnitine",
        ],
        ["Nitrite", "MDA", "SOD", "NO", "GSH", "Catalase", "GPx", "TAC"],
        [f"CD{n} {kind}" for n in (3, 4, 8, 19) for kind in ("count", "percent")],
        [
            f"{what}_{how}"
            for how in ("mean", "se", "worst")
            for what in ("radius", "area", "texture")
        ],
        ["Mean", "Median", "Variance", "Skewness", "Kurtosis", "Energy"],
        [f"{100 + (n * 37) % 11}.{n}52" for n in range(9)],
    ],
)
@pytest.mark.parametrize("is_turned", [False, True])
def test_an_ordinary_panel_keeps_all_its_features(load, names, is_turned):
    values, classes = study(0)
    values = values.iloc[:, : len(names)].set_axis(names, axis=1)
    text = values.T.to_csv(index_label="Variable") if is_turned else values.to_csv()
    assert list(load(text, classes).features.index) == names


@pytest.mark.parametrize(
    "title",
    [
        "Survival time (months)",
        "days_to_death",
        "Age, years",
        "Tumour size",
        "Disease duration",
        "NormScale_20",
        "IC50",
    ],
)
def test_a_clinical_title_at_either_end_is_no_feature(load, title):
    values, classes = study(0)
    column = values.iloc[:, 0].rename(title)
    for table in (values.join(column), column.to_frame().join(values)):
        assert load(table.to_csv(), classes).values.shape == values.shape


@pytest.mark.parametrize(
    "forms",
    [
        ("Intensity {}", "Intensity {}___1", "PEP {}"),
        ("[{1}] {0}.raw.EG.TotalQuantity (Settings)", "[{1}] {0}.raw.EG.Qvalue"),
        ("{} Log Ratio", "{} Unshared Log Ratio"),
        ("{} Total Area Fragment", "{} Best Retention Time"),
        ("{}", "norm.{}"),
    ],
)
def test_a_measure_that_adds_to_another_is_not_a_second_sample(load, forms):
    values = study(0)[0]
    data = load(families(values, "Gene", forms))
    np.testing.assert_array_equal(data.values, values)
    assert list(data.samples.index) == list(values.index)


def test_a_flag_or_error_beside_each_feature_is_no_feature(load):
    values, classes = study(0)
    columns = {
        title: cells
        for name, own in values.items()
        for title, cells in ((name, own), (f"{name} %CV", own / 50), (f"{name} Status", "Valid"))
    }
    data = load(pd.DataFrame(columns).to_csv(), classes)
    assert (list(data.features.index), list(data.samples)) == (list(values.columns), ["Class"])


def test_the_studys_own_controls_and_labelled_samples_always_stay(load):
    values, classes = study(0)
    kinds = np.where(np.arange(len(values)) < 3, "Control", "Sample")
    assert len(load(values.join(classes).assign(Type=kinds).to_csv()).samples) == len(values)
    names = [f"P{n // 2}_{['intensity', 'rest'][n % 2]}" for n in range(len(values))]
    assert len(load(values.set_axis(names).T.to_csv(), classes.set_axis(names)).samples) == len(
        names
    )


def test_a_wide_table_with_repeated_patients_and_drugs_is_not_long(load):
    values, classes = study(0)
    rows = np.arange(len(values))
    table = values.assign(
        Patient=[f"p{n // 2}" for n in rows], Compound=np.resize(["x", "y"], len(rows))
    )
    assert load(table.to_csv(index_label="Sample"), classes).values.shape == values.shape


def test_a_panel_calls_every_sample_whatever_its_name_and_one_alone(tmp_path):
    values, classes = study(0)
    panel = ks.lock(ks.screen(ks.Dataset(values, classes), "ill", normalize=None))
    expected = panel.predict(values)["score"].tolist()
    renamed = values.set_axis(["Control 1", "Pool 1", *values.index[2:]])
    assert panel.predict(renamed)["score"].tolist() == expected
    for text in (values[:1].T.to_csv(), values[panel.members][:1].to_csv(index=False)):
        (tmp_path / "one").write_text(text)
        assert panel.predict(tmp_path / "one")["score"].tolist() == pytest.approx(expected[:1])


def test_a_spreadsheet_error_in_the_first_row_of_labels_is_no_comment(load):
    values, classes = study(0)
    labels = classes.rename_axis("Sample").reset_index()
    labels.insert(0, "BMI", ["#DIV/0!", *range(20, 19 + len(values))])
    assert len(load(values.T.to_csv(), labels.to_csv(index=False)).samples) == len(values)


def test_a_row_that_counts_the_columns_does_not_name_them(load):
    values, classes = study(0)
    counter = ",".join(["No.", *map(str, range(1, len(values) + 1))])
    data = load(f"{counter}\n{values.T.to_csv(index_label='Sample')}", classes)
    assert data.values.equals(load(values.T.to_csv(), classes).values)


def test_the_runs_of_a_long_table_may_be_numbers():
    values, _ = study(0)
    runs = values.set_axis(range(101, 101 + len(values))).rename_axis("Run")
    data = ks.load(runs.reset_index().melt("Run", var_name="Protein", value_name="Intensity"))
    assert data.values.to_numpy().tolist() == values.to_numpy().tolist()


def test_a_frames_upper_level_of_titles_gives_the_classes():
    values, classes = study(0)
    titles = pd.MultiIndex.from_arrays([classes, values.index], names=["Class", "Sample"])
    assert ks.load(values.T.set_axis(titles, axis=1)).samples["Class"].equals(classes)


def test_the_mean_of_a_group_is_no_sample(load):
    values, _ = study(0)
    table = values.T.assign(Mean_ill=values[:4].mean().round(2))
    assert load(table.to_csv(index_label="Protein")).values.shape == values.shape


def test_a_sheet_about_features_is_no_sheet_of_labels(tmp_path):
    values, classes = study(0)
    values = values.set_axis([f"M{n + 1}" for n in range(values.shape[1])], axis=1)
    peaks = pd.DataFrame({"Label": "compound " + values.columns, "mz": 100.5, "RT": 2.5})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        values.T.to_excel(book, sheet_name="values")
        classes.to_excel(book, sheet_name="samples", index_label="Name")
        peaks.set_axis(values.columns).to_excel(book, sheet_name="peaks", index_label="Name")
    assert ks.load(tmp_path / "book.xlsx").samples["Class"].equals(classes)
