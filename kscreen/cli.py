"""The command line. Heavy libraries are imported only by the command that needs them."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from kscreen import __version__
from kscreen.engine.kernels import CLASSIFIERS
from kscreen.errors import InputError, KscreenError
from kscreen.examples import EXAMPLES
from kscreen.metrics import METRICS
from kscreen.settings import OPTIONS, Settings

commands = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _option(name: str, choices: Any = ()) -> Any:
    return typer.Option(help=OPTIONS[name].help, metavar="|".join(choices) or None)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"kscreen {__version__}")
        raise typer.Exit


@commands.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find every small biomarker panel that separates two classes."""


@commands.command()
def app(
    example: Annotated[
        str | None, typer.Option(metavar="|".join(EXAMPLES), help="Start with an example loaded.")
    ] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The first port to try.")] = 8866,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Start the dashboard, for this computer only."""
    from kscreen.app.server import serve

    serve(example, port, browser)


@commands.command()
def analyze(
    matrix: Annotated[Path, typer.Argument(help="Features x samples, CSV or TSV, gzipped or not.")],
    labels: Annotated[Path, typer.Argument(help="Sample names, and a column titled Class.")],
    positive: Annotated[str, typer.Option(help="The class to detect.")],
    negative: Annotated[str | None, typer.Option(help="Needed with over two classes.")] = None,
    class_column: Annotated[str | None, typer.Option(help="If not titled Class.")] = None,
    top_x: Annotated[int, _option("top_x")] = Settings.top_x,
    size: Annotated[int, _option("size")] = Settings.size,
    classifier: Annotated[str, _option("classifier", CLASSIFIERS)] = Settings.classifier,
    metric: Annotated[str, _option("metric", METRICS)] = Settings.metric,
    cutoff: Annotated[float, _option("cutoff")] = Settings.cutoff,
    folds: Annotated[int, _option("folds")] = Settings.folds,
    seed: Annotated[int, _option("seed")] = Settings.seed,
    keep: Annotated[int, _option("keep")] = Settings.keep,
    workers: Annotated[int | None, _option("workers")] = None,
    reduce: Annotated[bool, typer.Option("--reduce", help="Remove redundant members.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .csv or .tsv file; by default, standard output."),
    ] = None,
) -> None:
    """Score every panel of the best-ranked features, and write the table."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    import kscreen
    from kscreen.io.export import table_bytes, write_table

    if output:
        _require_writable(output, inputs=(matrix, labels))
    data = kscreen.load(matrix, labels, class_column=class_column)
    print(data, file=sys.stderr)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True)) as bar:
        task = bar.add_task("Screening", total=None)
        result = kscreen.screen(
            data,
            positive,
            negative=negative,
            top_x=top_x,
            size=size,
            classifier=classifier,
            metric=metric,
            cutoff=cutoff,
            folds=folds,
            seed=seed,
            keep=keep,
            workers=workers,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    if reduce:
        result = kscreen.reduce(result)
    print(*result.summary(), sep="\n", file=sys.stderr)
    if result.n_screened and not len(result.scores):
        print(f"To list the best panels, use --cutoff {result.reachable_cutoff}.", file=sys.stderr)
    if output:
        write_table(result.table, output)
        print(f"Wrote {output}.", file=sys.stderr)
    else:
        sys.stdout.buffer.write(table_bytes(result.table, "csv"))


def _require_writable(output: Path, inputs: tuple[Path, ...]) -> None:
    """Fail before a long screen rather than after it."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"The table would overwrite your input {output}. Choose another name.")
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give a file name, such as panels.csv.")
    if not os.access(output.parent, os.W_OK):
        raise InputError(f"The folder {output.parent} does not exist, or cannot be written to.")


def main() -> None:
    try:
        commands(prog_name="kscreen")
    except KscreenError as error:
        sys.exit(f"Error: {error}")
