"""How often a panel scores exactly as with scikit-learn's own classifier, on the same folds."""

import sys

import numpy as np
from joblib import Parallel, delayed

import kscreen as ks
from kscreen.engine.classifiers import CLASSIFIERS

from harness import print_header, print_machine, print_row, studies

N_PANELS = 1000


def library_decisions(classifier, problem, subset):
    import naive

    model, values = naive.library_model(classifier, len(subset)), problem.values[:, subset]
    tests = map(problem.splits.tested, range(problem.n_splits))
    return np.concatenate(
        [naive.decisions_of(model, values, problem.is_positive, t) for t in tests]
    )


def compare(classifier, data, positive):
    result = ks.screen(data, positive, classifier=classifier, top_x=30, cutoff=0)
    rows = np.random.default_rng(0).choice(len(result.scores), N_PANELS, replace=False)
    problem, subsets = result.ranked.problem, result.members[rows]
    jobs = (delayed(library_decisions)(classifier, problem, subset) for subset in subsets)
    theirs = np.array(Parallel(n_jobs=-1)(jobs))
    is_same = ((theirs > 0) == problem.slot_is_positive).mean(axis=1) == result.scores[rows]
    flipped = abs(theirs[(theirs > 0) != (result.ranked.kernel(3).decide(subsets) > 0)])
    return f"{is_same.mean():.2%}" + (f" ({flipped.max():.0e})" if len(flipped) else "")


def main():
    from helpers import KINDS, synthetic

    print_machine()
    print(f"\nOf {N_PANELS} triplets; in brackets, the largest decision value of a differing call.")
    classifiers = sys.argv[1:] or list(CLASSIFIERS)
    made = [
        (kind, synthetic(kind, 0, 35, 55, 40, 0.4), "case") for kind in KINDS if kind != "plain"
    ]
    print_header("Data", *classifiers)
    for name, data, positive in [*studies(), *made]:
        print_row(name, *(compare(classifier, data, positive) for classifier in classifiers))


if __name__ == "__main__":
    main()
