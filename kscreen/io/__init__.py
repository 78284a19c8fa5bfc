"""Files in, a Dataset out; and tables back to files."""

from os import PathLike
from pathlib import Path

import pandas as pd

from kscreen.dataset import Dataset
from kscreen.errors import InputError
from kscreen.io.labels import read_labels
from kscreen.io.matrix import read_matrix
from kscreen.io.table import Table
from kscreen.samples import CLASS, n_alike

__all__ = ["join", "load", "read_labels", "read_matrix"]


def load(
    matrix: str | PathLike[str], labels: str | PathLike[str], *, class_column: str | None = None
) -> Dataset:
    """Read a data matrix and its class labels from CSV or TSV files, gzipped or not.

    Args:
        matrix: A row for each feature and a column for each sample, with their names.
        labels: Sample names in the first column, and a column titled Class.
        class_column: The column that holds the labels, if it has another title.
    """
    label_table = read_labels(Path(labels).expanduser(), class_column=class_column)
    return join(read_matrix(Path(matrix).expanduser()), label_table)


def join(matrix: Table, labels: Table, name: str | None = None) -> Dataset:
    """Match a matrix to its labels, wherever each of them keeps its sample names."""
    values, samples = matrix.frame, labels.frame
    notes, sources = [*matrix.notes, *labels.notes], (matrix.source, labels.source)
    if _has_samples_in_rows(values, samples):
        notes.append("The matrix has a row for each sample, and was read that way.")
    else:
        values = values.T
    samples = _indexed_by_sample(samples, values.index, notes)
    if matrix.frame.index.name in samples.index:
        raise InputError(
            f"The first column of {matrix.source.name} is sample '{matrix.frame.index.name}'. "
            "Put the feature names in the first column."
        )
    return Dataset(values, samples, notes=notes, sources=sources, name=name)


def _has_samples_in_rows(values: pd.DataFrame, samples: pd.DataFrame) -> bool:
    """Numbered features can match numbered samples, so the rows must also match more fully."""
    in_rows, in_columns = (n_alike(names, samples.index) for names in values.axes)
    n_rows, n_columns = values.shape
    return in_rows >= in_columns and in_rows / n_rows > in_columns / n_columns


def _indexed_by_sample(samples: pd.DataFrame, names: pd.Index, notes: list[str]) -> pd.DataFrame:
    """Use another column than the first if it matches better, or the first only numbers rows."""
    counts = {column: n_alike(names, samples[column]) for column in samples.columns.drop(CLASS)}
    best = max(counts, key=counts.__getitem__, default=None)
    numbering = [[str(start + row) for row in range(len(samples))] for start in (0, 1)]
    in_first = n_alike(names, samples.index) - (samples.index.tolist() in numbering)
    if best is None or counts[best] <= max(in_first, min(len(names), len(samples)) / 2):
        return samples
    notes.append(f"Took the sample names from column '{best}' of the labels.")
    return samples.set_index(best)
