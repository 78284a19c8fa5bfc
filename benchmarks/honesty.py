"""The verdict on studies whose truth is known: false alarms, power and coverage.

Name some of the tables, as in `honesty.py by_default power`, to run only those.
"""

import sys

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import (
    accuracy_score,
    balanced_accuracy_score,
    matthews_corrcoef,
    recall_score,
    roc_auc_score,
)

import kscreen as ks

from harness import print_header, print_row
from omics import STUDIES
from simulations import NO_SIGNAL, planted, ten_against_ten

N_STUDIES, N_FEATURES = 200, 500
MEASURES = {
    "acc": accuracy_score,
    "bacc": balanced_accuracy_score,
    "mcc": matthews_corrcoef,
    "sens": recall_score,
}
TRUTHS = [
    ("None", (0,), 60, "acc"),
    ("Three weak", (1, 0.8, 0.6), 60, "acc"),
    ("Three weak", (1, 0.8, 0.6), 60, "auc"),
    ("Three weak", (1, 0.8, 0.6), 150, "bacc"),
    ("Three weak", (1, 0.8, 0.6), 100, "sens"),
    ("One of 1.5", (1.5,), 30, "acc"),
    ("Ten of 1", (1,) * 10, 60, "mcc"),
    ("One of 4", (4,), 40, "acc"),
]


def each(study, count=N_STUDIES):
    return Parallel(-1)(delayed(study)(seed) for seed in range(count))


def verdict_of(data, positive="case", **options):
    return ks.analyze(data, positive, workers=1, **options).verdict


def by_default():
    """No option is given, but for one thread a study."""
    print_header("Study", "Noise called signal", "Called confounded", "Ten markers called signal")
    for title, simulate in STUDIES.items():
        noise = each(lambda seed, s=simulate: verdict_of(s(seed)).kind, 400)
        marked = each(lambda seed, s=simulate: verdict_of(s(1000 + seed, 10)).kind, 100)
        shares = [(noise, "signal"), (noise, "confounded"), (marked, "signal")]
        print_row(title, *(f"{kinds.count(kind) / len(kinds):.1%}" for kinds, kind in shares))


def false_alarms():
    print_header("No signal of their own in", "Called signal", "Mean nested bAcc")
    for title, (simulate, options) in NO_SIGNAL.items():
        found = each(
            lambda seed, s=simulate, o=options: verdict_of(s(seed, N_FEATURES), metric="bacc", **o)
        )
        signal, score = np.mean(
            [(verdict.signal, verdict.nested_score) for verdict in found], axis=0
        )
        print_row(title, f"{signal:.1%}", f"{score:.3f}")
    simulate, options = NO_SIGNAL["Three samples a case, one a control"]
    found = each(lambda seed: verdict_of(simulate(seed, N_FEATURES), outer_repeats=1, **options))
    print_row("The third, by accuracy", f"{np.mean([verdict.signal for verdict in found]):.1%}", "")


def against_the_truth(seed, shifts, n_samples, metric):
    """The truth is the locked winner's score on 2,000 new samples."""
    result = ks.analyze(
        planted(seed, N_FEATURES, shifts, n_samples),
        "case",
        metric=metric,
        cutoff=-1,
        shuffles=39,
        workers=1,
    )
    cohort = planted(10**6 + seed, N_FEATURES, shifts, 2000)
    is_case, scores = cohort.samples["Class"] == "case", ks.lock(result).predict(cohort)["score"]
    truth = (
        roc_auc_score(is_case, scores) if metric == "auc" else MEASURES[metric](is_case, scores > 0)
    )
    low, high = result.verdict.interval
    return low <= truth <= high, truth, result.verdict.nested_score, result.best_score


def coverage():
    print_header("Markers", "Samples", "Measure", "Covered", "True", "Nested", "Screening")
    for title, *truth in TRUTHS:
        covered, *scores = np.mean(each(lambda seed, t=truth: against_the_truth(seed, *t)), axis=0)
        print_row(title, *truth[1:], f"{covered:.1%}", *(f"{score:.3f}" for score in scores))


def power():
    print_header("Study", "Classifier", "Top_X", "Called signal")
    all1 = ks.example("ALL1")
    studies = [
        *(
            (
                "Ten B against ten T of ALL1",
                lambda seed: ten_against_ten(all1, seed),
                "T",
                "elm",
                top_x,
            )
            for top_x in (10, 50)
        ),
        *(
            ("One marker of 4 in 2,000", planted, "case", name, top_x)
            for name, top_x in (("elm", 10), ("elm", 50), ("nb", 200))
        ),
    ]
    for title, simulate, positive, classifier, top_x in studies:
        options = {"classifier": classifier, "top_x": top_x, "outer_repeats": 1}
        found = each(
            lambda seed, s=simulate, p=positive, o=options: verdict_of(s(seed), p, **o), 12
        )
        print_row(title, classifier, top_x, f"{sum(verdict.signal for verdict in found)} of 12")


if __name__ == "__main__":
    for table in (by_default, coverage, false_alarms, power):
        if table.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            table()
