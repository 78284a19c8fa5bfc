"""The commands. Heavy libraries are imported only by the command that needs them."""

import atexit
import gc
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

from kscreen import __version__
from kscreen.cli import arguments, outputs
from kscreen.cli.cohorts import predict, validate
from kscreen.cli.methods import compare
from kscreen.cli.steps import INTERRUPTED, load, options_of, say, with_a_bar, write
from kscreen.common.remedies import worded_for
from kscreen.errors import ChoiceError, KscreenError, SamplesInFileError, TooSlowError
from kscreen.examples import EXAMPLES
from kscreen.settings import DEVICES, OPTIONS, RANKING, Settings

_OF_A_RANKING = ("ranker", *RANKING)

commands = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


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
    device: Annotated[
        str, typer.Option(metavar="|".join(DEVICES), help=OPTIONS["device"]["help"])
    ] = Settings.device,
    scheduler: arguments.Scheduler = None,
) -> None:
    """Start the dashboard, for this computer only."""
    from kscreen.app.hosting import skip_slow_import

    skip_slow_import()
    from kscreen.app.server import serve

    serve(example, port, browser, device, scheduler)


@commands.command()
@arguments.taking(arguments.of_a_layout, arguments.of_files, options=OPTIONS)
def analyze(
    context: typer.Context,
    matrix: arguments.Matrix,
    positive: Annotated[str, typer.Option(help="The class to detect.")],
    labels: arguments.Labels = None,
    negative: arguments.Negative = None,
    output: arguments.Output = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the result, to open again.")
    ] = None,
    lock: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lock the best panel, as JSON.")
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a report (.html) or a submission (.zip)."),
    ] = None,
    markers_only: Annotated[
        bool, typer.Option("--markers-only", help="Lock it without normalising samples.")
    ] = False,
    with_samples: Annotated[
        bool,
        typer.Option("--with-samples", help="Let a kNN or SVM panel's file hold patients' values."),
    ] = False,
    sample_names: Annotated[
        bool,
        typer.Option("--sample-names", help="Name the samples in the report, not number them."),
    ] = False,
    reduce: Annotated[bool, typer.Option("--reduce", help="Remove redundant members.")] = False,
    verdict: Annotated[bool, typer.Option(help="Test whether to believe the panels.")] = True,
    scheduler: arguments.Scheduler = None,
    checkpoint: arguments.Checkpoint = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say how long it would take.")
    ] = False,
) -> None:
    """Score every panel of the best-ranked features, and say whether to believe them."""
    import kscreen

    outputs.refuse_idle_options(context.params)
    if report:
        from kscreen.report.write import check_report_path

        check_report_path(report, figures=True)
    data = load(
        context.params,
        [output, save, lock, report, checkpoint],
        [matrix, labels],
    )
    options = options_of(context.params, data)
    options.update(negative=negative, client=scheduler)
    is_listed = "candidates" in options or set(options.get("include", ())) - set(
        data.samples.columns
    )
    if verdict and is_listed and "prior_list" not in options and sys.stdin.isatty():
        question = "Were the features that you listed chosen without these samples' labels?"
        options["prior_list"] = typer.confirm(question, err=True)
    say(f"{kscreen.estimate(data, positive, verdict=verdict, **options)}.")
    if dry_run:
        return
    options["checkpoint"] = checkpoint
    result, was_stopped = with_a_bar(
        kscreen.analyze if verdict else kscreen.screen, data, positive, options, "Screening"
    )
    if reduce:
        say(*([result.verdict] if result.verdict else []))
        result = kscreen.reduce(result)
    say(*result.summary())
    if not result.n_screened:
        raise typer.Exit(INTERRUPTED)
    if not len(result.scores):
        say(f"To list the best panels, use --cutoff {result.reachable_cutoff}.")
    if len(result.settings.sizes) > 1:
        say(*(f"Best of size {n}: {score:.4f}" for n, score in result.best_scores.items()))
    outputs.write_all(result, context.params, was_stopped)


@commands.command()
@arguments.taking(arguments.of_a_layout, arguments.of_files, options=_OF_A_RANKING)
def rank(
    context: typer.Context,
    matrix: arguments.Matrix,
    labels: arguments.Labels = None,
    positive: Annotated[
        str | None, typer.Option(help="Without it, all classes are compared.")
    ] = None,
    negative: arguments.Negative = None,
    output: arguments.Output = None,
) -> None:
    """Rank the features, and write their scores, p-values and fold changes."""
    import kscreen

    data = load(context.params, [output], [matrix, labels])
    options = options_of(context.params, data, _OF_A_RANKING)
    options["negative"] = negative
    methods = options.pop("ranker", [Settings.ranker])
    table = kscreen.rank(data, positive, method=methods, **options)
    say(*table.attrs["notes"])
    if len(methods) == 1:
        say(kscreen.noise_floor(data, positive, method=methods[0], **options))
    write(table.reset_index(), output)


@commands.command()
@arguments.taking(arguments.of_a_layout, arguments.of_files)
def qc(
    context: typer.Context,
    matrix: arguments.Matrix,
    labels: arguments.Labels = None,
    output: arguments.Output = None,
) -> None:
    """Check each sample's depth, features detected, likeness to others, and sex."""
    from kscreen.sampling.quality import flag_lines, qc, summary_of

    checked = qc(load(context.params, [output], [matrix, labels]))
    say(summary_of(checked), *flag_lines(checked))
    write(checked.reset_index(), output)


commands.command()(compare)
commands.command()(predict)
commands.command()(validate)


def main() -> None:
    # Libraries make many objects that last, and looking through them takes a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stderr, TextIOWrapper):
        sys.stderr.reconfigure(encoding="utf-8")  # Windows would redirect it in a code page.
    try:  # On Windows, typer would take a feature such as HLA-A* for a pattern of files.
        commands(prog_name="kscreen", windows_expand_args=False)
    except TooSlowError as refusal:
        sys.exit(
            "Error: "
            + refusal.advice("--top-x ", "--search beam", "--no-verdict", "--time-limit none")
        )
    except SamplesInFileError as refusal:
        sys.exit("Error: " + refusal.advice("--with-samples"))
    except ChoiceError as choice:
        sys.exit("Error: " + choice.advice(f"--{choice.keyword.replace('_', '-')}"))
    except KscreenError as error:
        sys.exit(worded_for("shell", f"Error: {error}"))
