"""Dask on loopback against threads on the same cores, the scheduler's memory, and a task's cost."""

import sys
import time
from functools import partial
from math import comb

import psutil
from distributed import Client, SubprocessCluster

import kscreen as ks
from kscreen.engine import runner
from kscreen.threads import default_workers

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


def overhead(client, data):
    """Chunks are made a hundred times shorter, so that two minutes hold most of an hour's tasks."""
    scheduler = psutil.Process(client.run_on_scheduler(lambda: psutil.Process().pid))
    take, memory = runner._State.take, []

    def counted(*arguments):
        memory.append(scheduler.memory_info().rss if len(memory) % 100 == 0 else memory[-1])
        return take(*arguments)

    runner._State.take, runner.CHUNK_SECONDS, runner.MOST_CHUNKS_A_SECOND = counted, 0.002, 10**6
    before = sum(scheduler.cpu_times()[:2]), time.process_time()
    ks.screen(data, "relapse", top_x=520, cutoff=0.8, time_limit=None, client=client)
    after = sum(scheduler.cpu_times()[:2]), time.process_time()
    costs = [(end - start) / len(memory) for start, end in zip(before, after, strict=True)]
    fifths = ", ".join(f"{memory[(len(memory) - 1) * at // 5] / 1e6:.0f}" for at in range(6))
    print(f"\nOver {len(memory):,} tasks the scheduler held, in MB: {fifths}.")
    print(
        f"A task costs the scheduler {costs[0] * 1e3:.1f} ms and the client {costs[1] * 1e3:.1f} "
        "ms."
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
        ks.screen(data, "relapse", top_x=50, client=client)
        if "overhead" not in sys.argv:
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
