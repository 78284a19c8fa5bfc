"""The whole analysis, verdict included, against mlxtend's bare screen of the same 120 panels."""

from functools import partial
from math import comb
from statistics import median

import kscreen as ks

from harness import peer_rate, print_header, print_machine, print_row, studies, timed

OTHERS = [
    {"top_x": 50},
    {"top_x": 300, "classifier": "nb"},
    {"top_x": 20, "classifier": "svm"},
    {"ranker": "wilcoxon"},
    {"ranker": "mrmr"},
    {"normalize": "quantile"},
    {"folds": "loo"},
    {"top_x": 30, "size": (2, 6), "search": "beam", "classifier": "lda"},
]


def main():
    print_machine()
    print_header("Data", "Shuffles", "ks.analyze, s", "mlxtend's screen, s", "Ratio")
    for name, data, positive in studies():
        analyze = partial(ks.analyze, data, positive)
        analyze()
        seconds, result = timed(analyze, 5)
        theirs = median(comb(10, 3) / peer_rate(result, 2, n_features=10) for _ in range(3))
        print_row(
            name,
            result.verdict.n_shuffles,
            f"{seconds:.2f}",
            f"{theirs:.2f}",
            f"{seconds / theirs:.2f}",
        )

    print_header("ALL1 with", "Seconds", "Estimated over actual")
    data = ks.example("ALL1")
    for options in OTHERS:
        ks.estimate(data, "T", **options)  # compiles
        expected = ks.estimate(data, "T", **options).seconds
        seconds, _ = timed(partial(ks.analyze, data, "T", **options), 1)
        title = ", ".join(f"{name} {value}" for name, value in options.items())
        print_row(title, f"{seconds:.1f}", f"{expected / seconds:.1f}")


if __name__ == "__main__":
    main()
