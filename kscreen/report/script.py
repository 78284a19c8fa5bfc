"""A script that repeats a screen. Whatever a user named is written as a Python literal."""

import re
from importlib.metadata import version
from pprint import pformat
from typing import Any

from kscreen.data.dataset import Dataset
from kscreen.examples import EXAMPLES, example
from kscreen.screening.result import Result

_SCRIPT = '''\
"""Repeats the screen, and checks it against tables/panels.csv. Written by kscreen {version}.

    python reproduce.py [MATRIX [LABELS]]

Without arguments it looks for the data under the names below, in the current folder.
"""

import sys
from pathlib import Path

import pandas as pd

import kscreen as ks
from kscreen.io.export import write_table
{imports}
OPTIONS = {options}
DATA_HASH = {hash!r}
SAMPLES = {samples}  # by their place in the matrix, from 1

sys.tracebacklimit = 0
sys.stdout.reconfigure(encoding="utf-8")
{loading}
if data.hash != DATA_HASH and len(data.samples) > len(SAMPLES):
    data = data.subset(data.listed[data.numbers.isin(SAMPLES)].intersection(data.samples.index))
if data.hash != DATA_HASH:
    print("These data differ from those of the report in a value, a name or a sample column.")
result = ks.{call}(data, **OPTIONS)
print(result)
{reducing}
write_table(result.for_export(), Path("reproduced.csv"))
ours, theirs = (
    pd.read_csv(path, dtype=str, keep_default_na=False).filter(regex="^(?!Symbol)")
    for path in ("reproduced.csv", Path(__file__).parent / "tables" / "panels.csv")
)
if not ours.equals(theirs):
    sys.exit("reproduced.csv differs from tables/panels.csv.")
print("reproduced.csv has exactly the panels and scores of tables/panels.csv.")
'''


def script_for(result: Result) -> str:
    outcome, whole = result.outcome, result.reduced_from or result
    options = {
        "positive": outcome.positive,
        "negative": outcome.negative,
    } | result.settings.recorded()
    imports, classifier = "", result.settings.classifier
    if not isinstance(classifier, str):
        imports, options["classifier"] = _written(classifier)
    return _SCRIPT.format(
        version=version("kscreen"),
        imports=imports,
        options=pformat(options | {"time_limit": None}, sort_dicts=False, compact=True),
        hash=result.origin.hash,
        samples=pformat(result.data.numbers[result.data.samples.index].tolist(), compact=True),
        loading=_loading(result.data),
        call="analyze" if whole.verdict else "screen",
        reducing="result = ks.reduce(result)" if result.reduced_from else "",
    )


class _Code(str):
    __repr__ = str.__str__


def _written(estimator: Any) -> tuple[str, _Code]:
    """Return the imports of a scikit-learn classifier, and the expression that builds it."""
    parts = [estimator, *estimator.get_params().values()]
    named = [type(each) if hasattr(each, "fit") else each for each in parts]
    homes = sorted({(each.__module__, each.__name__) for each in named if callable(each)})
    imports = "".join(
        f"from {module} import {name}\n" for module, name in homes if name.isidentifier()
    )
    return imports, _Code(
        re.sub(r"<function (\w+) at \w+>", r"\1", estimator.__repr__(N_CHAR_MAX=10**6))
    )


def _loading(data: Dataset) -> str:
    if data.name in EXAMPLES and data.hash == example(data.name).hash:
        return f"data = ks.example({data.name!r})"
    if data.read_with is not None:
        names = [source.name for source in data.sources]
        return f"data = ks.load(*sys.argv[1:] or {names!r}, **{data.read_with!r})"
    return (
        "# These data were put together by hand. Save them first, with\n"
        '# data.values.astype(object).mask(data.below_limit, "<LOD")'
        '.mask(data.above_limit, ">ULOQ")'
        '.to_csv("matrix.csv")\n'
        '# data.samples.to_csv("labels.csv")\n'
        'data = ks.load(*sys.argv[1:] or ["matrix.csv", "labels.csv"])'
    )
