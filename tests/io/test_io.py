import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest

import kscreen as ks
from kscreen.io.export import table_bytes
from kscreen.io.lists import split_names

from helpers import synthetic, write

MATRIX = 'Feature,01005,01010,S-3\nNA,1.5,2.25,-3\n"a, b",4,,6e2\nTNFµ,7,8,9.5\n'
LABELS = "Sample,Class,age\n01005,T,50\n01010,B,61\nS-3,B,\n"
VALUES = [[1.5, 4, 7], [2.25, np.nan, 8], [-3, 600, 9.5]]


@pytest.fixture
def load(tmp_path):
    def load(matrix=MATRIX, labels=LABELS, **options):
        for name, content in (("m.csv", matrix), ("l.csv", labels)):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return ks.load(tmp_path / "m.csv", tmp_path / "l.csv", **options)

    return load


def resaved(text, **options):
    frame = pd.read_csv(io.StringIO(text), keep_default_na=False, na_values=[""], dtype={0: str})
    return frame.to_csv(index=False, **options)


SAVED_AS = {
    "clean": lambda text: text,
    "tabs": lambda text: resaved(text, sep="\t"),
    "decimal commas": lambda text: resaved(text, sep=";", decimal=","),
    "all quoted": lambda text: resaved(text, quoting=1),
    "gzip": lambda text: gzip.compress(text.encode()),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "titles": lambda text: "My study,,\n\n# exported today\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "trailing separators": lambda text: text.replace("\n", ",,\n"),
    "spaces": lambda text: text.replace(",", ", ").replace(",  ", ", ").replace("\n", " \n"),
    "R's short header": lambda text: text.split(",", 1)[1],
    "no first title": lambda text: "," + text.split(",", 1)[1],
    "no final newline": str.rstrip,
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them_read_the_same(load, form):
    data = load(SAVED_AS[form](MATRIX), SAVED_AS[form](LABELS))
    np.testing.assert_array_equal(data.values, VALUES)
    assert list(data.values.columns) == ["NA", "a, b", "TNFµ"]
    assert data.samples["Class"].to_dict() == {"01005": "T", "01010": "B", "S-3": "B"}
    np.testing.assert_array_equal(data.samples["age"], [50, 61, np.nan])


@pytest.mark.parametrize("seed", range(5))
def test_random_data_survive_a_round_trip(tmp_path, seed):
    data = synthetic("badly scaled", seed)
    again = ks.load(*write(data, tmp_path))
    pd.testing.assert_frame_equal(again.values, data.values, rtol=1e-12)
    pd.testing.assert_frame_equal(again.samples, data.samples)


def test_samples_in_rows_are_recognised_by_their_names(load):
    data = load("id,x,y\n01005,1,2\n01010,3,4\nS-3,5,6\n")
    assert data.values.loc["01010"].to_dict() == {"x": 3, "y": 4}


def test_names_that_r_and_excel_respelled_still_match(load):
    data = load(labels="id,CLASS\n1005,0\nX01010,1\ns.3,1\n")
    assert data.samples["Class"].to_dict() == {"01005": "0", "01010": "1", "S-3": "1"}
    assert "spell differently" in data.notes[0]


def test_the_labels_may_have_their_columns_in_any_order(load):
    data = load(labels="age,Class,Sample\n50,T,01005\n50,B,01010\n")
    assert data.samples["Class"].to_dict() == {"01005": "T", "01010": "B"}
    assert load(labels="Class,Sample\nT,01005\nB,01010\n").classes == {"B": 1, "T": 1}


def test_a_spreadsheets_total_row_and_minus_sign_are_understood(load):
    data = load(MATRIX.replace(",-3", ",−3") + "Total,12.5,10.25,606.5\n")
    np.testing.assert_array_equal(data.values, VALUES)
    assert "Total" in load(MATRIX + "Total,1,2,3\n").values


def test_row_numbers_are_not_taken_for_numbered_samples(load):
    data = load("id,1,2,3\nx,1,2,3\n", '"",Sample,Class\n1,3,a\n2,1,b\n3,2,b\n')
    assert data.samples["Class"].to_dict() == {"1": "b", "2": "b", "3": "a"}


def test_numbered_features_are_not_taken_for_numbered_samples(load):
    labels, rows = "id,Class\n1,a\n2,b\n", "id,X1,X2,X3\n1,1,2,3\n2,4,5,6\n"
    assert load(rows, labels).values.shape == (2, 3)
    assert load("id,1,2\n1,1,2\n2,3,4\n3,5,6\n", labels).values.shape == (2, 3)


def test_a_sample_with_no_values_is_left_out(load):
    data = load("id,01005,01010,S-3\nx,1,,2\ny,3,,4\n")
    assert list(data.samples.index) == ["01005", "S-3"]
    assert "no values: '01010'" in data.notes[0]


def test_a_class_row_never_becomes_a_marker(load):
    assert "class" not in load(MATRIX + "class,1,0,0\n").values


def test_genotypes_are_not_merged_by_case():
    data = synthetic()
    labels = pd.Series(np.resize(["AA", "Aa", "aa", "unknown"], 43), data.samples.index)
    assert len(ks.Dataset(data.values, labels).classes) == 4


def test_lists_of_names_may_be_typed_in_any_way():
    known = {"a, b", "c", "d", "e f", "g"}
    assert split_names('a, b\n c;d\n\n"a, b",e f\nc g\tx y', known) == (
        ("a, b", "c", "d", "a, b", "e f", "c", "g", "x y")
    )


def test_unlabelled_and_unmeasured_samples_are_listed(load):
    data = load(labels="id,Class\n01005,T\n01010,NA\nS-9,B\n")
    assert data.unlabelled == ("01010", "S-3")
    assert "'S-9'" in " ".join(data.notes)


def test_stray_case_and_spaces_do_not_split_a_class(load):
    assert load(labels="id,Class\n01005,T\n01010,b \nS-3, B\n").classes == {"b": 2, "T": 1}


def test_another_column_can_be_the_class(load):
    assert load(class_column="age").classes == {"50": 1, "61": 1}


def test_repeated_features_stay_apart_and_text_columns_are_ignored(load):
    data = load("id,name,01005,01010\na,one,1,2\na,two,3,inf\na (2),,5,#N/A\n")
    assert data.values.loc["01005"].to_dict() == {"a": 1, "a (3)": 3, "a (2)": 5}
    assert data.values.loc["01010"].isna().tolist() == [False, True, True]
    assert len(data.notes) == 4


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"matrix": ""}, "m.csv is empty"),
        ({"labels": "\n \n"}, "l.csv is empty"),
        ({"matrix": "id,a,b\n"}, "header but no rows"),
        ({"matrix": "words\nmore\n"}, "not a table"),
        ({"matrix": MATRIX.replace("8", "high")}, "'high' in row 'TNFµ', column '01010'"),
        ({"matrix": MATRIX.replace(",-3", ",TRUE")}, "'TRUE' in row 'NA'"),
        ({"matrix": MATRIX[:-5]}, "Row 4 .* has 3 cells, but the header has 4"),
        ({"matrix": MATRIX.replace('"', "")}, "Row 3 .* has 5 cells"),
        ({"matrix": MATRIX + "x,1,2,3\n" * 99 + "y,1,2,3,4\n"}, "Row 104 .* has 5 cells"),
        ({"matrix": MATRIX + '"open,1,2,3\n'}, "Row 5"),
        ({"matrix": MATRIX.replace("01010", "01005")}, "repeats '01005'"),
        ({"matrix": MATRIX.replace("01010", "")}, "Column 3 .* no name"),
        ({"matrix": "id\t01005\nx\t1,234\n"}, "decimal mark or part thousands"),
        ({"matrix": gzip.compress(MATRIX.encode())[:-9]}, "damaged or incomplete"),
        ({"matrix": b"PK\x03\x04..."}, "workbook"),
        ({"matrix": 'id,01005\n"a,1\nb,2\nc",3\n'}, "stray quote joins rows from 'a,1'"),
        ({"matrix": "id;01005\nx;1.853\ny;700\n"}, "'.' in '1.853'"),
        ({"matrix": b"\x89PNG\r\n\x1a\n\0\0,\0"}, "not a text file"),
        ({"labels": "id,age,Class,sex\n01005,1,T,F\n01010,B,F\n"}, "Row 3 .* has 3 cells"),
        ({"matrix": LABELS}, "looks like the class labels"),
        ({"labels": "id,x,y\n01005,a,c\n01010,b,d\n"}, "no column named 'Class' in l.csv"),
        ({"labels": LABELS + "01005,B,1\n"}, "label table repeats '01005'"),
        ({"labels": "id,Class\nP1,a\nP2,b\n"}, "matrix has '01005'.*labels have 'P1', 'P2'"),
        ({"labels": "id,Class\n01005,\n01010,\n"}, "blank for every sample"),
    ],
)
def test_bad_files_name_their_fault(load, files, message):
    with pytest.raises(ks.KscreenError, match=message):
        load(**files)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ks.KscreenError, match="no file at .*nowhere.csv"):
        ks.load(tmp_path / "nowhere.csv", tmp_path / "nowhere.csv")


def test_damaged_files_raise_only_our_error(load):
    random, refused = np.random.default_rng(0), 0
    for trial in range(600):
        files = [bytearray(MATRIX.encode()), bytearray(LABELS.encode())]
        for _ in range(random.integers(1, 5)):
            at = random.integers(len(files[trial % 2]) + 1)
            files[trial % 2][at : at + random.integers(9)] = [
                random.choice(list(b',;\t\n"\0x\xff'))
            ]
        try:
            load(*map(bytes, files))
        except ks.KscreenError:
            refused += 1
    assert 100 < refused < 600


def test_exported_names_cannot_be_formulas():
    table = pd.DataFrame(
        {"F1": ["=1+1", "@x", "a\tb"], "F2": ["-5+A1", None, "µ"], "Acc": 0.5}, dtype=object
    ).astype({"Acc": float})
    read = pd.read_csv(io.BytesIO(table_bytes(table, "tsv")), sep="\t", keep_default_na=False)
    assert read.to_numpy().tolist()[0] == ["'=1+1", "'-5+A1", 0.5]
    assert read["F1"].tolist()[1:] == ["'@x", "a\tb"]
    assert read["F2"].tolist()[1:] == ["None", "µ"]


@pytest.mark.parametrize("classes", [["-1", "1"], ["-", "+"], ["-0.5", "+2"]])
def test_classes_that_are_numbers_or_signs_are_exported_as_they_are(classes):
    assert table_bytes(pd.DataFrame({"Class": classes}), "csv").decode().split()[1:] == classes


SIX = "".join(f"G{n},{n}.5,2.{n},3.25,4.5,5.5,6.{n}\n" for n in range(4))
WIDE, NUMBERED = f"Gene,S1,S2,S3,S4,S5,S6\n{SIX}", f"Gene,1,2,3,4,5,6\n{SIX}"
CLASSES = "Sample,Class\nS1,a\nS2,a\nS3,a\nS4,b\nS5,b\nS6,b\n"


def by_sample(header, row, more=""):
    rows = [row.format(n=n, back=7 - n, c="ab"[n > 3], code=int(n > 3)) for n in range(1, 7)]
    values = [f"{line},{n}.5,2.{n},3.25,4.5\n" for n, line in enumerate(rows)]
    return f"{header},G0,G1,G2,G3\n{more}{''.join(values)}"


@pytest.mark.parametrize(
    ("matrix", "labels"),
    [
        (NUMBERED, '"",Sample,Class\n2,1,a\n4,2,a\n6,3,a\n1,4,b\n3,5,b\n5,6,b\n'),
        (by_sample("No.,Sample ID", "{back},{n}"), CLASSES.replace("\nS", "\n")),
        (by_sample("Group,Sample", "{c},{n}"), None),
        (by_sample("Group,ID", "{c},10{n}"), None),
        (by_sample("Sample,Group", "S{n},{c}", ",,pg/mL,mg/L,pg/mL,pg/mL\n"), None),
        (by_sample("Sample,Group", "S{n},{c}") + "\nMean,a,1,2,3,4\nSD,a,1,1,1,1\n", None),
        (by_sample("ID,cancer", "S{n},{code}"), None),
        (WIDE + "\n* values are log2, by RMA\n", CLASSES + "Note: S3 was hemolysed\n"),
        (WIDE + "Values are log2,,,,,,\n", "Study X\nBy J. Doe, 2024\n" + CLASSES),
        (",a,a,a,b,b,b\n" + WIDE, None),
        ("Group,a,,,b,,\n" + WIDE, None),
        (re.sub(r"S\d", r"/data/aln/\g<0>.sorted.bam", WIDE), CLASSES),
        (WIDE, CLASSES.replace("a\n", "0\n").replace("b\n", "1\n").replace("S6,1", "S6,1.0")),
        (WIDE.replace("G3,3.5,2.3,3.25,4.5,5.5,6.3", "G3,0,0,1,0,0,1"), CLASSES),
    ],
)
def test_sheets_as_people_lay_them_out(tmp_path, matrix, labels):
    files = [tmp_path / name for name in "ml"[: 2 if labels else 1]]
    for file, content in zip(files, (matrix, labels), strict=False):
        file.write_text(content)
    data = ks.load(*files)
    assert list(data.values.columns) == ["G0", "G1", "G2", "G3"]
    assert pd.factorize(data.samples["Class"])[0].tolist() == [0, 0, 0, 1, 1, 1]
    assert data.samples["Class"].iloc[0] in "a0"


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (
            by_sample("Sample,Group", "S{n},").replace("S1,", "S1,a").replace("S4,", "S4,b"),
            "merged",
        ),
        (SIX, "Add a first row of sample names"),
    ],
)
def test_layouts_that_cannot_be_read_name_their_fix(tmp_path, matrix, message):
    (tmp_path / "m").write_text(matrix)
    with pytest.raises(ks.KscreenError, match=message):
        ks.load(tmp_path / "m")


def test_sample_names_may_stand_last_and_accents_be_typed_either_way(load):
    data = load(
        "IL6,CRP,Sample\n1.5,2,Zoe\u0301\n,4,b\n<LOD,6,c\n", "id,Class\nZoé,é\nb,e\u0301\nc,a\n"
    )
    np.testing.assert_array_equal(data.matrix, [[1.5, 2], [np.nan, 4], [-np.inf, 6]])
    assert (list(data.values.columns), data.classes) == (["IL6", "CRP"], {"é": 2, "a": 1})


def test_a_point_parts_thousands_in_a_semicolon_table_of_samples(tmp_path):
    data = synthetic(n_cases=2, n_controls=2)
    matrix, labels = write(data, tmp_path)
    cells = ["a;1.300;1.300;1.300", "a;800;2,5;2.125", "b;NA;1.000,5;3", "b;12;7;4.500"]
    rows = map("{};{}".format, data.samples.index, cells)
    labels.write_text("\n".join(["id;Class;days;weight;ratio", *rows]))
    expected = [[1300, 1300, 1.3], [800, 2.5, 2.125], [np.nan, 1000.5, 3], [12, 7, 4.5]]
    np.testing.assert_array_equal(
        ks.load(matrix, labels).samples[["days", "weight", "ratio"]], expected
    )
