"""The server's promises, and the same widget in JupyterLab."""

import io
import json
import shutil
import signal
import sqlite3
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import nbformat
import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from driving import eventually, start_app, start_lab
from helpers import ROOT, synthetic, write


def status(url, path, **headers):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def test_only_the_token_on_loopback_gets_in(app):
    query = urlsplit(app.url).query
    sockets = psutil.Process(app.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert status(app.url, "/") == status(app.url, "/?token=wrong") == 302
    assert status(app.url, f"/?{query}", Host="elsewhere.example") == 403
    assert status(app.url, f"/voila/files/dashboard.ipynb?{query}") == 403
    assert app.kernels() == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_work_survives_a_reload_and_nothing_survives_the_exit(user, app, tmp_path, stop):
    matrix, labels = write(synthetic(), tmp_path)
    user.open(app.url)
    user.upload("data matrix", matrix)
    user.upload("class labels", labels)
    user.click("Next: screen panels")
    user.choose("Classifier", "Naive Bayes")
    user.click("Analyze")
    expect(user.rows).to_have_count(10)
    table, [first_kernel] = user.rows.all_inner_texts(), app.kernels()

    user.page.reload()
    expect(user.rows).to_have_text(table, use_inner_text=True)
    expect(user.field("Classifier").locator("select")).to_have_value("Naive Bayes")
    expect(user.page.locator(".ks-stale")).to_have_count(0)
    eventually(lambda: len(user.drawn("best-panels")) >= 10)
    eventually(lambda: first_kernel not in app.kernels())

    [kernel] = app.kernels()
    assert list(app.temporary.iterdir())
    app.process.send_signal(stop)
    assert app.process.wait(60) == 0
    assert not kernel.is_running()
    assert list(app.temporary.iterdir()) == []


def test_an_example_from_the_start_and_a_reload_during_a_run(user, tmp_path):
    with start_app(tmp_path, "--example", "all2") as app:
        user.open(app.url)
        expect(user.summary).to_contain_text("28 samples with no label")
        user.click("Screen")
        user.click("More…")
        user.type("Top features (Top_X)", 13)
        user.type("Shuffles", 99_999)  # too many for the time limit, on any machine
        user.type("Other classifier (slow)", "RidgeClassifier")
        expect(user.field("Classifier").locator("select")).to_have_value("ridgeclassifier")
        expect(user.page.locator(".ks-workload.ks-failed")).to_contain_text("286 panels")
        user.click("Analyze")
        user.click("Screen with no verdict")
        expect(user.page.locator(".ks-progress")).to_contain_text("of 286")
        eventually(lambda: n_kept(tmp_path) > 0)
        user.page.reload(wait_until="commit")
        assert n_kept(tmp_path) < 286
        expect(user.outcome).to_contain_text("of 286 panels")
        expect(user.outcome).not_to_contain_text("Partial")


def n_kept(folder):
    """How many panels the page's checkpoint holds."""
    for path in folder.rglob("*.checkpoint"):
        with closing(sqlite3.connect(path)) as file, suppress(sqlite3.OperationalError):
            for (content,) in file.execute("SELECT content FROM parts WHERE name = 'screen/3'"):
                return json.loads(str(np.load(io.BytesIO(content))["arr_5"]))[0]
    return 0


def test_analyze_in_jupyterlab(user, tmp_path):
    cell = nbformat.v4.new_code_cell("import kscreen as ks\nks.dashboard(ks.example('ALL1'))")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel})
    nbformat.write(notebook, tmp_path / "try.ipynb")
    with start_lab(tmp_path) as lab:
        user.page.goto(lab.url.replace("/lab?", "/lab/tree/try.ipynb?"))
        expect(user.page.get_by_text("| Idle")).to_be_visible()
        user.page.locator(".jp-Cell .cm-content").click()
        user.page.keyboard.press("Control+Enter")
        user.click("Analyze")
        expect(user.outcome).to_contain_text("120 of 120 panels")
        eventually(lambda: len(user.drawn("panels-above-cutoff")) == 120)
        assert user.download("CSV").startswith(b"F1,F2,F3,Acc,Sensitivity,Specificity,AUC,Symbol1")


def test_the_binder_link_opens_the_app_and_keeps_its_state(user, tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    with start_lab(tmp_path, f"--config={ROOT / 'binder/jupyter_server_config.py'}") as lab:
        user.open(lab.url.replace("/lab?", "/voila/render/notebooks/dashboard.ipynb?"))
        user.click("Example ALL1")
        expect(user.summary).to_contain_text("12,625")
        [kernel] = lab.kernels()
        user.page.reload()
        expect(user.summary).to_contain_text("12,625")
        eventually(lambda: kernel not in lab.kernels())
        local = lab.url.split("lab?")[0], "blob:", "data:"
        assert [url for url in user.requests if not url.startswith(local)] == []
