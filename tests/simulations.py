"""Studies whose truth is known, for the tests and for benchmarks/honesty.py."""

import numpy as np
import pandas as pd

import kscreen as ks


def study(values, is_case, **columns):
    names = [f"s{number}" for number in range(len(values))]
    frame = pd.DataFrame(values, names, [f"g{number}" for number in range(values.shape[1])])
    samples = pd.DataFrame({"Class": np.where(is_case, "case", "control"), **columns}, names)
    return ks.Dataset(frame, samples)


def noise(seed, n_features):
    return study(np.random.default_rng(seed).normal(size=(60, n_features)), np.arange(60) < 22)


def duplicated(seed, n_features, copies=3):
    random, patients = np.random.default_rng(seed), np.repeat(np.arange(24), copies)
    values = random.normal(size=(24, n_features))[patients]
    values += 0.3 * random.normal(size=values.shape)
    return study(values, patients < 10, patient=[f"P{number}" for number in patients])


def cases_sampled_more_often(seed, n_features):
    random, patients = np.random.default_rng(seed), np.repeat(np.arange(30), [3] * 15 + [1] * 15)
    values = random.normal(size=(30, n_features))[patients]
    return study(values + 0.3 * random.normal(size=values.shape), patients < 15, patient=patients)


def matched_pairs(seed, n_features):
    random, pairs = np.random.default_rng(seed), np.arange(50) // 2
    values = random.normal(size=(25, n_features))[pairs] + 0.5 * random.normal(
        size=(50, n_features)
    )
    return study(values, np.arange(50) % 2 == 0, pair=pairs)


def beside_age(seed, n_features, through_age=0.0):
    random, is_case = np.random.default_rng(seed), np.arange(60) < 27
    age = random.normal(size=60) + 1.5 * is_case
    values = random.normal(size=(60, n_features)) + through_age * age[:, None] * random.normal(
        size=n_features
    )
    return study(values, is_case, age=50 + 8 * age)


def beside_a_curve(seed, n_features):
    """The cases' ages lie in the middle of the controls', which no straight line can tell."""
    random, is_case = np.random.default_rng(seed), np.arange(80) < 40
    age = np.where(is_case, 5, 18) * random.normal(size=80) + 58
    bmi = random.normal(size=80) + is_case / 2
    return study(random.normal(size=(80, n_features)), is_case, age=age, bmi=bmi)


def pairs_beside_age(seed, n_features):
    random, data = np.random.default_rng([seed, 1]), matched_pairs(seed, n_features)
    age = random.normal(size=50) + 0.8 * (np.arange(50) % 2 == 0)
    values = data.values + 0.5 * np.outer(age, random.normal(size=n_features))
    return ks.Dataset(values, data.samples.assign(age=age))


def beside_an_age_with_gaps(seed, n_features):
    """Parents have no age, are seldom cases, and differ from their children in many features."""
    random, is_parent = np.random.default_rng(seed), np.arange(80) % 4 >= 2
    is_case = random.random(80) < np.where(is_parent, 0.15, 0.75)
    values = random.normal(size=(80, n_features))
    values += np.outer(is_parent, random.normal(size=n_features))
    age = np.where(is_parent, np.nan, random.normal(14, 3, 80))
    return study(values, is_case, age=age, family=np.arange(80) // 4)


def in_batches(seed, n_features):
    random, plates = np.random.default_rng(seed), np.arange(64) // 16
    is_case = np.arange(64) % 16 < np.array([3, 13, 4, 12])[plates]
    values = (
        random.normal(size=(64, n_features)) + 1.5 * random.normal(size=(4, n_features))[plates]
    )
    return study(values, is_case, plate=[f"plate {number}" for number in plates])


def planted(seed, n_features=2000, shifts=(4,), n_samples=60):
    values = np.random.default_rng(seed).normal(size=(n_samples, n_features))
    is_case = np.arange(n_samples) % 2 == 0
    values[is_case, : len(shifts)] += shifts
    return study(values, is_case)


def ten_against_ten(all1, seed):
    return all1.subset(all1.samples.groupby("Class").sample(10, random_state=seed).index)


# Each takes a seed and a number of features, and comes with the options that it needs.
NO_SIGNAL = {
    "Pure noise": (noise, {}),
    "Three samples a subject": (duplicated, {"groups": "patient"}),
    "Three samples a case, one a control": (cases_sampled_more_often, {"groups": "patient"}),
    "Matched pairs": (matched_pairs, {"groups": "pair"}),
    "A forced, predictive age": (beside_age, {"include": "age"}),
    "Features that follow that age": (lambda *given: beside_age(*given, 0.7), {"include": "age"}),
    "Two covariates, one curved": (beside_a_curve, {"include": ["age", "bmi"]}),
    "Matched pairs whose features follow age": (
        pairs_beside_age,
        {"include": "age", "groups": "pair"},
    ),
    "Families whose parents have no age": (
        beside_an_age_with_gaps,
        {"include": "age", "groups": "family"},
    ),
    "Batches with unequal classes": (in_batches, {"batch": "plate"}),
}


def module_study(seed, n_samples=200, n_genes=1500, shift=1.0):
    """Return data, a network and its module: four genes and a miRNA next to a silent candidate."""
    random, genes = np.random.default_rng(seed), [f"G{number}" for number in range(n_genes)]
    mirnas = [f"hsa-miR-{number}" for number in range(100)]
    module, is_case = [*genes[1:5], mirnas[0]], np.arange(n_samples) % 2 == 0
    edges = [*random.choice(genes, (2 * n_genes, 2)), *(("G0", gene) for gene in module[:4])]
    targets = [*zip(mirnas * 3, random.choice(genes, 300), strict=True), (mirnas[0], "G0")]
    names = [f"s{number:03}" for number in range(n_samples)]
    values = pd.DataFrame(random.normal(size=(n_samples, n_genes + 100)), names, genes + mirnas)
    values.loc[is_case, module] += shift
    labels = pd.Series(np.where(is_case, "case", "control"), names)
    data = ks.Dataset(values[genes], labels).with_features(ks.Dataset(values[mirnas][::-1]))
    network = ks.load_network(pd.DataFrame(edges), pd.DataFrame(targets), candidates=["G0"])
    return data, network, module


def followed_up(seed=0, n_samples=80, n_features=40, effect=1.0):
    """The first feature raises the hazard. The class is whether the event came early."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(n_samples, n_features))
    times = np.ceil(random.exponential(20 / np.exp(effect * values[:, 0])))
    ends = np.ceil(random.uniform(10, 60, n_samples))
    columns = {
        "months": np.minimum(times, ends),
        "died": (times <= ends).astype(int),
        "age": random.normal(60, 9, n_samples).round(),
    }
    return study(values, times < np.median(times), **columns)
