import nbformat
from nbclient import NotebookClient

from helpers import ROOT


def outputs_of(name):
    notebook = nbformat.read(ROOT / "notebooks" / name, as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    return [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]


def test_the_tutorial_runs_and_reproduces_the_paper():
    texts = [output.get("text/plain", "") for output in outputs_of("tutorial.ipynb")]
    assert any("120 of 120 panels reached Acc ≥ 0.9" in text for text in texts)
    assert any(text.startswith("No evidence of signal") for text in texts)
    assert "[3, 5, 8]" in texts


def test_the_dashboard_notebook_shows_a_widget():
    [output] = outputs_of("dashboard.ipynb")
    assert "application/vnd.jupyter.widget-view+json" in output
