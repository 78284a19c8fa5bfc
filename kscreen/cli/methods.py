"""The command that compares methods."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kscreen.cli import arguments
from kscreen.cli.steps import (
    INTERRUPTED,
    load,
    number_or_word,
    options_of,
    say,
    with_a_bar,
    write,
)
from kscreen.comparing.catalogue import FOLDS, METHODS, REPEATS, USUAL_FEATURES, USUAL_METHODS
from kscreen.settings import OF_A_COMPARISON

_NETWORK = "The network forest"


def _file(help: str) -> Any:
    return typer.Option(help=help, metavar="FILE", rich_help_panel=_NETWORK)


@arguments.taking(arguments.of_a_layout, arguments.of_files, options=OF_A_COMPARISON)
def compare(
    context: typer.Context,
    matrix: arguments.Matrix,
    positive: Annotated[str, typer.Option(help="The class to detect.")],
    labels: arguments.Labels = None,
    negative: arguments.Negative = None,
    output: arguments.Output = None,
    methods: Annotated[
        str, typer.Option(metavar="NAME,…|all", help=f"{', '.join(METHODS)}.")
    ] = ",".join(USUAL_METHODS),
    folds: Annotated[int, typer.Option(help="Fewer are used if a class is smaller.")] = FOLDS,
    repeats: Annotated[int, typer.Option(help="Each on new folds.")] = REPEATS,
    clinical: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help="Sample columns for every method.")
    ] = None,
    n_features: Annotated[str, typer.Option(metavar="N|all", help="What a filter keeps.")] = str(
        USUAL_FEATURES
    ),
    cv1: Annotated[bool, typer.Option("--cv1", help="Show the bias of selecting first.")] = False,
    interactions: Annotated[Path | None, _file("Two columns of genes; by default from GO.")] = None,
    targets: Annotated[Path | None, _file("Two columns: a miRNA and a gene.")] = None,
    candidate_genes: Annotated[Path | None, _file("Where the trees start.")] = None,
    mirna: Annotated[Path | None, _file("A miRNA matrix of the same samples.")] = None,
    scheduler: arguments.Scheduler = None,
    checkpoint: arguments.Checkpoint = None,
) -> None:
    """Cross-validate the panel screen and other methods on the same folds."""
    import kscreen
    from kscreen.io.lists import split_names

    files = [interactions, targets, candidate_genes]
    data = load(context.params, [output, checkpoint], [matrix, labels, mirna, *files])
    data = data.with_features(kscreen.load(mirna)) if mirna else data
    options = options_of(context.params, data, OF_A_COMPARISON)
    options |= {name: context.params[name] for name in ("negative", "folds", "repeats", "cv1")}
    options |= {
        "methods": list(METHODS) if methods.lower() == "all" else methods.split(","),
        "clinical": split_names("\n".join(clinical or ()), data.column_names),
        "n_features": number_or_word(n_features),
        "client": scheduler,
        "checkpoint": checkpoint,
    }
    if any(files):
        options["network"] = kscreen.load_network(
            interactions or "go", targets, candidates=candidate_genes
        )
    found, was_stopped = with_a_bar(kscreen.compare, data, positive, options, "Comparing")
    say(*found.summary())
    if found.methods:
        write(found.for_export(), output)
    if was_stopped or found.failures:
        raise typer.Exit(INTERRUPTED if was_stopped else 1)
