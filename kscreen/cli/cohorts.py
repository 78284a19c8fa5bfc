"""The commands that take a locked panel to new samples."""

from pathlib import Path
from typing import Annotated

import typer

from kscreen.cli import arguments
from kscreen.cli.steps import load_cohort, options_of, say, write


@arguments.taking(arguments.of_files)
def predict(
    context: typer.Context,
    panel: arguments.Panel,
    matrix: arguments.Matrix,
    labels: Annotated[
        Path | None, typer.Argument(help="Needed only for sample columns in the panel.")
    ] = None,
    output: arguments.Output = None,
) -> None:
    """Call new samples with a locked panel."""
    locked, cohort = load_cohort(context.params, has_classes=False)
    calls = locked.calls(cohort)
    say(*calls.attrs["notes"])
    write(calls.reset_index(), output)


@arguments.taking(arguments.of_files, options=["groups"])
def validate(
    context: typer.Context,
    panel: arguments.Panel,
    matrix: arguments.Matrix,
    labels: arguments.Labels = None,
    output: arguments.Output = None,
    prevalence: Annotated[
        float | None, typer.Option(help="From 0 to 1; by default the cohort's.")
    ] = None,
    positive: Annotated[str | None, typer.Option(help="If the cohort names it otherwise.")] = None,
    negative: Annotated[str | None, typer.Option(help="If the cohort names it otherwise.")] = None,
    training: Annotated[
        Path | None,
        typer.Option(
            metavar="MATRIX", help="The training samples, to make sure that none is here."
        ),
    ] = None,
    class_column: arguments.ClassColumn = None,
) -> None:
    """Test a locked panel on new, labelled samples, and write the measures."""
    import kscreen
    from kscreen.locking.cohort import as_cohort

    locked, cohort = load_cohort(context.params, has_classes=True)
    found = kscreen.validate(
        locked,
        cohort,
        prevalence=prevalence,
        positive=positive,
        negative=negative,
        training=as_cohort(training, locked.members, has_classes=False) if training else None,
        **options_of(context.params, cohort, ["groups"]),
    )
    say(found.headline, *found.notes)
    write(found.table.reset_index(), output)
