"""Simulated studies whose cases were measured more deeply, or loaded more, than the controls.

Each takes a seed and a number of true markers, which are 1.5 standard deviations higher in cases.
"""

import numpy as np

from simulations import study

N_EACH, SHIFT = 20, 1.5
IS_CASE = np.arange(2 * N_EACH) < N_EACH


def _biology(random, n_features, n_markers, among):
    """Standard normal values, with the markers among some features."""
    values = random.normal(size=(len(IS_CASE), n_features))
    values[np.ix_(IS_CASE, random.choice(among, n_markers, replace=False))] += SHIFT
    return values


def _depths(random, spread=0.25):
    """The cases' are 1.5 to 4 times the controls'."""
    ratio = random.uniform(1.5, 4)
    return (np.where(IS_CASE, ratio, 1) * random.lognormal(0, spread, len(IS_CASE)))[:, None]


def counts(seed, n_markers=0, n_genes=2000, typical=3):
    random = np.random.default_rng([seed, n_genes])
    means = random.lognormal(typical, 2, n_genes)
    biology = _biology(random, n_genes, n_markers, np.flatnonzero(means > 100))
    return random.poisson(means * _depths(random) * np.exp(0.4 * biology)).astype(float)


def rna_seq(seed, n_markers=0):
    return study(counts(seed, n_markers), IS_CASE)


def fractional_counts(seed, n_markers=0):
    whole = counts(seed, n_markers)
    shares = np.random.default_rng([seed, 1]).uniform(0.8, 1.2, whole.shape)
    return study((whole * shares).round(3), IS_CASE)


def gene_panel(seed, n_markers=0):
    return study(counts(seed, n_markers, 150, 4), IS_CASE)


def microbiome_counts(seed, n_markers=0):
    """About 80% are zeros."""
    random = np.random.default_rng([seed, 2])
    means = random.lognormal(0, 3, 600)
    biology = _biology(random, 600, n_markers, np.argsort(means)[-45:-5])
    amounts = means * np.exp(1.2 * biology)
    shares = amounts / amounts.sum(axis=1, keepdims=True)
    return random.poisson(shares * 2500 * _depths(random)).astype(float)


def microbiome(seed, n_markers=0):
    return study(microbiome_counts(seed, n_markers), IS_CASE)


def proportions(seed, n_markers=0):
    reads = microbiome_counts(seed, n_markers)
    return study(reads / reads.sum(axis=1, keepdims=True), IS_CASE)


def metabolomics(seed, n_markers=0, n_features=800, typical=12):
    random = np.random.default_rng([seed, 3])
    biology = _biology(random, n_features, n_markers, n_features)
    logs = random.normal(typical, 2, n_features) + random.uniform(0.3, 0.7, n_features) * biology
    return study(np.exp(logs) * _depths(random), IS_CASE)


def concentrations(seed, n_markers=0):
    return metabolomics(seed, n_markers, 150, 2)


def proteomics(seed, n_markers=0):
    """Weak signals go undetected, and more of them in the controls."""
    random = np.random.default_rng([seed, 4])
    means = random.normal(24, 2.2, 1000)
    logs = means + 0.6 * _biology(random, 1000, n_markers, np.flatnonzero(means > 26))
    logs += np.log2(_depths(random))
    is_seen = logs + random.logistic(0, 0.6, logs.shape) > 23.5
    return study(np.where(is_seen, 2**logs, np.nan), IS_CASE)


def cycles(seed, n_markers=0):
    random = np.random.default_rng([seed, 5])
    means = random.uniform(20, 36, 96)
    found = means - 0.8 * _biology(random, 96, n_markers, np.flatnonzero(means < 31))
    found -= np.log2(_depths(random))
    return study(np.where(found < 35, found, np.nan), IS_CASE)


def twice(seed, n_markers=0):
    """Each sample is there under two names, exactly or measured again."""
    random = np.random.default_rng([seed, 6])
    values = _biology(random, 500, n_markers, 500).repeat(2, axis=0)
    values += random.choice([0, 0.1, 0.3, 0.5]) * random.normal(size=values.shape)
    return study(values, IS_CASE.repeat(2))


STUDIES = {
    "RNA-seq": rna_seq,
    "Fractional counts": fractional_counts,
    "A panel of 150 genes": gene_panel,
    "16S counts": microbiome,
    "16S proportions": proportions,
    "Diluted metabolomics": metabolomics,
    "150 diluted concentrations": concentrations,
    "Proteomics": proteomics,
    "Ct values": cycles,
    "Duplicated samples": twice,
}
