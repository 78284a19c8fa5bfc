"""Other sizes, measures and sample counts, and how well each run's time was predicted."""

import sys
from math import comb

import kscreen as ks
from kscreen.engine.classifiers import CLASSIFIERS

from harness import peak_megabytes, print_header, print_machine, print_row, timed

SECONDS = 1.5
SHAPES = {
    "Triplets": (100, {}),
    "Size 2": (100, {"size": 2}),
    "Size 5": (100, {"size": 5}),
    "Size 8": (100, {"size": 8}),
    "AUC": (100, {"metric": "auc"}),
    "40 samples": (40, {}),
    "1,000 samples": (1000, {}),
    "3 repeats": (100, {"repeats": 3}),
    "Leave-one-out": (100, {"folds": "loo"}),
}


def measure(data, positive, options):
    """Find a Top_X that takes about SECONDS; return its rate, and estimate over actual time."""
    size, n_features = options.get("size", 3), data.values.shape[1]
    top_x = size
    while True:
        expected = ks.estimate(data, positive, verdict=False, top_x=top_x, **options)
        if expected.seconds > SECONDS or top_x == n_features:
            break
        growth = min(30, 1.2 * SECONDS / max(expected.seconds, 1e-3))
        wanted = growth * comb(top_x, size)
        top_x = next((n for n in range(top_x, n_features) if comb(n, size) > wanted), n_features)
    seconds, result = timed(lambda: ks.screen(data, positive, top_x=top_x, **options), repeats=1)
    return result.n_screened / seconds, expected.seconds / seconds


def main():
    from helpers import synthetic

    print_machine()
    classifiers = sys.argv[1:] or list(CLASSIFIERS)
    studies = {
        n: (synthetic("plain", 0, n // 3, n - n // 3, 4000, 0.15), "case") for n in (40, 1000)
    }
    studies[100] = ks.example("ALL2"), "relapse"
    print("\nThousands of panels a second; in brackets, the estimated over the actual time.")
    print_header("", *classifiers)
    for name, (n_samples, options) in SHAPES.items():
        options = options | {"early_stopping": False}
        found = [measure(*studies[n_samples], options | {"classifier": c}) for c in classifiers]
        print_row(
            name, *(f"{rate / 1000:,.{rate < 1e5:d}f} ({ratio:.1f})" for rate, ratio in found)
        )
    print(f"\nPeak memory: {peak_megabytes():.0f} MB.")


if __name__ == "__main__":
    main()
