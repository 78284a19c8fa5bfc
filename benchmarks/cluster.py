"""Dask on loopback against threads on the same cores, and a task's cost; or the scheduler's memory.

python benchmarks/cluster.py [memory]
"""

import sys
import time
from functools import partial
from itertools import count
from math import comb
from threading import Event

import psutil
from distributed import Client, SubprocessCluster

import kscreen as ks
from kscreen.common.threads import default_workers
from kscreen.engine.execution import runner
from kscreen.engine.execution.cluster import Cluster

from harness import print_header, print_machine, print_row, timed

N_CORES = 1000


def throughput(client, data):
    screen, analyze = (
        partial(run, data, "relapse", time_limit=None) for run in (ks.screen, ks.analyze)
    )
    work = {
        "Screen, ELM, Top_X 400": partial(screen, top_x=400),
        "Screen, naive Bayes, Top_X 4,000": partial(
            screen, top_x=4000, classifier="nb", cutoff=0.85
        ),
        "With the verdict, ELM, Top_X 100": partial(analyze, top_x=100),
        "Compare the usual methods": partial(ks.compare, data, "relapse"),
    }
    for each in (client, None):  # Every worker loads its kernels.
        for classifier in ("elm", "nb"):
            analyze(classifier=classifier, client=each)
        ks.compare(data, "relapse", repeats=1, folds=4, client=each)
    print_header("ALL2", "Threads, s", "Dask, s", "Share of the threads' speed", "Same")
    for title, run in work.items():
        (here, expected), (there, found) = timed(run, 1), timed(partial(run, client=client), 1)
        is_same = found.table.filter(regex="^(?!Sec)").equals(
            expected.table.filter(regex="^(?!Sec)")
        )
        print_row(title, f"{here:.1f}", f"{there:.1f}", f"{here / there:.0%}", is_same)


def scheduler_of(client):
    return psutil.Process(client.run_on_scheduler(lambda: psutil.Process().pid))


def memory(client, data, n_tasks=130_000):
    """During a screen of some minutes; then over empty tasks, which stand for a far longer one."""
    scheduler, held = scheduler_of(client), {}

    def note(done, total):
        held.setdefault(f"{5 * done // total / 5:.0%}", round(scheduler.memory_info().rss / 1e6, 1))

    seconds, _ = timed(
        partial(ks.screen, data, "relapse", top_x=800, cutoff=0.8, client=client, progress=note), 1
    )
    print(f"The scheduler's MB over {seconds:.0f} s: {held}", flush=True)
    print_header("Tasks", "The scheduler's MB")
    with Cluster.of(client) as executor:
        for done in executor.map(lambda item, _: item, range(n_tasks + 1), Event()):
            if done % 10_000 == 0:
                print_row(f"{done:,}", f"{scheduler.memory_info().rss / 1e6:.0f}")


def overhead(client, data):
    """Chunks are made a hundred times shorter, so that their cost stands out."""
    scheduler = scheduler_of(client)
    take, taken = runner._State.take, count()
    runner._State.take = lambda *arguments: (next(taken), take(*arguments))[1]
    runner._chunk_seconds = lambda *_: 0.002
    before = sum(scheduler.cpu_times()[:2]), time.process_time()
    ks.screen(data, "relapse", top_x=300, cutoff=0.8, time_limit=None, client=client)
    after, n_tasks = (sum(scheduler.cpu_times()[:2]), time.process_time()), next(taken)
    costs = [(end - start) / n_tasks for start, end in zip(before, after, strict=True)]
    print(
        "\nA task costs the scheduler {:.1f} ms and the client {:.1f} ms.".format(
            *(1e3 * each for each in costs)
        )
    )
    return max(costs)


def main():
    print_machine()
    data, most_a_second = ks.example("ALL2"), runner.MOST_CHUNKS_A_SECOND
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        SubprocessCluster(n_workers=default_workers(), **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.wait_for_workers(default_workers())
        if "memory" in sys.argv:
            memory(client, data)
            return
        throughput(client, data)
        seconds, _ = timed(
            partial(ks.screen, data, "relapse", top_x=250, cutoff=0.8, client=client), 1
        )
        rate = comb(250, 3) / seconds / default_workers()
        cost = overhead(client, data)
    whole = comb(data.matrix.shape[1], 3) / rate / N_CORES
    print(
        f"Projection to {N_CORES:,} cores: at {most_a_second} tasks a second, the busier of the "
        "two is "
        f"{most_a_second * cost:.0%} busy. All triplets with ELM, at {rate:,.0f} a second on each "
        f"core, would take {whole / 60:.0f} minutes."
    )


if __name__ == "__main__":
    main()
