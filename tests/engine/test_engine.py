import os
import subprocess
import sys
import tracemalloc
from functools import reduce
from itertools import combinations
from math import comb

import numpy as np
import pytest

import kscreen as ks
from kscreen.engine.budget import UNLIMITED, budget_for
from kscreen.engine.classifiers import CLASSIFIERS, odds_table
from kscreen.engine.execution import runner
from kscreen.engine.execution.executors import Threads
from kscreen.engine.jit import CELL_BYTES
from kscreen.engine.measures import score_calls
from kscreen.engine.search import Reached, Search
from kscreen.engine.spaces import Exhaustive, Extensions, Rules
from kscreen.engine.subsets import expand, runs_of, subset_at
from kscreen.outcomes.metrics import METRICS
from kscreen.screening.plan import Plan

from helpers import KINDS, candidates_of, synthetic, write


def summary(tally):
    tally = tally.in_table_order()
    arrays = tally.subsets, tally.measured, tally.by_score, tally.by_feature
    return [array.tolist() for array in arrays], tally.n_screened, tally.best_score


def listed(space):
    return [tuple(subset) for subset in expand(space.runs(range(space.n_numbers))).tolist()]


@pytest.mark.parametrize("seed", range(20))
def test_any_range_of_subsets_is_that_of_itertools(seed):
    random = np.random.default_rng(seed)
    n_features = int(random.integers(1, 13))
    size = int(random.integers(1, n_features + 1))
    expected = list(combinations(range(n_features), size))
    start = int(random.integers(len(expected)))
    stop = int(random.integers(start, len(expected))) + 1
    found = expand(runs_of(range(start, stop), n_features, size))
    assert list(map(tuple, found)) == expected[start:stop]


def test_subsets_are_numbered_past_int64():
    total = comb(12625, 6)
    assert total > 2**63
    assert subset_at(total - 1, 12625, 6) == list(range(12619, 12625))
    assert subset_at(comb(12624, 5), 12625, 6) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("seed", range(12))
def test_spaces_hold_each_allowed_subset_once(seed):
    random = np.random.default_rng(seed)
    n_forced, size = seed % 3, 3 + seed % 2
    groups = np.r_[np.arange(n_forced), n_forced + random.integers(6, size=12 - n_forced)]
    rules = Rules(12, n_forced, groups)
    allowed = [
        subset
        for subset in combinations(range(12), size)
        if subset[:n_forced] == tuple(range(n_forced)) and len(set(groups[list(subset)])) == size
    ]
    assert listed(Exhaustive(rules, size)) == allowed
    assert rules.count(size) == len(allowed)
    parents = random.permutation(listed(Exhaustive(rules, size - 1)))[:9].astype(np.int32)
    children = [child for child in allowed if any(set(p) < set(child) for p in parents.tolist())]
    assert sorted(listed(Extensions(rules, parents))) == children


@pytest.mark.parametrize("metric", ["acc", "bacc", "mcc"])
@pytest.mark.parametrize("class_sizes", [(33, 95), (65, 35), (3, 400)])
def test_no_passing_score_is_over_budget(metric, class_sizes):
    formula, (n_positive, n_negative) = METRICS[metric].formula(*class_sizes), class_sizes
    missed, false_alarms = np.mgrid[: n_positive + 1.0, : n_negative + 1.0]
    scores = score_calls(n_positive - missed, n_negative - false_alarms, formula)
    for cutoff in (0.3, 0.6, 0.8, 0.95, 1):
        budget = budget_for(formula, cutoff)
        is_within = budget[0] * missed + budget[1] * false_alarms <= budget.limit
        assert is_within[scores >= cutoff].all()
        assert not is_within.all()


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_chunks_of_any_size_merge_in_any_order(classifier):
    search = Plan(candidates_of(synthetic(n_features=14), classifier, top_x=14, keep=50)).search(
        3, None
    )

    def score(numbers, block_size):
        return search.score_chunk(numbers, block_size, Reached(), lambda: False)[0]

    expected, random = summary(score(range(364), 364)), np.random.default_rng(0)
    for n_chunks in (2, 7, 60):
        edges = [0, *sorted(random.choice(363, n_chunks, replace=False) + 1), 364]
        chunks = [
            score(numbers, random.integers(1, 30)) for numbers in map(range, edges, edges[1:])
        ]
        random.shuffle(chunks)
        assert summary(reduce(lambda a, b: a.merged(b, search.keep), chunks)) == expected


@pytest.mark.parametrize("metric", ["acc", "bacc", "mcc"])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_threads_and_early_stopping_change_nothing(classifier, metric, monkeypatch):
    limits = Search.limits.fget
    small = property(lambda search: limits(search)._replace(largest_block=48))
    monkeypatch.setattr(Search, "limits", small)
    data = synthetic(n_features=20, shift=0.5)
    options = {"classifier": classifier, "metric": metric, "top_x": 20, "keep": 30}
    plain = ks.screen(
        data, "case", cutoff=-1, early_stopping=False, workers=1, **options | {"keep": 2000}
    )
    for cutoff, workers in ((plain.scores[100], 2), (plain.scores[0], 5), (1, 3)):
        result = ks.screen(data, "case", cutoff=cutoff, workers=workers, **options)
        passed = plain.table[plain.scores >= cutoff]
        assert result.table.equals(passed[:30])
        assert (result.n_passed, result.best_score) == (len(passed), plain.best_score)
        assert result.feature_counts.sum() == 3 * len(passed)


@pytest.mark.parametrize("classifier", ["elm", "svm", "knn", "tree", "logistic"])
def test_a_hopeless_subset_is_given_up(classifier):
    scorer = candidates_of(synthetic(shift=0), classifier).scorer(3)
    runs = runs_of(range(120), 10, 3)
    early, whole = (scorer.score_runs(runs, below, 2, 1).scores for below in (0.99, -1))
    assert (early <= whole).all()
    assert early.mean() < whole.mean() - 0.1


@pytest.mark.parametrize("n_samples", [100, 700])
@pytest.mark.parametrize("kind", KINDS)
def test_the_narrow_pass_drops_most_subsets_but_none_that_passes(kind, n_samples):
    data = synthetic(kind, 2, n_samples // 3, n_samples - n_samples // 3, 300, shift=0.2)
    ranked = candidates_of(data, "nb", top_x=300)
    kernel, formula = (
        ranked.kernel(2),
        ranked.settings.measure.formula(*ranked.problem.slots_by_class),
    )
    runs = runs_of(range(comb(300, 2)), ranked.problem.n_features, 2)
    _, scores = kernel.sweep(runs, formula, UNLIMITED)
    cutoff = np.sort(scores[~np.isnan(scores)])[-20]
    kept, kept_scores = kernel.sweep(runs, formula, budget_for(formula, cutoff))
    wanted = expand(runs)[~(scores < cutoff)]
    np.testing.assert_array_equal(expand(kept)[~(kept_scores < cutoff)], wanted)
    # A vector is kept or dropped whole, and the widest holds 64 last members.
    vectors, kept_vectors = (expand(each) // [1, 64] @ [64, 1] for each in (runs, kept))
    needed = vectors[~(scores < cutoff)]
    n_needless, n_kept = ((~np.isin(each, needed)).sum() for each in (vectors, kept_vectors))
    assert n_kept < n_needless / 2 or kind == "zero-heavy"


def test_naive_bayes_does_without_a_table_that_is_too_large(monkeypatch):
    expected = ks.screen(synthetic(), "case", classifier="nb").table
    monkeypatch.setattr(odds_table, "MOST_BYTES", 0)
    monkeypatch.delattr(odds_table.OddsTable, "sweep")
    assert ks.screen(synthetic(), "case", classifier="nb").table.equals(expected)


def test_an_error_in_a_thread_reaches_the_caller(monkeypatch):
    monkeypatch.setattr("kscreen.engine.search.Search.score_chunk", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ks.screen(synthetic(), "case")


def test_memory_does_not_grow_with_the_number_of_panels(all1):
    ks.screen(all1, "T", classifier="nb")
    tracemalloc.start()
    result = ks.screen(all1, "T", classifier="nb", top_x=600, workers=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.n_passed > 35_000_000
    assert peak < 250e6


@pytest.mark.slow
def test_another_processor_and_vector_width_give_the_same_tables(tmp_path):
    data = synthetic("zero-heavy")
    script = (
        "import sys, kscreen as ks; data = ks.load(*sys.argv[1:3])\n"
        "for name in sys.argv[3:]: print(ks.screen(data, 'case', classifier=name).table.to_csv())"
    )
    environment = {**os.environ, "KSCREEN_CELL_BYTES": str(96 - CELL_BYTES)}
    environment |= {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    command = [sys.executable, "-c", script, *write(data, tmp_path), *CLASSIFIERS]
    printed = subprocess.check_output(command, env=environment, text=True)
    tables = [ks.screen(data, "case", classifier=name).table.to_csv() for name in CLASSIFIERS]
    assert printed.split() == "\n".join(tables).split()


def test_many_threads_do_not_mistake_their_queue_for_slow_work(all2):
    """Each block here waits 0.4 ms for each of 64 threads, and itself takes 1 µs a subset."""
    search = Plan(candidates_of(all2, "lda", "relapse", top_x=400)).search(3, None)
    state, executor, n_blocks = runner._State(search), Threads(64), 0
    while n_blocks < 20_000 and (chunk := state.take(executor, 64 / runner.MOST_CHUNKS_A_SECOND)):
        numbers, block, _ = chunk
        n_blocks += (count := -(-len(numbers) // block))
        seconds = count * 64 * 0.0004 + len(numbers) * 1e-6
        state.add(numbers, search.empty_tally(), len(numbers), seconds)
    assert state.is_complete
