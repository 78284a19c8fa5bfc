"""How soon a whole-genome search is refused, and how soon it stops when cancelled."""

import time
from contextlib import suppress
from functools import partial
from threading import Event, Timer

import kscreen as ks
from kscreen.engine.classifiers import CLASSIFIERS
from kscreen.screening.warming import warm_up

from harness import peak_megabytes, print_header, print_machine, print_row, timed

RUNNING_SECONDS = 3


def refuse(screen):
    with suppress(ks.KscreenError):
        screen(size=6)


def seconds_to_stop(screen, **options):
    cancel, times = Event(), []
    Timer(RUNNING_SECONDS, lambda: (times.append(time.perf_counter()), cancel.set())).start()
    screen(time_limit=None, cancel=cancel, **options)
    return time.perf_counter() - times[0]


def main():
    print_machine()
    warm_up(CLASSIFIERS)
    data = ks.example("ALL2")
    print_header("Classifier", "Refusal", "Cancel", "Cancel, size 10", "Cancel, leave-one-out")
    for classifier in (*CLASSIFIERS, "RidgeClassifier"):
        screen = partial(ks.screen, data, "relapse", top_x="all", classifier=classifier)
        stops = [seconds_to_stop(screen, **more) for more in ({}, {"size": 10}, {"folds": "loo"})]
        print_row(classifier, *(f"{s:.2f}" for s in (timed(partial(refuse, screen), 1)[0], *stops)))
    print(f"\nPeak memory: {peak_megabytes():.0f} MB.")


if __name__ == "__main__":
    main()
