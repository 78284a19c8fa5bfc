"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kscreen.settings import DEVICES, IMPUTATIONS, NORMALIZATIONS, OPTIONS, SCALES

FEATURES, VALIDATION, SEARCH = "Which features", "Cross-validation", "The search"
_READING, _PREPROCESSING = "Only where a file leaves it open", "Preprocessing"


def option(name: str, panel: str | None = None, metavar: str | None = None, more: str = "") -> Any:
    return typer.Option(
        help=f"{OPTIONS[name]['help']} {more}", metavar=metavar, rich_help_panel=panel
    )


def _reading(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=_READING)


VERDICT = "The verdict"
Panel = Annotated[Path, typer.Argument(help="A locked panel, from analyze --lock.")]
Matrix = Annotated[
    Path, typer.Argument(help="The values: text, Excel, GEO, GCT, Parquet and more.")
]
Labels = Annotated[
    Path | None, typer.Argument(help="Sample names and classes, unless in the matrix.")
]
Negative = Annotated[str | None, typer.Option(help="With over two classes: one, or 'others'.")]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A .csv or .tsv file; by default, standard output."),
]
Ranker = Annotated[
    str, option("ranker", FEATURES, "NAME,…", "Such as limma, wilcoxon, dtgini, mrmr.")
]
FoldChange = Annotated[float, option("min_fold_change", FEATURES)]
Normalize = Annotated[str | None, option("normalize", _PREPROCESSING, "|".join(NORMALIZATIONS))]
Log2 = Annotated[bool, option("log2", _PREPROCESSING)]
Impute = Annotated[str, option("impute", _PREPROCESSING, "|".join(IMPUTATIONS))]
MaxMissing = Annotated[float, option("max_missing", _PREPROCESSING)]
MinPresent = Annotated[float, option("min_present", _PREPROCESSING)]
MinSd = Annotated[float, option("min_sd", _PREPROCESSING)]
Scale = Annotated[str, option("scale", _PREPROCESSING, "|".join(SCALES))]
ClassColumn = Annotated[str | None, _reading("The column or row of labels.")]
SamplesIn = Annotated[str | None, _reading("How the matrix is laid out.", "rows|columns")]
Sheet = Annotated[str | None, _reading("The sheet, or zipped file, of the matrix.")]
LabelsSheet = Annotated[str | None, _reading("The sheet, or zipped file, of the labels.")]
Decimal = Annotated[str | None, _reading("The decimal mark of the matrix.", ".|,")]
Annotation = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Features and their genes, or a GEO platform.")
]
_WHERE = "Where it runs"
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="A Dask scheduler. The data go to its workers.",
        rich_help_panel=_WHERE,
    ),
]
Checkpoint = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Keep what is done; the same command goes on from it.",
        rich_help_panel=_WHERE,
    ),
]
Device = Annotated[str, option("device", _WHERE, "|".join(DEVICES))]
Workers = Annotated[int | None, option("workers", _WHERE)]
