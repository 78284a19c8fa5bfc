"""Every form of file: random studies written and read back, damaged copies, and real files."""

import datetime
import gzip
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kscreen as ks
from kscreen.io import delimited, frames, limits
from kscreen.io.lists import read_groups, read_names

from forms import FORMS, study
from helpers import SHARED, needs_shared

INPUTS = SHARED / "inputs"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", FORMS)
def test_a_random_study_reads_back_the_same(tmp_path, monkeypatch, form, seed):
    if seed % 2:  # Many small blocks, as in a large file.
        monkeypatch.setattr(delimited, "_LARGEST_BLOCK", 300)
        monkeypatch.setattr(delimited, "_MOST_ARROW_COLUMNS", 10**4 * (seed == 1))
        monkeypatch.setattr(delimited, "_FEWEST_TO_SPLIT", 10**4 * (seed == 1))
        monkeypatch.setattr(frames, "_block_rows", lambda n_columns: 61)
        monkeypatch.setattr("kscreen.io.numbers._FIRST_CELLS", 100)
    values, labels = study(seed)
    data = ks.load(*FORMS[form](values, labels, tmp_path))
    tolerance = 1e-15 if form == "workbook" else 0
    np.testing.assert_allclose(data.values, values, rtol=tolerance)
    assert list(data.values.columns) == list(values.columns)
    assert list(data.samples["Class"].items()) == list(labels.items())


@pytest.mark.parametrize(
    "form", [name for name in FORMS if "frame" not in name and name != "annotated"]
)
def test_a_damaged_file_raises_only_our_error(tmp_path, form):
    random, n_refused = np.random.default_rng(len(form)), 0
    values, labels = study(0)
    paths = FORMS[form](values.iloc[:, :7], labels, tmp_path)
    for trial in range(40):
        path = paths[trial % len(paths)]
        whole = path.read_bytes()
        damaged = bytearray(whole[: random.integers(len(whole)) + 1] if trial % 5 == 0 else whole)
        for _ in range(random.integers(1, 4)):
            at = random.integers(len(damaged))
            damaged[at : at + random.choice([1, 1, 9])] = [
                random.choice(list(b',;\t\n"\0x#!<9 \xff'))
            ]
        path.write_bytes(damaged)
        try:
            ks.load(*paths)
        except ks.KscreenError:
            n_refused += 1
        path.write_bytes(whole)
    assert n_refused > 5


def test_annotations_are_no_samples_even_without_labels(tmp_path):
    text = "Probe,Entrez_Gene_Id,Score,Symbol,N.Sequences,s1,s2,s3,s4,s5,s6,s7\n"
    (tmp_path / "m").write_text(
        text + "p1,780,3,DDR1,4,1,2,3,4,5,6,7\np2,5982,4,RFC2,2,7,6,5,4,3,2,1\n"
    )
    data = ks.load(tmp_path / "m")
    assert list(data.samples.index) == [f"s{number}" for number in range(1, 8)]
    assert data.features.loc["p2", "Entrez_Gene_Id"] == "5982"
    assert data.find_features("rfc") == ["p2"]
    with pytest.raises(ks.KscreenError, match="no class labels"):
        ks.screen(data, "a")


def test_a_coded_outcome_beside_the_features_is_no_feature(tmp_path):
    values, labels = study(1)
    values.assign(dead=(labels == "tumour") * 1).to_csv(tmp_path / "m.csv")
    assert "dead" not in ks.load(tmp_path / "m.csv", labels).values
    data = ks.load(tmp_path / "m.csv", class_column="dead")
    assert data.samples["Class"].tolist() == ["1" if label == "tumour" else "0" for label in labels]
    assert data.values.shape == values.shape


def test_each_ambiguity_names_the_keyword_that_settles_it(tmp_path):
    values, labels = study(2)
    with pd.ExcelWriter(tmp_path / "m.xlsx") as book:
        values.T.iloc[4:].to_excel(book, sheet_name="Raw")
        (2 * values.T.iloc[4:]).to_excel(book, sheet_name="Scaled")
    values.assign(kind=labels).to_csv(tmp_path / "rows.csv")
    (tmp_path / "thousands.tsv").write_text("id\ta\tb\nx\t1,234\t17\n")
    table = pd.DataFrame({"arm": labels, "sex": labels.str[0].iloc[::-1].to_numpy()})
    cases = [
        (
            (tmp_path / "m.xlsx",),
            "sheet",
            "Scaled",
            lambda data: (
                data.values.max(axis=None) == pytest.approx(2 * values.iloc[:, 4:].max(axis=None))
            ),
        ),
        ((tmp_path / "rows.csv",), "samples_in", "rows", lambda data: "tumour" in data.classes),
        (
            (tmp_path / "thousands.tsv",),
            "decimal",
            ".",
            lambda data: data.values.iloc[0, 0] == 1234,
        ),
        (
            (tmp_path / "thousands.tsv",),
            "decimal",
            ",",
            lambda data: data.values.iloc[0, 0] == 1.234,
        ),
        ((values, table), "class_column", "arm", lambda data: "tumour" in data.classes),
    ]
    for files, keyword, answer, is_right in cases:
        with pytest.raises(ks.KscreenError, match=f"with {keyword}=: .*'{answer}'"):
            ks.load(*files)
        assert is_right(ks.load(*files, **{keyword: answer}))


def test_genes_that_excel_made_dates_are_kept_and_flagged(tmp_path):
    genes = ["TP53", datetime.datetime(2024, 3, 1), "2-Sep", "SEPT7", 45536, *"abcdefg"]
    pd.DataFrame(np.eye(12, 3), genes, ["x", "y", "z"]).to_excel(tmp_path / "m.xlsx")
    data = ks.load(tmp_path / "m.xlsx")
    assert "3 gene names into dates: '2024-03-01', '2-Sep', '45536'" in " ".join(data.notes)
    assert data.values.shape == (3, 12)


@pytest.mark.parametrize("cell", ["<LOD", "< lod", "<LLOQ", "<0.05", "BLQ"])
def test_below_the_limit_differs_from_missing(tmp_path, cell):
    (tmp_path / "m").write_text(f"id,a,b,c\nx,1,{cell},NA\ny,{cell},{cell},{cell}\n")
    data = ks.load(tmp_path / "m")
    assert data.below_limit.to_numpy().T.tolist() == [[False, True, False], [True] * 3]
    assert data.n_missing == data.values.isna().sum(axis=None) == 5


def test_a_late_fault_in_a_long_file_is_found_and_placed(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_LARGEST_BLOCK", 200)
    rows = "id,note,a,b\n" + "".join(f"g{n},,1.5,2\n" for n in range(300))
    for last, message in (("z,,1,n.d.\n", "'n.d.' in row 'z', column 'b'"), ("z,,1\n", "Row 302 ")):
        (tmp_path / "m").write_text(rows + last)
        with pytest.raises(ks.KscreenError, match=message):
            ks.load(tmp_path / "m")
    (tmp_path / "m").write_bytes((rows + 'µ,"late\n' + "words\n" * 40 + '",1,2\n').encode("cp1252"))
    assert ks.load(tmp_path / "m").values.iloc[:, -1].rename_axis(None).to_frame().to_dict() == {
        "µ": {"a": 1, "b": 2}
    }


def test_a_geo_series_without_values_serves_as_labels(tmp_path):
    values, labels = study(0)
    (series,) = FORMS["geo"](values.iloc[:, :0], labels, tmp_path)
    with pytest.raises(ks.KscreenError, match="supplementary counts"):
        ks.load(series)
    assert ks.load(values.T, series).samples["Class"].tolist() == labels.tolist()


def test_a_cls_file_that_two_programs_read_differently_is_refused(tmp_path):
    (tmp_path / "l.cls").write_text("4 2 1\n# a b\n1 1 0 0\n")
    with pytest.raises(ks.KscreenError, match="leaves open which"):
        ks.load(pd.DataFrame(np.eye(4), list("wxyz"), list("pqrs")), tmp_path / "l.cls")


def test_lists_go_through_the_same_reader(tmp_path):
    known = {"a", "b c", "1007"}
    table = pd.DataFrame({"rank": [1, 2, 3], "Probe": ["a", "b c", 1007], "gene": ["X", "X", None]})
    table.to_excel(tmp_path / "table.xlsx", index=False)
    table[["Probe"]].to_excel(tmp_path / "column.xlsx", index=False, header=False)
    table.to_csv(tmp_path / "table.csv.gz", sep=";")
    (tmp_path / "typed").write_bytes("Genes\r\na, b c\r\n1007".encode("utf-16"))
    for name in ("table.xlsx", "column.xlsx", "table.csv.gz", "typed"):
        assert read_names(tmp_path / name, known) == ("a", "b c", "1007")
    table.iloc[:, 1:].to_excel(tmp_path / "groups.xlsx", index=False)
    assert read_groups(tmp_path / "groups.xlsx")[1:] == [("a", "X"), ("b c", "X")]


@pytest.mark.parametrize(
    "line", [b"g,1.5,2.5,3.5,4.5,5.5,6.5,7.5,8.5,9.5\n", b"0" * 40, b"\n" * 40]
)
def test_an_archive_that_expands_without_end_is_refused(tmp_path, monkeypatch, line):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 2**20)
    content = b"id,a,b,c,d,e,f,g,h,i\nf,1,2,3,4,5,6,7,8,9\n" + line * 10**6
    (tmp_path / "m.gz").write_bytes(gzip.compress(content))
    with zipfile.ZipFile(tmp_path / "m.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("m.csv", content)
    for name in ("m.gz", "m.zip"):
        with pytest.raises(ks.KscreenError, match="expands to over 300 times"):
            ks.load(tmp_path / name)


@pytest.mark.parametrize("form", ["commas", "parquet", "frames", "h5ad", "olink"])
def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch, form):
    monkeypatch.setattr(limits, "MOST_CELLS", 60)
    with pytest.raises(ks.KscreenError, match="limit of 60 cells"):
        ks.load(*FORMS[form](*study(0), tmp_path))


def test_a_stray_cell_in_a_far_corner_of_a_sheet_is_refused(tmp_path):
    with pd.ExcelWriter(tmp_path / "m.xlsx") as book:
        study(0)[0].to_excel(book, sheet_name="Values")
        book.sheets["Values"]["XFD1048576"] = 1
    with pytest.raises(ks.KscreenError, match="more than the limit"):
        ks.load(tmp_path / "m.xlsx")


def test_h5ad_without_its_library_gives_the_install_command(tmp_path, monkeypatch):
    (path,) = FORMS["h5ad"](*study(0), tmp_path)
    monkeypatch.setitem(sys.modules, "anndata.io", None)
    with pytest.raises(ks.KscreenError, match=r"pip install 'kscreen\[anndata\]'"):
        ks.load(path)


def real(*names, **options):
    return ks.load(*(Path(INPUTS, name) for name in names), **options)


@needs_shared
def test_real_files_give_what_their_makers_meant():
    geo = real("GSE51280_series_matrix.txt.gz")
    assert geo.values.shape == (24, 123)
    assert geo.values.loc["GSM1241792", "21"] == -9.609289568
    assert geo.samples.loc["GSM1241792", ["clinicalbenefit", "age"]].tolist() == [1, 58]
    assert set(real("GSE51280_series_matrix.txt.gz", class_column="clinicalbenefit").classes) == {
        "0",
        "1",
    }

    leukaemia = real("Leukemia.gct.gz", "Leukemia.cls")
    assert (leukaemia.values.shape, leukaemia.classes) == ((48, 9020), {"ALL": 24, "AML": 24})
    assert (leukaemia.samples.index.str[:3] == leukaemia.samples["Class"]).all()

    lincs = real("p100.gct")
    assert (lincs.values.shape, lincs.samples.shape, lincs.features.shape) == (
        (96, 96),
        (96, 19),
        (96, 11),
    )
    assert lincs.values.iloc[0, 0] == 0.918157217057044

    proteins = real("proteinGroups.txt.gz")
    assert proteins.values.shape == (10, 882 - 109)
    assert proteins.values.min(axis=None) > 0
    assert proteins.below_limit.sum(axis=None) == proteins.n_missing > 0

    dia = real("report.pg_matrix.tsv")
    expected = pd.read_csv(INPUTS / "report.pg_matrix.tsv", sep="\t").iloc[:, 5:].T
    assert dia.values.shape == (20, 10)
    np.testing.assert_array_equal(dia.values, expected)

    for options in ({}, {"class_column": "Muscle loss"}):
        cachexia = real("human_cachexia.csv", **options)
        assert (cachexia.values.shape, cachexia.classes) == (
            (77, 63),
            {"cachexic": 47, "control": 30},
        )
