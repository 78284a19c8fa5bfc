"""Every triplet of ALL2's 12,625 probes with naive Bayes, checked against scikit-learn."""

import numpy as np

import kscreen as ks
from kscreen.screening.warming import warm_up

from harness import peak_megabytes, peer_rate, print_machine, timed

OPTIONS = {"classifier": "nb", "top_x": "all", "cutoff": 0.80}


def main():
    import naive
    from helpers import rows_of

    print_machine()
    warm_up(["nb"])
    data = ks.example("ALL2")
    print("Estimate:", ks.estimate(data, "relapse", verdict=False, **OPTIONS))
    seconds, result = timed(lambda: ks.screen(data, "relapse", **OPTIONS), repeats=1)
    print(result)
    print(f"{seconds:.0f} s, and at most {peak_megabytes():.0f} MB.")

    ours, theirs = result.n_screened / seconds, peer_rate(result, workers=2)
    print(f"{ours:,.0f} triplets a second; mlxtend {theirs:,.0f}: {ours / theirs:,.0f}x")
    rows = np.linspace(0, len(result.scores) - 1, 300).astype(int)
    theirs = naive.table_of(data, result, map(result.panel, rows))
    n_same = sum(a == b for a, b in zip(rows_of(result.rows(rows)), theirs, strict=True))
    print(f"{n_same} of {len(rows)} rows spread over the table equal scikit-learn's.")


if __name__ == "__main__":
    main()
