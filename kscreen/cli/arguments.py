"""The arguments that several commands share."""

from collections.abc import Callable, Iterable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from kscreen.engine.classifiers import CLASSIFIERS
from kscreen.settings import MACHINE, OPTIONS, Settings

_READING = "Only where a file leaves it open"
_CHOICES = {"classifier": f" {', '.join(CLASSIFIERS)}, or a scikit-learn class name."}


def option(name: str) -> Any:
    """Return the annotation of an option of Settings. It is None unless it was typed."""
    about, default = OPTIONS[name], getattr(Settings, name)
    usual = "" if default in (None, ()) else f" Default: {default}."
    kinds: dict[str, Any] = {"": bool | None, "NAMES": list[str] | None}
    described = typer.Option(
        help=about["help"] + _CHOICES.get(name, "") + usual,
        metavar=about["form"] or None,
        rich_help_panel=about["topic"],
    )
    return Annotated[kinds.get(about["form"], str | None), described]


def _reading(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=_READING)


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
ClassColumn = Annotated[str | None, _reading("The column or row of labels.")]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="A Dask scheduler. The data go to its workers.",
        rich_help_panel=MACHINE,
    ),
]
Checkpoint = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Keep what is done; the same command goes on from it.",
        rich_help_panel=MACHINE,
    ),
]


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


def taking(*groups: Callable[..., None], options: Iterable[str] = ()) -> Callable[[Any], Any]:
    """Give a command options of Settings, and those in the groups' signatures.

    It finds them in `context.params`.
    """

    def extend(command: Any) -> Any:
        own = signature(command).parameters
        kind = Parameter.POSITIONAL_OR_KEYWORD
        shared = [Parameter(name, kind, default=None, annotation=option(name)) for name in options]
        shared += [each for group in groups for each in signature(group).parameters.values()]

        @wraps(command)
        def extended(**given: Any) -> None:
            command(**{name: given[name] for name in own})

        parameters = [*own.values(), *shared]
        extended.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        extended.__annotations__ = {each.name: each.annotation for each in parameters}
        return extended

    return extend
