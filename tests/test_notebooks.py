import nbformat
import pytest
from nbclient import NotebookClient

from helpers import ROOT


def outputs_of(name, folder="."):
    notebook = nbformat.read(ROOT / "notebooks" / name, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    return [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]


@pytest.mark.slow
def test_the_tutorial_runs_and_reproduces_the_paper():
    texts = [output.get("text/plain", "") for output in outputs_of("tutorial.ipynb")]
    assert any("120 of 120 panels reached Acc ≥ 0.9" in text for text in texts)
    assert any(text.startswith("No evidence of signal") for text in texts)
    assert "[3, 5, 8]" in texts


@pytest.mark.slow
def test_the_notebook_goes_from_files_to_a_report(tmp_path):
    texts = [
        output.get("text/plain", "") for output in outputs_of("files_to_report.ipynb", tmp_path)
    ]
    assert any("39730_at (ABL1)" in text for text in texts)
    assert "On the held-out samples" in (tmp_path / "report.html").read_text("utf-8")


def test_the_dashboard_notebook_shows_a_widget():
    [output] = outputs_of("dashboard.ipynb")
    assert "application/vnd.jupyter.widget-view+json" in output
