import subprocess
import sys

import pandas as pd
import pytest

import kscreen as ks

from helpers import rows_of, synthetic, write


def kscreen(*arguments):
    command = [sys.executable, "-m", "kscreen", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.fixture
def files(tmp_path):
    return write(synthetic(), tmp_path)


@pytest.mark.parametrize(("name", "delimiter"), [("panels.csv", ","), ("panels.tsv.gz", "\t")])
def test_analyze_writes_the_table_of_the_api(files, tmp_path, name, delimiter):
    options = "--top-x", 8, "--classifier", "nb", "--metric", "bacc", "--seed", 3
    done = kscreen("analyze", *files, "--positive", "case", *options, "-o", tmp_path / name)
    expected = ks.screen(synthetic(), "case", top_x=8, classifier="nb", metric="bacc", seed=3)
    assert rows_of(pd.read_csv(tmp_path / name, sep=delimiter)) == rows_of(expected.table)
    assert "56/56" in done.stderr
    assert expected.headline in done.stderr


def test_without_a_file_only_the_table_goes_to_standard_output(files):
    done = kscreen("analyze", *files, "--positive", "case", "--reduce")
    reduced = ks.reduce(ks.screen(synthetic(), "case"))
    assert done.stdout.split() == reduced.table.to_csv(index=False, na_rep="None").split()


def test_errors_are_one_sentence_and_inputs_are_never_overwritten(files):
    before = files[0].read_bytes()
    for extra, message in (([], "no class 'ill'"), (["-o", files[0]], "overwrite your input")):
        done = kscreen("analyze", *files, "--positive", "ill", *extra)
        assert done.returncode == 1
        assert message in done.stderr
        assert "Traceback" not in done.stderr
    assert files[0].read_bytes() == before


def test_import_and_help_load_no_heavy_library():
    script = "import sys, kscreen, kscreen.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "numba", "plotly", "ipywidgets", "scipy"} & set(loaded)
    assert "analyze" in kscreen("--help").stdout
