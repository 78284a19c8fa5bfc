"""Files in, a Dataset out; and tables back to files."""

from os import PathLike
from pathlib import Path

from kscreen.dataset import Dataset
from kscreen.errors import SampleMismatchError
from kscreen.io.labels import read_labels
from kscreen.io.matrix import read_matrix
from kscreen.io.table import Table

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
    """Match a matrix to its labels. Whichever side of it names the samples holds them."""
    notes, sources = matrix.notes + labels.notes, (matrix.source, labels.source)
    try:
        return Dataset(matrix.frame.T, labels.frame, notes=notes, sources=sources, name=name)
    except SampleMismatchError:
        if not matrix.frame.index.isin(labels.frame.index).any():
            raise
    notes += ("The matrix has a row for each sample, and was read that way.",)
    return Dataset(matrix.frame, labels.frame, notes=notes, sources=sources, name=name)
