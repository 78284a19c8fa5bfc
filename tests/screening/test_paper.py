"""The published results of Feng et al. 2018."""

import numpy as np
import pandas as pd

import kscreen as ks

from helpers import ROOT

PUBLISHED = pd.read_csv(ROOT / "tests/data/published_all1_triplets.tsv", sep="\t")


def triplets(table):
    return set(table.iloc[:, :3].itertuples(index=False, name=None))


def test_the_examples_have_the_published_shapes(all1, all2):
    assert (all1.values.shape, all1.classes) == ((128, 12625), {"B": 95, "T": 33})
    assert (all2.values.shape, all2.classes) == ((100, 12625), {"relapse": 65, "no_relapse": 35})
    assert len(all2.unlabelled) == 28


def test_all1_gives_the_published_triplets_with_members_in_the_published_order(all1):
    result = ks.screen(all1, positive="T", cutoff=0.90)
    assert result.n_screened == result.n_passed == 120
    assert triplets(result.table) == triplets(PUBLISHED)
    assert list(result.candidates) == list(ks.rank(all1, positive="T").index[:10])


def test_all1_has_about_as_many_perfect_triplets_as_published(all1):
    results = [ks.screen(all1, positive="T", seed=seed) for seed in range(10)]
    assert min(result.scores.min() for result in results) >= 0.90
    assert 40 <= np.median([(result.scores == 1).sum() for result in results]) <= 80


def test_the_published_all2_triplet_ranks_3_5_and_8(all2):
    ranked = list(ks.rank(all2, positive="relapse").index)
    assert [ranked.index(probe) + 1 for probe in ("36912_at", "36041_at", "41222_at")] == [3, 5, 8]
