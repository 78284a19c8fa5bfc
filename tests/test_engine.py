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
from kscreen.engine.kernels import CLASSIFIERS
from kscreen.engine.runner import Search, run
from kscreen.engine.subsets import blocks, expand, subset_at
from kscreen.engine.tally import table_order

from helpers import synthetic, write


def search_of(classifier="nb", keep=50, top_x=24):
    study = ks.screen(synthetic(n_features=top_x), "case", top_x=top_x, classifier=classifier).study
    return Search(study.kernel(3), study.weights, 0.7, keep)


def summary(tally):
    order = table_order(tally.subsets, tally.scores)
    arrays = tally.subsets[order], tally.scores[order], tally.by_score, tally.by_feature
    return [array.tolist() for array in arrays], tally.n_screened, tally.best_score


@pytest.mark.parametrize("seed", range(20))
def test_any_range_of_subsets_is_that_of_itertools(seed):
    random = np.random.default_rng(seed)
    n_features = int(random.integers(1, 13))
    size = int(random.integers(1, n_features + 1))
    expected = list(combinations(range(n_features), size))
    start = int(random.integers(len(expected)))
    stop = int(random.integers(start, len(expected))) + 1
    found = blocks(n_features, size, range(start, stop), int(random.integers(1, 40)))
    assert [tuple(row) for runs in found for row in expand(runs)] == expected[start:stop]


def test_subsets_are_numbered_past_int64():
    total = comb(12625, 6)
    assert total > 2**63
    assert subset_at(total - 1, 12625, 6) == list(range(12619, 12625))
    assert subset_at(comb(12624, 5), 12625, 6) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_chunks_of_any_size_merge_in_any_order(classifier):
    search = search_of(classifier, top_x=14)
    expected = summary(run(search, workers=1))
    random = np.random.default_rng(0)
    for n_chunks in (2, 7, 60):
        edges = [0, *sorted(random.choice(search.n_subsets - 1, n_chunks, replace=False) + 1)]
        ranges = map(range, edges, [*edges[1:], search.n_subsets])
        chunks = [search.score_chunk(numbers, -np.inf, lambda: False) for numbers in ranges]
        random.shuffle(chunks)
        assert summary(reduce(lambda a, b: a.merged(b, search.keep), chunks)) == expected


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_threads_give_the_best_of_all_scores(workers, monkeypatch):
    search = search_of()
    subsets = np.array(list(combinations(range(24), 3)), np.int32)
    scores = search.kernel.score(subsets, search.weights)
    best = np.argsort(-scores, kind="stable")[: search.keep]
    monkeypatch.setattr(type(search.kernel), "block_size", 16)
    (kept, kept_scores, by_score, by_feature), *_ = summary(run(search, workers))
    assert (kept, kept_scores) == (subsets[best].tolist(), scores[best].tolist())
    assert sum(by_score) == (scores >= 0.7).sum() > search.keep
    assert by_feature == np.bincount(subsets[scores >= 0.7].ravel()).tolist()


def test_an_error_in_a_thread_reaches_the_caller(monkeypatch):
    search = search_of()
    monkeypatch.setattr(search.kernel, "score_runs", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run(search, workers=2)


def test_memory_does_not_grow_with_the_number_of_panels(all1):
    ks.screen(all1, "T", classifier="nb")
    tracemalloc.start()
    result = ks.screen(all1, "T", classifier="nb", top_x=600, workers=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.n_passed > 35_000_000
    assert peak < 100e6


def test_the_other_vector_width_gives_the_same_tables(tmp_path):
    from kscreen.engine.jit import CELL_BYTES

    data = synthetic("zero-heavy")
    script = (
        "import sys, kscreen as ks; data = ks.load(*sys.argv[1:3])\n"
        "for name in sys.argv[3:]: print(ks.screen(data, 'case', classifier=name).table.to_csv())"
    )
    environment = {**os.environ, "KSCREEN_CELL_BYTES": str(96 - CELL_BYTES)}
    command = [sys.executable, "-c", script, *write(data, tmp_path), *CLASSIFIERS]
    printed = subprocess.check_output(command, env=environment, text=True)
    tables = [ks.screen(data, "case", classifier=name).table.to_csv() for name in CLASSIFIERS]
    assert printed.split() == "\n".join(tables).split()
