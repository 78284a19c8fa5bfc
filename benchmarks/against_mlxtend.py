"""Panels a second against mlxtend's ExhaustiveFeatureSelector, and two threads against one."""

from functools import partial

import kscreen as ks
from kscreen.examples import EXAMPLES
from kscreen.screening.screen import warm_up

from harness import peer_rate, print_header, print_machine, print_row, timed

TOP_X = {"elm": 200, "nb": 1000}


def main():
    print_machine()
    warm_up()
    print_header("Classifier", "Data", "Top_X", "kscreen", "mlxtend", "Ratio", "2 threads / 1")
    for classifier, top_x in TOP_X.items():
        for name, example in EXAMPLES.items():
            options = {"classifier": classifier, "top_x": top_x}
            screen = partial(ks.screen, ks.example(name), example.positive, **options)
            alone, _ = timed(partial(screen, workers=1))
            together, result = timed(partial(screen, workers=2))
            ours, theirs = result.n_screened / together, peer_rate(result, workers=2)
            rates = f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:,.0f}x"
            print_row(classifier, name, f"{top_x:,}", *rates, f"{alone / together:.2f}")


if __name__ == "__main__":
    main()
