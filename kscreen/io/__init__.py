"""Files in, a Dataset out; and tables back to files."""

from os import PathLike
from pathlib import Path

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
    if not n_alike(values.columns, samples.index) and n_alike(values.index, samples.index):
        notes.append("The matrix has a row for each sample, and was read that way.")
    else:
        values = values.T
    if not n_alike(values.index, samples.index):
        for column in samples.columns.drop(CLASS):
            if n_alike(values.index, samples[column]) > len(values) / 2:
                notes.append(f"Took the sample names from column '{column}' of the labels.")
                samples = samples.set_index(column)
                break
    if matrix.frame.index.name in samples.index:
        raise InputError(
            f"The first column of {matrix.source.name} is sample '{matrix.frame.index.name}'. "
            "Put the feature names in the first column."
        )
    return Dataset(values, samples, notes=notes, sources=sources, name=name)
