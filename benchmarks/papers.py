"""The experiments of the papers on pairs and on the forest; a planted module; pure noise."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import kscreen as ks
from kscreen import plots
from kscreen.comparing.catalogue import METHODS

from harness import NETWORKS, SHARED, print_header, print_machine, print_row, studies
from simulations import module_study, study

ON_ALL_FEATURES = {"n_features": "all"}


def pairs():
    methods = ["tsp", "m_tsp", "ktsp", "m_ktsp", "svm", "random_forest"]
    cases = [(*each, {}) for each in studies() if each[0] != "ALL2"]
    folder = SHARED / "metabolomics"
    lcms = ks.load(folder / "ibd_lcms_matrix.csv.gz", folder / "ibd_lcms_labels.csv")
    cases += [
        ("LC-MS", lcms, "IBD", {}),
        ("LC-MS, by family", lcms, "IBD", {"groups": "Family_ID"}),
    ]
    print_header(
        "Accuracy, 10 x 10 folds", *(METHODS[name].title for name in methods), "Least adjusted p"
    )
    for name, data, positive, options in cases:
        found = ks.compare(
            data, positive, methods=methods, repeats=10, **ON_ALL_FEATURES, **options
        )
        least = min(found.tests("Acc", each)["p_adjusted"].min() for each in found.methods)
        print_row(name, *found.table["Acc"].map("{:.3f}".format), f"{least:.2g}")


def tasks_of_all():
    values = ks.example("ALL1").values
    clinical = pd.read_csv(SHARED / "all/clinical.csv", dtype=str, index_col=0)
    of_b = clinical[clinical["BT"].str.startswith("B")]
    tasks = {
        "T or B": (clinical["BT"].str[0], "T", "B"),
        "BCR/ABL or none, in B": (of_b["mol.biol"], "BCR/ABL", "NEG"),
        "ALL1/AF4 or none, in B": (of_b["mol.biol"], "ALL1/AF4", "NEG"),
        "Multidrug resistance": (clinical["mdr"], "POS", "NEG"),
        "Relapse": (clinical["relapse"], "TRUE", "FALSE"),
    }
    for name, (labels, positive, negative) in tasks.items():
        yield name, ks.Dataset(values, labels.dropna(), name=name), positive, negative


def forest():
    network = ks.load_network(
        NETWORKS / "ppi_string.tsv.gz", candidates=NETWORKS / "candidate_genes_leukaemia.txt"
    )
    methods, folds = ["network_forest", "random_forest", "tree", "svm"], []
    print_header("MCC, 5 folds", *(METHODS[name].title for name in methods))
    for name, data, positive, negative in tasks_of_all():
        found = ks.compare(
            data,
            positive,
            negative=negative,
            methods=methods,
            network=network,
            folds=5,
            repeats=1,
            **ON_ALL_FEATURES,
        )
        print_row(name, *found.table["MCC"].map("{:.2f}".format))
        folds.append(found.by_fold)
    if len(sys.argv) > 2:
        figure = plots.method_boxes(replace(found, by_fold=pd.concat(folds)), "MCC")
        figure.update_layout(title_text="MCC in the five folds of each of five tasks").write_image(
            sys.argv[2]
        )


def module(n_studies=20):
    print_header("Network", "bAcc", "Importance of its genes", "Of its miRNA")
    rows = {"Real": [], "Shuffled": []}
    for seed in range(n_studies):
        data, network, members = module_study(seed)
        for name, each in (("Real", network), ("Shuffled", network.shuffled(seed))):
            found = ks.network_forest(data, "case", each, folds=5)
            shares = found.importances["importance"].reindex(members, fill_value=0).to_numpy()
            rows[name].append([found.balanced_accuracy.estimate, shares[:4].sum(), shares[4]])
    for name, found in rows.items():
        print_row(name, *map("{:.2f}".format, np.mean(found, axis=0)))


def noise(n_studies=30):
    methods = [ks.NetworkForest() if name == "network_forest" else name for name in METHODS]
    tables, n_differ = [], 0
    for seed in range(n_studies):
        data = study(np.random.default_rng(seed).normal(size=(60, 2000)), [True, False, False] * 20)
        found = ks.compare(data, "case", methods=methods, folds=5, repeats=1, cv1=True)
        tables.append(pd.DataFrame({"CV2": found.table["bAcc"], "CV1": found.cv1["bAcc"]}))
        n_differ += found.tests()["p_value"].le(0.05).mean()
    by_method = pd.concat(tables).groupby(level=0, sort=False)
    print_header("Method", "CV2 bAcc", "Its standard error", "CV1 bAcc")
    for (name, mean), error in zip(
        by_method.mean().iterrows(), by_method["CV2"].sem(), strict=True
    ):
        print_row(name, f"{mean['CV2']:.3f}", f"{error:.3f}", f"{mean['CV1']:.3f}")
    print(f"\nUnadjusted p of at most 0.05 against the panel: {n_differ / n_studies:.1%}")


if __name__ == "__main__":
    print_machine()
    experiments = {each.__name__: each for each in (pairs, forest, module, noise)}
    for name in sys.argv[1:2] or experiments:
        experiments[name]()
