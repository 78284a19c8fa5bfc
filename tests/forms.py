"""Writes one study in each form that users bring. A writer returns the arguments of `ks.load`."""

import gzip
import warnings
import zipfile

import numpy as np
import pandas as pd
from scipy import sparse

FORMS = {}


def form(write):
    FORMS[write.__name__] = write
    return write


def study(seed):
    """Return samples x features with gaps and awkward names, and the labels."""
    random = np.random.default_rng(seed)
    n_samples, n_features = random.integers(8, 20), random.integers(6, 90)
    samples = [f"0{1000 + number}" for number in random.permutation(n_samples)]
    features = ["NA", "TNFα, 5'", '=1+"1"', "1007", *(f"g {n}" for n in range(4, n_features))]
    values = (
        np.exp(random.normal(size=(n_samples, n_features)) * 3).round(random.integers(4, 17)) + 1.5
    )
    values[random.random(values.shape) < 0.05] = np.nan
    labels = pd.Series(np.resize(["tumour", "normal"], n_samples), samples, name="Class")
    return pd.DataFrame(values, samples, features), labels.rename_axis("Sample")


def _saved(path, text):
    path.write_text(text, "utf-8")
    return path


def _labels(labels, folder):
    return _saved(folder / "labels.csv", labels.to_csv())


def _tabs(frame, **options):
    return frame.to_csv(sep="\t", **options)


@form
def commas(values, labels, folder):
    return _saved(folder / "m.xls", values.T.to_csv()), _labels(labels, folder)


@form
def spaces(values, labels, folder):
    text = values.T.to_csv(sep=" ", na_rep="NA", index_label=False, quoting=2)
    return _saved(folder / "m.txt", text), _saved(folder / "l.txt", labels.to_csv(sep=" "))


@form
def semicolons(values, labels, folder):
    text = "Export of 2 March;;\n\n" + values.T.to_csv(sep=";", decimal=",", na_rep="#N/A")
    return _saved(folder / "m.csv", text), _labels(labels, folder)


@form
def stripped_tabs(values, labels, folder):
    lines = _tabs(values.T.assign(spare=np.nan, more=np.nan), index_label="id").splitlines()
    text = "".join(f"{line.rstrip()}\n" for line in lines)
    return _saved(folder / "m.tsv", text), _labels(labels, folder)


@form
def utf16_in_gzip(values, labels, folder):
    (folder / "m").write_bytes(
        gzip.compress(_tabs(values.T, lineterminator="\r\n").encode("utf-16"))
    )
    return folder / "m", _labels(labels, folder)


@form
def zip_of_both(values, labels, folder):
    with zipfile.ZipFile(folder / "m.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study/values.csv.gz", gzip.compress(values.T.to_csv().encode()))
        archive.writestr("study/labels.csv", labels.to_csv())
        archive.writestr("study/README", "Made for a test.")
        archive.writestr("__MACOSX/study/._labels.csv", b"\0\5")
    return (folder / "m.zip",)


@form
def workbook(values, labels, folder):
    with pd.ExcelWriter(folder / "m.xlsx") as book:
        pd.DataFrame({"About": ["A test"]}).to_excel(book, sheet_name="Notes", index=False)
        values.T.to_excel(book, sheet_name="Values", startrow=2, startcol=1)
        labels.to_excel(book, sheet_name="Samples")
        for row in book.sheets["Values"].iter_rows(max_col=2):
            row[1].data_type = "s" if row[1].value else "n"  # not a formula
    return (folder / "m.xlsx",)


@form
def samples_in_rows(values, labels, folder):
    frame = pd.concat([labels.rename("Muscle loss"), values], axis=1).rename_axis("Patient ID")
    frame.insert(1, "Age", np.arange(len(frame)) + 40.5)
    return (_saved(folder / "m.csv", frame.to_csv()),)


@form
def numbered_rows_with_the_class_last(values, labels, folder):
    frame = values.assign(CLASS=labels).rename_axis("Sample").reset_index()
    return (_saved(folder / "m.csv", frame.to_csv()),)


@form
def row_of_labels(values, labels, folder):
    frame = pd.concat([labels.rename("Label").to_frame().T, values.T])
    return (_saved(folder / "m.csv", frame.to_csv(index_label="Sample")),)


@form
def labels_over_the_header(values, labels, folder):
    return (_saved(folder / "m.csv", ",".join(["Group", *labels]) + "\n" + values.T.to_csv()),)


@form
def labels_with_no_header(values, labels, folder):
    return commas(values, labels, folder)[0], _saved(folder / "l", labels.to_csv(header=False))


@form
def labels_in_a_row(values, labels, folder):
    return commas(values, labels, folder)[0], _saved(folder / "l", labels.to_frame().T.to_csv())


@form
def feature_counts(values, labels, folder):
    about = {
        "Chr": np.resize(["1", "2", "X"], values.shape[1]),
        "Start": 5,
        "End": 90,
        "Strand": "+",
        "Length": 85,
    }
    frame = pd.concat([pd.DataFrame(about, values.columns), values.T], axis=1)
    text = '# Program:featureCounts v2; Command:"featureCounts" "-a"\n' + _tabs(
        frame, index_label="Geneid"
    )
    return _saved(folder / "m.txt", text), _labels(labels, folder)


@form
def parquet(values, labels, folder):
    values.T.to_parquet(folder / "m.parquet")
    labels.reset_index().to_parquet(folder / "l.parquet")
    return folder / "m.parquet", folder / "l.parquet"


@form
def frames(values, labels, folder):
    return values.T, labels


@form
def frame_with_no_index(values, labels, folder):
    return (values.assign(Class=labels.astype("category")).rename_axis("Sample").reset_index(),)


@form
def annotated(values, labels, folder):
    import anndata

    obs = pd.DataFrame({"Class": labels.to_numpy()}, values.index.astype(object), dtype=object)
    with warnings.catch_warnings(action="ignore"):
        var = pd.DataFrame(index=values.columns.astype(object))
        return (anndata.AnnData(sparse.csr_matrix(values), obs, var),)


@form
def h5ad(values, labels, folder):
    # The anndata that installs beside pandas 3 on Python 3.11 cannot write its strings.
    with warnings.catch_warnings(action="ignore"), pd.option_context("future.infer_string", False):
        annotated(values, labels, folder)[0].write_h5ad(folder / "m.h5ad")
    return (folder / "m.h5ad",)


@form
def gct_and_cls(values, labels, folder):
    frame = values.T.rename_axis("NAME")
    frame.insert(0, "Description", 7)
    matrix = f"#1.2\n{values.shape[1]}\t{len(values)}\n{_tabs(frame)}"
    codes = " ".join(str(int(label == "normal")) for label in labels)
    cls = f"{len(labels)} 2 1\n# tumour normal\n{codes}\n"
    return _saved(folder / "m.gct", matrix), _saved(folder / "l.cls", cls)


@form
def gct_with_sample_rows(values, labels, folder):
    about = pd.DataFrame({"dose": range(len(labels)), "class": labels}).T
    frame = pd.concat([about, values.T]).rename_axis("id")
    frame.insert(0, "pr_gene_id", 1859)
    return (
        _saved(folder / "m.gct", f"#1.3\n{values.shape[1]}\t{len(values)}\t1\t2\n{_tabs(frame)}"),
    )


@form
def geo(values, labels, folder):
    cells = [
        (f'"disease state: {label}"', '"age: 5"')[:: 1 if at % 3 else -1]
        for at, label in enumerate(labels)
    ]
    lines = ['!Series_title\t"A, b; c"', ""]
    lines += ["\t".join(["!Sample_characteristics_ch1", *row]) for row in zip(*cells, strict=True)]
    lines += ["!series_matrix_table_begin", _tabs(values.T, index_label="ID_REF", na_rep="null")]
    return (_saved(folder / "m.txt", "\n".join(lines) + "!series_matrix_table_end\n"),)


@form
def maxquant(values, labels, folder):
    frame = values.T.fillna(0)
    frame.loc["REV__1"] = 9.0
    frame = pd.concat(
        [frame.add_prefix("Intensity ") * 2, frame.add_prefix("LFQ intensity ")], axis=1
    )
    frame["Reverse"] = np.where(frame.index == "REV__1", "+", "")
    return _saved(folder / "m.txt", _tabs(frame, index_label="Protein IDs")), _labels(
        labels, folder
    )


@form
def olink(values, labels, folder):
    frame = pd.concat([values, values.iloc[[0, 0]].set_axis(["CONTROL_SAMPLE_AS 1"] * 2)])
    long = (
        frame.rename_axis("SampleID")
        .reset_index()
        .melt("SampleID", var_name="OlinkID", value_name="NPX")
    )
    long = long.assign(Assay="IL6", LOD=0.5, Treatment=long["SampleID"].map(labels))
    return (_saved(folder / "m.csv", long.to_csv(sep=";", index=False)),)
