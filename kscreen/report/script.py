"""A script that repeats a screen. Whatever a user named is written as a Python literal."""

from importlib.metadata import version
from pprint import pformat

from kscreen.dataset import Dataset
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
SAMPLES = {samples}

{loading}
data = data if data.hash == DATA_HASH else data.subset(SAMPLES)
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
    study, whole = result.study, result.reduced_from or result
    options = {"positive": study.positive, "negative": study.negative} | result.settings.changed()
    options.pop("workers", None)
    imports = ""
    if not isinstance(classifier := result.settings.classifier, str):
        parts = [classifier, *classifier.get_params().values()]
        kinds = sorted(
            {(type(each).__module__, type(each).__name__) for each in parts if hasattr(each, "fit")}
        )
        imports = "".join(f"from {module} import {name}\n" for module, name in kinds)
    return _SCRIPT.format(
        version=version("kscreen"),
        imports=imports,
        options=pformat(options | {"time_limit": None}, sort_dicts=False, compact=True),
        hash=study.data_hash,
        samples=pformat(study.data.samples.index.tolist(), compact=True),
        loading=_loading(study.data),
        call="analyze" if whole.verdict else "screen",
        reducing="result = ks.reduce(result)" * bool(result.reduced_from),
    )


def _loading(data: Dataset) -> str:
    if data.name in EXAMPLES and data.hash == example(data.name).hash:
        return f"data = ks.example({data.name!r})"
    names = [source.name for source in data.sources] or ["matrix.csv", "labels.csv"]
    return f"data = ks.load(*sys.argv[1:] or {names!r}, **{data.read_with!r})"
