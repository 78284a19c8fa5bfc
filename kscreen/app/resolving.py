"""Settles the options of a question that are left to the data, for its code to show."""

from typing import Any

import numpy as np

from kscreen.data.dataset import Dataset
from kscreen.preprocess.automatic import resolved
from kscreen.sampling.selection import Selection
from kscreen.settings import AUTO, OPTIONS, Settings


def resolved_options(data: Dataset, arguments: dict[str, Any]) -> dict[str, Any]:
    """Return a value for each of the arguments that is "auto"."""
    options = {name: value for name, value in arguments.items() if name in OPTIONS}
    if not (open_options := [name for name, value in options.items() if value == AUTO]):
        return {}
    # A comparison's folds and repeats are its own.
    settings = Settings(**{name: options[name] for name in options.keys() - {"folds", "repeats"}})
    rows = np.arange(len(data.matrix))
    if "positive" in arguments:
        selection = Selection.of(data, arguments["positive"], arguments["negative"], settings)
        rows, settings = selection.contrast.rows, selection.settings
    settings = resolved(data, rows, settings, [])
    return {name: getattr(settings, name) for name in open_options}
