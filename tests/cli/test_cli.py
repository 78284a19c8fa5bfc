import io
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

import kscreen as ks
from kscreen.cli.commands import commands
from kscreen.examples import EXAMPLES
from kscreen.settings import OPTIONS, Settings

from helpers import rows_of, synthetic, write
from simulations import planted


def kscreen(*arguments):
    command = [sys.executable, "-m", "kscreen", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.fixture
def files(tmp_path):
    return write(synthetic(), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "delimiter"), [("panels.csv", ","), ("panels.tsv.gz", "\t")])
def test_analyze_writes_the_table_of_the_api(files, tmp_path, name, delimiter):
    options = "--top-x", 8, "--classifier", "nb", "--metric", "bacc", "--seed", 3
    done = kscreen("analyze", *files, "--positive", "case", *options, "-o", tmp_path / name)
    expected = ks.screen(synthetic(), "case", top_x=8, classifier="nb", metric="bacc", seed=3)
    assert rows_of(pd.read_csv(tmp_path / name, sep=delimiter)) == rows_of(expected.table)
    assert "56/56" in done.stderr
    assert expected.headline in done.stderr


def test_every_option_reaches_the_screen(files, tmp_path):
    (tmp_path / "list.txt").write_text("Gene\n" + "\n".join(f"g{n}" for n in range(9)))
    (tmp_path / "groups.tsv").write_text("g0\tA\ng1\tA\ng2\t\n")
    typed = "--size 2-4 --metric sens --specificity 0.8 --folds loo --include g11 --exclude g3,g4"
    typed += " --classifier lda --search beam --beam-width 3 --time-limit none --cutoff 0.2"
    lists = "--candidates", tmp_path / "list.txt", "--one-per", tmp_path / "groups.tsv"
    done = kscreen("analyze", *files, "--positive", "case", *typed.split(), *lists)
    options = {"size": (2, 4), "metric": "sens", "specificity": 0.8, "folds": "loo", "cutoff": 0.2}
    options |= {"include": "g11", "exclude": ["g3", "g4"], "one_per": {"g0": "A", "g1": "A"}}
    options |= {"candidates": [f"g{n}" for n in range(9)], "search": "beam", "beam_width": 3}
    expected = ks.screen(synthetic(), "case", classifier="lda", **options).for_export()
    assert len(expected) > 5
    assert done.stdout.split() == expected.to_csv(index=False, na_rep="None").split()


@pytest.mark.slow
def test_a_refusal_and_ctrl_c(tmp_path):
    example = EXAMPLES["ALL2"]
    arguments = [
        "analyze",
        example.matrix,
        example.labels,
        "--positive",
        "relapse",
        "--top-x",
        "all",
    ]
    assert "--search beam" in kscreen(*arguments).stderr
    assert "335,304,749,000 panels" in kscreen(*arguments, "--dry-run").stderr
    command = [sys.executable, "-m", "kscreen", *arguments, "--time-limit", "none"]
    environment = {**os.environ, "FORCE_COLOR": "1", "TERM": "xterm"}
    with subprocess.Popen(
        [*command, "-o", tmp_path / "out.csv"], stderr=subprocess.PIPE, env=environment
    ) as process:
        for _ in range(5):  # The bar starts each new state with a carriage return.
            while process.stderr.read(1) not in (b"\r", b""):
                pass
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130
    assert set(pd.read_csv(tmp_path / "out.csv")["Search"]) == {"partial screen"}


def test_without_a_file_only_the_table_goes_to_standard_output(files):
    done = kscreen("analyze", *files, "--positive", "case", "--reduce")
    reduced = ks.reduce(ks.screen(synthetic(), "case"))
    assert done.stdout.split() == reduced.table.to_csv(index=False, na_rep="None").split()


def test_errors_are_one_sentence_and_inputs_are_never_overwritten(files):
    before = files[0].read_bytes()
    for extra, message in (
        ([], "no class 'ill'"),
        (["-o", files[0]], "overwrite your input"),
        (["-o", "p.xlsx"], "not be a workbook"),
    ):
        done = kscreen("analyze", *files, "--positive", "ill", *extra)
        assert done.returncode == 1
        assert message in done.stderr
        assert "Traceback" not in done.stderr
    assert files[0].read_bytes() == before


def test_import_and_help_load_no_heavy_library():
    script = "import sys, kscreen, kscreen.cli.commands; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "numba", "plotly", "ipywidgets", "scipy"} & set(loaded)
    assert "analyze" in kscreen("--help").stdout


def test_rank_reads_one_file_and_takes_every_step(tmp_path):
    data = synthetic()
    frame = (2**data.values * 100).assign(
        arm=data.samples["Class"], site=["x", "y"] * 21 + ["x"], lab="z"
    )
    frame.rename_axis(None).to_excel(tmp_path / "book.xlsx")
    asked = kscreen("rank", tmp_path / "book.xlsx")
    assert "with --samples-in: 'rows', 'columns'" in asked.stderr
    typed = (
        "--class-column arm --positive case --ranker limma --log2 --normalize median --min-sd 0.9"
    )
    done = kscreen("rank", tmp_path / "book.xlsx", *typed.split(), "-o", tmp_path / "ranks.csv")
    raw = ks.Dataset(2**data.values * 100, data.samples)
    expected = ks.rank(raw, "case", method="limma", log2=True, normalize="median", min_sd=0.9)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "ranks.csv", index_col=0), expected)
    assert "beat the noise floor of limma" in done.stderr


@pytest.mark.slow
def test_from_analyze_to_predict_and_validate(tmp_path):
    data, cohort = planted(0, 40, (2, 2)), planted(1, 40, (2, 2))
    panel, saved = tmp_path / "panel.json", tmp_path / "result.kscreen"
    typed = "--positive case --holdout 0.2 --shuffles 39 --outer-repeats 1 --classifier logistic"
    done = kscreen(
        "analyze",
        *files_of(data, tmp_path / "old"),
        *typed.split(),
        "--lock",
        panel,
        "--save",
        saved,
    )
    result = ks.analyze(
        data, "case", holdout=0.2, shuffles=39, outer_repeats=1, classifier="logistic"
    )
    for words in (result.verdict.sentence, "score = ", "On the held-out samples"):
        assert words in done.stderr
    assert ks.load_result(saved).table.equals(result.table)

    matrix, labels = files_of(cohort, tmp_path / "new")
    kscreen("predict", panel, matrix, "-o", tmp_path / "calls.csv")
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "calls.csv", index_col=0), ks.lock(result).predict(cohort)
    )
    done = kscreen("validate", panel, matrix, labels, "--prevalence", 0.1)
    expected = ks.validate(ks.lock(result), cohort, prevalence=0.1).table
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(done.stdout), index_col=0), expected)
    assert "would overwrite" in kscreen("predict", panel, matrix, "-o", panel).stderr


def files_of(data, folder):
    folder.mkdir()
    return write(data, folder)


@pytest.mark.slow
def test_compare_writes_the_table_of_the_api_and_analyze_a_report(files, tmp_path):
    typed = "--positive case --methods panel,M-k-TSP,network_forest --folds 4 --repeats 1 --cv1"
    done = kscreen("compare", *files, *typed.split())
    expected = ks.compare(synthetic(), "case", methods=["panel", "m_ktsp"], folds=4, repeats=1)
    assert pd.read_csv(io.StringIO(done.stdout))["AUC"].tolist() == pytest.approx(
        expected.table["AUC"].tolist()
    )
    assert (done.returncode, "Network forest failed" in done.stderr) == (1, True)
    (tmp_path / "genes.csv").write_text("id,symbol\n" + "".join(f"g{n},LCK\n" for n in range(12)))
    more = "--no-verdict", "--annotation", tmp_path / "genes.csv", "--report", tmp_path / "r.html"
    assert ",LCK" in kscreen("analyze", *files, "--positive", "case", *more).stdout
    assert "carddisp.pl?gene=LCK" in (tmp_path / "r.html").read_text("utf-8")


def test_each_option_of_the_settings_is_one_of_the_command_and_the_estimator():
    analyze = typer.main.get_command(commands).commands["analyze"]
    typed = {each.name: each for each in analyze.params}
    assert all(OPTIONS[name]["help"] in typed[name].help for name in OPTIONS)
    parameters = ks.PanelClassifier().get_params()
    assert parameters == {name: getattr(Settings, name) for name in parameters}
    with pytest.raises(TypeError, match="no parameter 'shuffles'"):
        ks.PanelClassifier(shuffles=99)


@pytest.mark.parametrize("typed", ["--cutoff high", "--seed 1.5", "--size 2-", "--metric f1"])
def test_a_mistyped_option_is_named(files, typed):
    arguments = ["analyze", *map(str, files), "--positive", "case", *typed.split()]
    error = CliRunner().invoke(commands, arguments).exception
    assert isinstance(error, ks.KscreenError)
    assert typed.split()[0][2:].replace("metric", "measure") in str(error)
