"""A real Dask scheduler, with worker processes on loopback."""

import os
import signal
import subprocess
import sys
from threading import Event

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import kscreen as ks
from kscreen.errors import ClusterError, SettingsError

from driving import eventually, free_port
from helpers import all_found, rows_of, synthetic, write

LONG = {"top_x": 700, "classifier": "nb", "metric": "auc", "cutoff": 0.8, "keep": 500}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def leftovers(client):
    def look(dask_scheduler):
        names = [*dask_scheduler.worker_plugins, *dask_scheduler.plugins, *dask_scheduler.tasks]
        return [name for name in map(str, names) if "kscreen" in name]

    return client.run_on_scheduler(look)


def n_executed(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"search": "beam", "size": (2, 4), "classifier": "lda"}], ids=str
)
def test_screen_and_verdict_are_those_of_threads(client, options):
    data, before = synthetic(n_features=25), n_executed(client)
    found, expected = (ks.analyze(data, "case", client=each, **options) for each in (client, None))
    assert all_found(found) == all_found(expected)
    assert str(found.verdict) == str(expected.verdict)
    assert all(count > before[worker] for worker, count in n_executed(client).items())
    eventually(lambda: not leftovers(client))


def test_a_comparison_is_that_of_threads_and_survives_a_failure(client):
    data = synthetic(n_features=25)
    options = {"methods": ["panel", "ktsp", "lda", "network_forest"], "repeats": 1, "cv1": True}
    before = sum(n_executed(client).values())
    found, expected = (ks.compare(data, "case", client=each, **options) for each in (client, None))
    pd.testing.assert_frame_equal(found.by_fold, expected.by_fold)
    assert found.failures == expected.failures != {}
    assert sum(n_executed(client).values()) > before + 10


def test_a_worker_is_killed_and_the_table_is_the_same(client, all2):
    victims, n_tasks = [min(client.run(os.getpid).values())], []

    def progress(done, total):
        n_tasks.append(client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
        if victims and total / 10 < done < total:
            os.kill(victims.pop(), signal.SIGKILL)

    options = LONG | {"top_x": 200}
    found = ks.screen(all2, "relapse", client=client, progress=progress, **options)
    assert not victims
    assert all_found(found) == all_found(ks.screen(all2, "relapse", **options))
    assert max(n_tasks) <= 12 < len(n_tasks)
    client.wait_for_workers(2)


def test_cancel_stops_the_workers_and_keeps_what_was_found(client, all2):
    cancel = Event()
    found = ks.screen(
        all2,
        "relapse",
        client=client,
        cancel=cancel,
        time_limit=None,
        progress=lambda done, _: done and cancel.set(),
        **LONG,
    )
    assert found.partial
    assert 0 < found.n_screened < found.n_planned
    eventually(lambda: not leftovers(client) and not any(client.processing().values()), 10)


def test_a_large_matrix_goes_to_each_worker_once(client, all2, monkeypatch):
    sent, register = [], Client.register_plugin

    def counted(self, plugin, name):
        sent.append(
            getattr(getattr(plugin, "content", b""), "nbytes", 0)
            or len(getattr(plugin, "content", b""))
        )
        return register(self, plugin, name)

    monkeypatch.setattr(Client, "register_plugin", counted)
    result = ks.analyze(all2, "relapse", client=client)
    size = result.design.samples.matrix.nbytes
    assert sum(each >= size for each in sent) == 1


@pytest.mark.slow
def test_the_command_takes_an_address_and_a_killed_one_leaves_nothing(client, tmp_path):
    files = write(data := synthetic(n_features=400), tmp_path)
    command = [sys.executable, "-m", "kscreen", "analyze", *files, "--positive", "case"]
    command += ["--scheduler", client.scheduler.address, "-o", tmp_path / "out.csv"]
    subprocess.run(command, check=True, capture_output=True)
    assert rows_of(pd.read_csv(tmp_path / "out.csv")) == rows_of(ks.screen(data, "case").table)
    with subprocess.Popen([*command, "--top-x", "400", "--time-limit", "none"]) as process:
        eventually(lambda: any("job" in name for name in leftovers(client)))
        process.kill()
    eventually(lambda: not leftovers(client), 20)


def test_what_is_no_cluster_is_named(client, monkeypatch):
    monkeypatch.setattr("kscreen.engine.execution.cluster._CONNECTING_SECONDS", 0.2)
    with pytest.raises(ClusterError, match="No Dask scheduler answers"):
        ks.screen(synthetic(), "case", client=f"127.0.0.1:{free_port()}")
    with pytest.raises(ClusterError, match="must be an open"):
        ks.screen(synthetic(), "case", client=4)
    with pytest.raises(SettingsError, match="either a GPU or a cluster"):
        ks.screen(synthetic(), "case", client=client, device="cuda")
