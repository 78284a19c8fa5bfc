"""The arguments that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from kscreen.settings import AUTO, DEVICES, IMPUTATIONS, NORMALIZATIONS, OPTIONS, SCALES, Settings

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
Groups = Annotated[str, option("groups", None, "auto|COLUMN|none")]
ClassColumn = Annotated[str | None, _reading("The column or row of labels.")]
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


def of_files(
    sheet: Annotated[str | None, _reading("The sheet, or zipped file, of the matrix.")] = None,
    labels_sheet: Annotated[
        str | None, _reading("The sheet, or zipped file, of the labels.")
    ] = None,
    decimal: Annotated[str | None, _reading("The decimal mark of the matrix.", ".|,")] = None,
    samples_in: Annotated[
        str | None, _reading("How the matrix is laid out.", "rows|columns|long")
    ] = None,
    measure: Annotated[str | None, _reading("Which to take, where a sample has several.")] = None,
    role: Annotated[
        list[str] | None,
        _reading(
            "Make a row or column a feature, sample-column, class, sample, annotation or name, or "
            "ignored. It may be repeated.",
            "TITLE=ROLE",
        ),
    ] = None,
    text_means: Annotated[
        str | None, _reading("What a word among the numbers stands for.", "low|high|missing")
    ] = None,
) -> None: ...


def of_a_layout(
    class_column: ClassColumn = None,
    annotation: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Features and their genes, or a GEO platform."),
    ] = None,
) -> None: ...


def of_a_study(
    normalize: Annotated[
        str, option("normalize", _PREPROCESSING, "|".join([*NORMALIZATIONS, "none"]))
    ] = AUTO,
    log2: Annotated[
        bool | None,
        typer.Option(
            help="Take logarithms, after any normalisation. By default, of counts and raw amounts.",
            rich_help_panel=_PREPROCESSING,
        ),
    ] = None,
    impute: Annotated[
        str, option("impute", _PREPROCESSING, "|".join(IMPUTATIONS))
    ] = Settings.impute,
    max_missing: Annotated[float, option("max_missing", _PREPROCESSING)] = Settings.max_missing,
    min_present: Annotated[float, option("min_present", _PREPROCESSING)] = Settings.min_present,
    min_count: Annotated[str, option("min_count", _PREPROCESSING, "auto|N")] = AUTO,
    min_sd: Annotated[float, option("min_sd", _PREPROCESSING)] = Settings.min_sd,
    scale: Annotated[str, option("scale", _PREPROCESSING, "|".join(SCALES))] = Settings.scale,
    seed: Annotated[int, option("seed")] = Settings.seed,
    workers: Annotated[int | None, option("workers", _WHERE)] = None,
) -> None: ...


def taking(*groups: Callable[..., None]) -> Callable[[Any], Any]:
    """Give a command the options in the groups' signatures. It finds them in `context.params`."""

    def extend(command: Any) -> Any:
        own = signature(command).parameters
        shared = [each for group in groups for each in signature(group).parameters.values()]

        @wraps(command)
        def extended(**given: Any) -> None:
            command(**{name: given[name] for name in own})

        parameters = [*own.values(), *shared]
        extended.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        extended.__annotations__ = {each.name: each.annotation for each in parameters}
        return extended

    return extend
