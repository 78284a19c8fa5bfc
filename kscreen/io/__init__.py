"""Files in, a Dataset out; and tables back to files."""

from collections.abc import Mapping
from typing import Any

from kscreen.data.dataset import Dataset
from kscreen.io.joining import join
from kscreen.io.labels import read_labels
from kscreen.io.matrix import read_matrix
from kscreen.io.platform import annotation_for, read_annotation

__all__ = ["join", "load", "read_labels", "read_matrix"]


def load(
    matrix: Any,
    labels: Any = None,
    *,
    class_column: str | None = None,
    samples_in: str | None = None,
    sheet: str | None = None,
    labels_sheet: str | None = None,
    decimal: str | None = None,
    measure: str | None = None,
    roles: Mapping[str, str] | None = None,
    text_means: str | None = None,
    annotation: Any = None,
) -> Dataset:
    """Read a data matrix and its class labels. What was inferred is listed in `notes`.

    The keywords are needed only where a file leaves something open, and the error then names one,
    or where the notes show a wrong guess.

    Args:
        matrix: A DataFrame, an AnnData, or the path of a file: delimited text, a workbook,
            Parquet, h5ad, a GEO series matrix, GCT, or an instrument's export, wide or long. It
            may be gzipped or zipped.
        labels: A table of sample names and classes, a Series or dict, or a CLS file. Leave it out
            if the matrix holds the labels, or there are none.
        class_column: The column, or row, that holds the labels.
        samples_in: "rows", "columns", or "long" for a row for each value.
        sheet: The sheet of a workbook, or the file of an archive, that holds the matrix.
        labels_sheet: The same for the labels.
        decimal: "." or ",". The other mark may then part thousands.
        measure: Which to take, where each sample has several, such as "iBAQ".
        roles: What some rows or columns are, by title, where the reader got it wrong: "feature",
            "sample column", "class", "sample", "annotation" (of features), "name" or "ignored".
        text_means: What a word among the numbers, such as "ND", stands for: "low", "high" or
            "missing".
        annotation: A table from features to genes, or a GEO platform file.

    Example:
        >>> table = pd.DataFrame({"Class": ["ill", "well"], "IL6": [9.0, "<LOD"]}, ["a", "b"])
        >>> ks.load(table).below_limit["IL6"].tolist()
        [False, True]
    """
    has_labels = labels is not None or labels_sheet is not None
    given = matrix if labels is None else labels
    label_table = read_labels(given, sheet=labels_sheet) if has_labels else None
    table = read_matrix(matrix, sheet=sheet, decimal=decimal)
    data = join(
        table,
        label_table,
        class_column=class_column,
        samples_in=samples_in,
        measure=measure,
        roles=roles,
        text_means=text_means,
        asks_for_class=has_labels,
    ).data
    if annotation is None:
        return data
    return data.with_annotation(annotation_for(data.features.index, read_annotation(annotation)))
