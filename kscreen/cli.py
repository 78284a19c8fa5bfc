"""The command line. Heavy libraries are imported only by the command that needs them."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kscreen import __version__
from kscreen.engine.kernels import CLASSIFIERS
from kscreen.errors import InputError, KscreenError, TooSlowError
from kscreen.examples import EXAMPLES
from kscreen.metrics import METRICS
from kscreen.settings import OPTIONS, SEARCHES, Settings

if TYPE_CHECKING:
    from kscreen.dataset import Dataset
    from kscreen.screening.result import Result

commands = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


_FEATURES, _VALIDATION, _SEARCH = "Which features", "Cross-validation", "The search"
_INTERRUPTED = 130


def _option(name: str, panel: str | None = None, metavar: str | None = None, more: str = "") -> Any:
    return typer.Option(
        help=f"{OPTIONS[name]['help']} {more}", metavar=metavar, rich_help_panel=panel
    )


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
    context: typer.Context,
    matrix: Annotated[Path, typer.Argument(help="Features x samples, CSV or TSV, gzipped or not.")],
    labels: Annotated[Path, typer.Argument(help="Sample names, and a column titled Class.")],
    positive: Annotated[str, typer.Option(help="The class to detect.")],
    negative: Annotated[str | None, typer.Option(help="Needed with over two classes.")] = None,
    class_column: Annotated[str | None, typer.Option(help="If not titled Class.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .csv or .tsv file; by default, standard output."),
    ] = None,
    classifier: Annotated[
        str, _option("classifier", more=f"{', '.join(CLASSIFIERS)}, or a scikit-learn class name.")
    ] = Settings.classifier,
    metric: Annotated[str, _option("metric", more=f"{', '.join(METRICS)}.")] = Settings.metric,
    specificity: Annotated[float, _option("specificity")] = Settings.specificity,
    cutoff: Annotated[float, _option("cutoff")] = Settings.cutoff,
    reduce: Annotated[bool, typer.Option("--reduce", help="Remove redundant members.")] = False,
    top_x: Annotated[str, _option("top_x", _FEATURES, "N|all")] = str(Settings.top_x),
    size: Annotated[str, _option("size", _FEATURES, "N|N-M")] = str(Settings.size),
    candidates: Annotated[Path | None, _option("candidates", _FEATURES, "FILE")] = None,
    include: Annotated[list[str] | None, _option("include", _FEATURES, "NAMES")] = None,
    exclude: Annotated[list[str] | None, _option("exclude", _FEATURES, "NAMES")] = None,
    one_per: Annotated[Path | None, _option("one_per", _FEATURES, "FILE")] = None,
    folds: Annotated[str, _option("folds", _VALIDATION, "N|loo")] = str(Settings.folds),
    repeats: Annotated[int, _option("repeats", _VALIDATION)] = Settings.repeats,
    seed: Annotated[int, _option("seed", _VALIDATION)] = Settings.seed,
    search: Annotated[str, _option("search", _SEARCH, "|".join(SEARCHES))] = Settings.search,
    beam_width: Annotated[int, _option("beam_width", _SEARCH)] = Settings.beam_width,
    keep: Annotated[int, _option("keep", _SEARCH)] = Settings.keep,
    time_limit: Annotated[
        str, _option("time_limit", _SEARCH, "N|none")
    ] = f"{Settings.time_limit:g}",
    early_stopping: Annotated[bool, _option("early_stopping", _SEARCH)] = Settings.early_stopping,
    workers: Annotated[int | None, _option("workers", _SEARCH)] = None,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Only say how long it would take.", rich_help_panel=_SEARCH),
    ] = False,
) -> None:
    """Score every panel of the best-ranked features, and write the table."""
    import kscreen
    from kscreen.io.export import table_bytes, write_table

    if output:
        _require_writable(output, [path for path in (matrix, labels, candidates, one_per) if path])
    data = kscreen.load(matrix, labels, class_column=class_column)
    _say(data)
    options = _options(context.params, data) | {"negative": negative}
    _say(f"{kscreen.estimate(data, positive, **options)}.")
    if dry_run:
        return
    result = _screen_with_a_bar(data, positive, options)
    if reduce:
        result = kscreen.reduce(result)
    _say(*result.summary())
    if not result.n_screened:
        raise typer.Exit(_INTERRUPTED)
    if not len(result.scores):
        _say(f"To list the best panels, use --cutoff {result.reachable_cutoff}.")
    if len(result.settings.sizes) > 1:
        _say(*(f"Best of size {n}: {score:.4f}" for n, score in result.best_scores.items()))
    if output:
        write_table(result.for_export(), output)
        _say(f"Wrote {output}.")
    else:
        sys.stdout.buffer.write(table_bytes(result.for_export(), "csv"))
    if result.partial:
        raise typer.Exit(_INTERRUPTED)


def _say(*lines: object) -> None:
    print(*lines, sep="\n", file=sys.stderr)


def _options(given: dict[str, Any], data: "Dataset") -> dict[str, Any]:
    """Turn what was typed into the values that Settings takes."""
    from kscreen.io.lists import read_groups, read_names, split_names

    options = {name: given[name] for name in OPTIONS}
    for name in ("top_x", "folds", "time_limit"):
        options[name] = _number_or_word(options[name])
    options["size"] = [_number_or_word(end) for end in options["size"].split("-")]
    for name in ("include", "exclude"):
        options[name] = split_names("\n".join(options[name] or ()), data.column_names)
    if options["candidates"]:
        options["candidates"] = read_names(Path(options["candidates"]), data.column_names)
    if options["one_per"]:
        options["one_per"] = read_groups(Path(options["one_per"]))
    return options


def _number_or_word(text: str) -> object:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return None if text.lower() == "none" else text


def _screen_with_a_bar(data: "Dataset", positive: str, options: dict[str, Any]) -> "Result":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from kscreen.screening.screen import screen

    bar = Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)
    )
    task = bar.add_task("Screening", total=None)

    def show(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()

    try:
        return screen(data, positive, progress=show, cancel=Event(), **options)
    finally:
        bar.stop()


def _require_writable(output: Path, inputs: list[Path]) -> None:
    """Fail before a long screen rather than after it."""
    from kscreen.io.export import form_of

    form_of(output)
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"The table would overwrite your input {output}. Choose another name.")
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give a file name, such as panels.csv.")
    if not output.exists() and not os.access(output.parent, os.W_OK):
        raise InputError(f"The folder {output.parent} does not exist, or cannot be written to.")


def main() -> None:
    try:
        commands(prog_name="kscreen")
    except TooSlowError as refusal:
        sys.exit("Error: " + refusal.advice("--top-x ", "--search beam", "--time-limit none"))
    except KscreenError as error:
        sys.exit(f"Error: {error}")
