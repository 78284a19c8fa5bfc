"""How often noise fools the Explore views."""

import numpy as np

import kscreen as ks

from harness import print_header, print_machine, print_row
from helpers import synthetic


def noise():
    all1, random = ks.example("ALL1"), np.random.default_rng(0)
    n_sets, is_stable, p_values = [], [], []
    for _ in range(20):
        labels = (
            all1.samples["Class"].sample(frac=1, random_state=random).set_axis(all1.samples.index)
        )
        n_sets.append((ks.gsea(ks.Dataset(all1.values, labels), "T").table["q_value"] < 0.05).sum())
    for seed in range(40):
        is_stable.append(ks.cluster(synthetic(seed=seed, n_features=300, shift=0)).is_stable)
    for seed in range(100):
        data = synthetic(seed=seed, n_cases=30, n_controls=30, n_features=300, shift=0)
        event = data.samples["Class"] == "case"
        times = np.where(event, random.uniform(1, 500, 60), random.uniform(500, 1000, 60))
        data = ks.Dataset(data.values, data.samples.assign(days=times, event=event.astype(int)))
        found = ks.survival(ks.analyze(data, "case", shuffles=39), "days", "event")
        p_values.append((found.log_rank_p, found.p_value))
    alone, p = np.array(p_values).T
    print_header("On noise", "Runs", "Fooled")
    print_row("GSEA, any set at q < 0.05", len(n_sets), np.count_nonzero(n_sets))
    print_row("Clusters called stable", len(is_stable), sum(is_stable))
    print_row("Risk groups, by the log-rank test alone", len(p), (alone <= 0.05).sum())
    print_row("Risk groups, by the p that is shown", len(p), (p <= 0.05).sum())


if __name__ == "__main__":
    print_machine()
    noise()
