"""Runs the code in the README and the docs, and follows their links."""

import doctest
import inspect
import re
import shlex

import pandas as pd
import pytest
from typer.main import get_command
from typer.testing import CliRunner

import kscreen as ks
from kscreen.cli.commands import commands
from kscreen.engine import classifiers
from kscreen.settings import OPTIONS

from helpers import ROOT, SHARED, needs_shared, synthetic

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# These need a person, a cluster or a card, so they are only parsed.
ELSEWHERE = re.compile(r"^kscreen app|--scheduler|--device cuda|SLURMCluster")


def blocks_of(name):
    return re.findall(r"```(python|sh)\n(.*?)```", PAGES[name].read_text("utf-8"), re.DOTALL)


def write_the_files_that_the_docs_name(folder):
    data = synthetic(n_cases=30, n_controls=40, n_features=24, shift=1.5)
    genes = ks.example("ALL1").symbols.dropna().drop_duplicates()[:20].tolist()
    mirnas = [f"hsa-miR-{number}" for number in range(4)]
    values = (2 ** (data.values + 8)).set_axis(genes + mirnas, axis=1).T
    labels = data.samples.replace({"case": "T", "control": "B"}).assign(age=range(20, 90))
    values.iloc[:20, :50].to_csv(folder / "matrix.csv")
    values.iloc[20:, :50].to_csv(folder / "mirna.csv")
    values.iloc[:20, 50:].to_csv(folder / "cohort.csv")
    labels.to_csv(folder / "labels.csv")
    edges = zip(genes, genes[1:], strict=False), zip(mirnas, genes, strict=False)
    for name, pairs in zip(("ppi.tsv", "targets.tsv"), edges, strict=True):
        (folder / name).write_text("".join(f"{one}\t{other}\n" for one, other in pairs))
    (folder / "genes.txt").write_text("\n".join(genes[:5]))


def run_in_a_shell(code):
    lines = re.split(r"\n|&&", code.replace("\\\n", " "))
    for line in (line.strip() for line in lines if line.strip().startswith("kscreen ")):
        name, *arguments = shlex.split(line)[1:]
        if ELSEWHERE.search(line):
            get_command(commands).commands[name].make_context(name, arguments)
        else:
            run = CliRunner().invoke(commands, [name, *arguments], catch_exceptions=False)
            assert run.exit_code == 0, run.output


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in PAGES if name != "golub.md" and blocks_of(name)])
def test_the_code_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_the_files_that_the_docs_name(tmp_path)
    names = {}
    for language, code in blocks_of(name):
        if language == "sh":
            run_in_a_shell(code)
        elif ELSEWHERE.search(code):
            compile(code, name, "exec")
        else:
            exec(code, names)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[name].read_text("utf-8")
    ):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-").lower() for t in titles]


def test_the_reference_has_every_public_name_and_option():
    reference = PAGES["api.md"].read_text("utf-8")
    assert [name for name in ks.__all__ if not re.search(rf"`ks\.{name}\b", reference)] == []
    assert [name for name in OPTIONS if f"`{name}`" not in reference] == []


def test_the_classifier_in_the_architecture_page_works_throughout(tmp_path, monkeypatch):
    ((_, code),) = blocks_of("architecture.md")
    (tmp_path / "centroid.py").write_text(code)
    monkeypatch.setattr(classifiers, "__path__", [*classifiers.__path__, str(tmp_path)])
    monkeypatch.setitem(classifiers.CLASSIFIERS, "centroid", classifiers.Listed("Near", "centroid"))
    data = synthetic()
    result = ks.screen(data, "case", classifier="centroid", top_x=4, cutoff=0)
    expected = ks.screen(data, "case", classifier="NearestCentroid", top_x=4, cutoff=0)
    assert result.table["Acc"].tolist() == expected.table["Acc"].tolist()
    (panel := ks.lock(result)).save(tmp_path / "panel.json")
    assert ks.load_panel(tmp_path / "panel.json").calls(data).equals(panel.calls(data))
    ks.write_report(result, tmp_path / "report.html")
    assert "the nearest centroid" in (tmp_path / "report.html").read_text("utf-8")


FUNCTIONS = sorted(set(ks.__all__) - {"KscreenError", "Panel", "Result", "Verdict", "plots"})


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_functions_help_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    help_text, names = inspect.getdoc(getattr(ks, name)), {"ks": ks, "pd": pd}
    examples = doctest.DocTestParser().get_doctest(help_text, names, name, None, 0)
    found = doctest.DocTestRunner().run(examples)
    assert (found.failed, found.attempted > 0) == (0, True)


def test_no_signature_hides_an_option_and_a_notebook_completes_them():
    import jedi

    kinds = {name: inspect.signature(getattr(ks, name)).parameters.values() for name in FUNCTIONS}
    hiding = [name for name in kinds if any(each.kind == each.VAR_KEYWORD for each in kinds[name])]
    assert hiding == ["method"]  # Its parameters depend on the method.
    offered = jedi.Interpreter("analyze(data, 'T', top_", [{"analyze": ks.analyze}]).complete()
    assert [each.name for each in offered] == ["top_x="]


@needs_shared
def test_the_golub_page_prints_what_it_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for file in (SHARED / "data/golub").iterdir():
        (tmp_path / file.name).symlink_to(file)
    page, names = (ROOT / "docs/golub.md").read_text("utf-8"), {}
    cells = re.findall(r"```python\n(.*?)```\n\n```text\n(.*?)```", page, re.DOTALL)
    for code, output in cells:
        exec(code, names)
        assert capsys.readouterr().out.split() == output.split()
    assert len(cells) == page.count("```python") > 0
    assert names["validation"].auc > 0.9
