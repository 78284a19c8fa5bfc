"""Triplets a second against mlxtend's ExhaustiveFeatureSelector, and two threads against one.

kscreen's time is the whole call and its table, ranking included, with early stopping off.
"""

import sys
from functools import partial
from statistics import median

import kscreen as ks
from kscreen.screening.warming import warm_up

from harness import (
    peak_megabytes,
    peer_rate,
    print_header,
    print_machine,
    print_row,
    studies,
    timed,
)

REPEATS = 3
TOP_X = {"elm": 200, "nb": 1000, "lda": 400, "knn": 150, "logistic": 150, "svm": 75, "tree": 75}


def screen_to_table(*arguments, **options):
    result = ks.screen(*arguments, early_stopping=False, **options)
    return result, result.table


def main():
    print_machine()
    classifiers = sys.argv[1:] or list(TOP_X)
    warm_up(classifiers)
    print_header("Classifier", "Data", "Top_X", "kscreen", "mlxtend", "Ratio", "2 threads / 1")
    for classifier in classifiers:
        for name, data, positive in studies():
            top_x = TOP_X[classifier]
            screen = partial(screen_to_table, data, positive, classifier=classifier, top_x=top_x)
            # In turns, so that a change in the machine's speed meets both.
            runs = [timed(partial(screen, workers=workers), 1) for workers in (1, 2) * REPEATS]
            alone, together = (median(seconds for seconds, _ in runs[at::2]) for at in (0, 1))
            result = runs[-1][1][0]
            ours, theirs = result.n_screened / together, peer_rate(result, workers=2)
            rates = f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:,.0f}x"
            print_row(classifier, name, f"{top_x:,}", *rates, f"{alone / together:.2f}")
    print(f"\nPeak memory: {peak_megabytes():.0f} MB.")


if __name__ == "__main__":
    main()
