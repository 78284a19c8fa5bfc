"""AnnData, as an object or an h5ad file."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from kscreen.data.labels import label_text
from kscreen.errors import InputError
from kscreen.io import limits
from kscreen.io.packed import Packed, as_damage
from kscreen.io.tables import ROWS, Axis, Matrix, text_table

_HDF5 = b"\x89HDF"


def read(part: object, name: str) -> Matrix | None:
    if all(hasattr(part, attribute) for attribute in ("obs_names", "var_names", "X")):
        annotated: Any = part
        return _matrix(name, annotated.obs, annotated.var, lambda: annotated.X)
    if not isinstance(part, Packed) or part.head(4) != _HDF5:
        return None
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError:
        raise InputError(f"To read {part.name}, run: pip install 'kscreen[anndata]'") from None
    with (
        part.seekable() as stream,
        as_damage(part.name, "h5ad file"),
        warnings.catch_warnings(action="ignore"),
        h5py.File(stream) as file,
    ):
        if not {"obs", "var"} <= set(file):
            raise InputError(f"{part.name} is an HDF5 file, but not AnnData. Save it as h5ad.")
        obs, var = read_elem(file["obs"]), read_elem(file["var"])
        return _matrix(part.name, obs, var, lambda: read_elem(file["X"]) if "X" in file else None)


def _matrix(name: str, obs: pd.DataFrame, var: pd.DataFrame, fetch: Any) -> Matrix:
    limits.require_shape(name, len(obs), len(var))
    if (stored := fetch()) is None:
        raise InputError(f"{name} has no matrix X. Copy the layer to analyse into X.")
    stored = stored.to_memory() if hasattr(stored, "to_memory") else stored
    if is_sparse := hasattr(stored, "toarray"):
        stored.check_format(full_check=True)  # scipy would write wherever a damaged index points
    values = stored.astype(np.float64).toarray() if is_sparse else np.array(stored, np.float64)
    return Matrix(
        values=values,
        rows=Axis.of(obs.index.astype("str"), _as_text(obs)),
        columns=Axis.of(var.index.astype("str"), _as_text(var)),
        samples_in=ROWS,
        notes=(f"Read {name} as AnnData: X holds the values, and obs the sample columns.",),
    )


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    columns = [
        (str(title), list(map(label_text, cells.tolist()))) for title, cells in table.items()
    ]
    return text_table(columns, len(table))
