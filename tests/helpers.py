"""Seeded data sets, awkward ones included."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kscreen as ks
from kscreen.screening.design import Design
from kscreen.screening.procedure import prepare, rank
from kscreen.settings import AS_LOADED, Settings

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
# In CI such a test runs even so, and fails.
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir() and not os.environ.get("CI"), reason="../shared is absent"
)
RAW = {"normalize": None, "log2": False}  # the values as loaded
QUICK = {"shuffles": 39, "outer_repeats": 1}


def _tied(values, is_case, random):
    return np.round(values)


def _zero_heavy(values, is_case, random):
    return np.exp(3 * values) * (random.random(values.shape) < 0.3 + 0.2 * is_case[:, None])


def _duplicated(values, is_case, random):
    values[:, 1::2] = values[:, 0::2]
    return values


def _constant_in_a_class(values, is_case, random):
    values[~is_case, :3] = 0
    values[is_case, :3] *= random.random((is_case.sum(), 3)) < 0.6
    return values


def _badly_scaled(values, is_case, random):
    values[0, 0] = 1e4
    return (values + 100) * 10.0 ** random.integers(-12, 12, values.shape[1])


KINDS = {
    "plain": lambda values, is_case, random: values,
    "tied": _tied,
    "zero-heavy": _zero_heavy,
    "duplicated": _duplicated,
    "constant in a class": _constant_in_a_class,
    "badly scaled": _badly_scaled,
}


def synthetic(kind="plain", seed=0, n_cases=17, n_controls=26, n_features=12, shift=0.8):
    random = np.random.default_rng(seed)
    is_case = random.permutation(n_cases + n_controls) < n_cases
    values = random.normal(size=(len(is_case), n_features))
    values[is_case] += shift * random.normal(size=n_features)
    samples = [f"{number:05}" for number in range(len(is_case))]
    features = [f"g{number}" for number in range(n_features)]
    frame = pd.DataFrame(KINDS[kind](values, is_case, random), samples, features)
    return ks.Dataset(frame, pd.Series(np.where(is_case, "case", "control"), samples))


def candidates_of(data, classifier, positive="case", **options):
    settings = Settings(classifier=classifier, **AS_LOADED | options)
    design = Design.of(data, positive, None, settings)
    return rank(design, design.samples, prepare(design, design.samples))


def write(data, folder):
    matrix, labels = folder / "matrix.csv", folder / "labels.csv"
    data.values.T.to_csv(matrix)
    data.samples.to_csv(labels)
    return matrix, labels


def rows_of(table):
    rows = table.filter(regex="^(?!Symbol)").itertuples(index=False)
    return [
        tuple(round(cell, 9) if isinstance(cell, float) else cell for cell in row) for row in rows
    ]


MARKUP = '</script><img src="http://127.0.0.1:9/x" onerror="document.title=1">{{7*7}}\'\'\''
FORMULA = "=SUM(1+1)*cmd|A1"


def awkwardly_named():
    """Every name that a user gives holds markup, or a spreadsheet formula."""
    data = synthetic(shift=2, n_features=6)
    samples = [f"{(MARKUP, FORMULA)[at % 2]}{at}" for at in range(len(data.matrix))]
    features = [f"{(MARKUP, FORMULA, '@x')[at % 3]}{at}" for at in range(6)]
    labels = data.samples["Class"].map({"case": f"<b>{MARKUP}", "control": f"+{FORMULA}"})
    return ks.Dataset(
        pd.DataFrame(data.matrix, samples, features),
        labels.set_axis(samples),
        features=pd.DataFrame({"symbol": ['"><i>x', "=A1"] * 3}),
        name=MARKUP,
    )


def all_found(result):
    """Everything that a screen returns, in a form that compares."""
    counts = result.feature_counts.to_dict(), result.cutoff_counts.to_dict()
    return rows_of(result.table), counts, result.n_screened, result.best_score, result.partial


def do(session, action, *arguments, **options):
    with session.jobs.changing():
        action(*arguments, **options)
    session.jobs.wait()


def design_of(data, **options):
    return Design.of(data, "case", None, Settings(**options))
