"""Arguments that are no literals, most from files: networks, gene sets, clinical tables."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import pandas as pd

from kscreen import io
from kscreen.app.code import call_code, result_code
from kscreen.app.jobs import Action, Activity
from kscreen.app.loading import LABELS, MATRIX
from kscreen.app.questions import Named
from kscreen.app.session import Session
from kscreen.comparing.forest import network
from kscreen.data.dataset import Dataset
from kscreen.errors import InputError, SettingsError
from kscreen.examples import CLINICAL
from kscreen.io.clinical import with_clinical
from kscreen.io.edges import read_interactions, read_targets
from kscreen.io.gene_sets import read_gene_sets
from kscreen.locking.cohort import join_cohort
from kscreen.screening.result import Result
from kscreen.settings import AUTO


class ExtraFile(NamedTuple):
    name: str
    content: Any
    key: str


_READERS: dict[str, Callable[[Path, str], Any]] = {
    "interactions": lambda path, name: read_interactions(path, name)[0],
    "targets": read_targets,
    "candidates": network.read_candidates,
    "mirna": lambda path, name: io.join(io.read_matrix(path, name), None, ignores_class=True).data,
    "gene_sets": read_gene_sets,
    "clinical": io.read_labels,
}
_OF_A_NETWORK = ("interactions", "targets", "candidates")


def load(session: Session, kind: str, path: Path, name: str) -> None:
    def job() -> Action:
        try:
            file = ExtraFile(name, _READERS[kind](path, name), uuid4().hex)
        finally:
            path.unlink()
        if kind == "clinical" and session.loaded and not cohort_of(session):
            with_clinical(session.loaded.data.samples, file.content, [])  # Do its names match?
        return lambda: setattr(session, "extra_files", session.extra_files | {kind: file})

    session.jobs.start(Activity(f"Reading {name}"), job)


def forget(session: Session, kind: str) -> None:
    session.extra_files = {key: file for key, file in session.extra_files.items() if key != kind}


def network_arguments(session: Session) -> dict[str, Named]:
    """Return the network, and the data with any miRNAs, as arguments of a question."""
    files = {
        kind: session.extra_files[kind] for kind in _OF_A_NETWORK if kind in session.extra_files
    }
    code = call_code("load_network", options={kind: file.name for kind, file in files.items()})
    keys = [file.key for file in files.values()]
    arguments = {"network": Named(code, partial(_network, files), keys)}
    if (mirna := session.extra_files.get("mirna")) and session.loaded:
        joined = partial(
            _joined, session.loaded.data, mirna.content, session.request.settings.normalize
        )
        arguments["data"] = Named(
            f"data.with_features({call_code('load', repr(mirna.name))})", joined, mirna.key
        )
    return arguments


def _network(files: dict[str, ExtraFile]) -> network.Network:
    own = files.get("interactions")
    base = network.Network(own.name, own.content) if own else network.go_network()
    return replace(base, **{kind: file.content for kind, file in files.items()}) if files else base


def _joined(data: Dataset, mirna: Dataset, normalize: str | None) -> Dataset:
    if normalize not in (None, AUTO):
        raise SettingsError(
            "Samples cannot be normalised over two assays at once. Turn that off on the Data tab, "
            "and load matrices that are each normalised."
        )
    return data.with_features(mirna)


def gene_set_argument(session: Session) -> dict[str, Named]:
    file = session.extra_files.get("gene_sets")
    return {"gene_sets": Named(repr(file.name), lambda: file.content, file.key)} if file else {}


def clinical_argument(session: Session) -> dict[str, Named]:
    """An example brings its own clinical table."""
    if file := session.extra_files.get("clinical"):
        return {"clinical": Named(repr(file.name), lambda: file.content, file.key)}
    if session.loaded and session.loaded.example:
        code, imports = "CLINICAL", "from kscreen.examples import CLINICAL"
        return {"clinical": Named(code, lambda: CLINICAL, code, imports)}
    return {}


def sample_columns(session: Session, cohort: Dataset | None = None) -> pd.DataFrame:
    assert session.loaded
    data, clinical = cohort or session.loaded.data, clinical_argument(session).get("clinical")
    with suppress(InputError):  # The question itself will say so.
        return with_clinical(data.samples, clinical and clinical.value(), [])
    return data.samples


def result_argument(session: Session) -> dict[str, Named]:
    screened = session.screened

    def result() -> Result:  # It is read late, when a verdict on its way has come.
        latest = session.screened if session.current_panels else None
        if not latest or not screened or latest.key != screened.key:
            raise SettingsError(
                "This needs panels of the data in use. Click Analyze on the Screen tab first."
            )
        return latest.result

    return {
        "data": Named(
            "result", result, screened and screened.key, result_code(screened) if screened else ""
        )
    }


def cohort_of(session: Session) -> Dataset | None:
    files, panel = session.cohort, session.locked
    if panel and MATRIX in files:
        with suppress(InputError):
            labels = files[LABELS].table if LABELS in files else None
            return join_cohort(files[MATRIX].table, labels, panel.members, False)
    return None


def panel_arguments(session: Session, on_cohort: bool) -> dict[str, Named]:
    panel, files = session.locked, session.cohort
    made = 'panel = ks.load_panel("panel.json")' if on_cohort else "panel = ks.lock(result)"
    made = made if on_cohort or not session.screened else f"{result_code(session.screened)}\n{made}"
    arguments = {"data": Named("panel", lambda: panel, panel and panel.key, made)}
    if on_cohort:
        names = [repr(files[kind].table.source.name) for kind in (MATRIX, LABELS) if kind in files]
        keys = [file.path for file in files.values()]
        arguments["cohort"] = Named(call_code("load", *names), partial(cohort_of, session), keys)
    return arguments
