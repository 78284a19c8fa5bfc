"""The files of prior knowledge that a user has loaded: a network, miRNAs, gene sets."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from kscreen import io
from kscreen.annotation.gene_sets import read_gene_sets
from kscreen.app.asking import Named
from kscreen.app.jobs import Action, Activity
from kscreen.app.session import Session
from kscreen.dataset import Dataset
from kscreen.errors import SettingsError
from kscreen.learners.forest import network
from kscreen.words import keywords


class Known(NamedTuple):
    name: str
    content: Any
    key: str


_READERS: dict[str, Callable[[Path, str], Any]] = {
    "interactions": lambda path, name: network.read_edges(path, name)[0],
    "targets": network.read_targets,
    "candidates": network.read_candidates,
    "mirna": lambda path, name: io.join(io.read_matrix(path, name), None, ignores_class=True).data,
    "gene_sets": read_gene_sets,
}
_OF_A_NETWORK = ("interactions", "targets", "candidates")


def load(session: Session, kind: str, path: Path, name: str) -> None:
    def job() -> Action:
        try:
            known = Known(name, _READERS[kind](path, name), uuid4().hex)
        finally:
            path.unlink()
        return lambda: setattr(session, "knowledge", session.knowledge | {kind: known})

    session.jobs.start(Activity(f"Reading {name}"), job)


def forget(session: Session, kind: str) -> None:
    session.knowledge = {key: known for key, known in session.knowledge.items() if key != kind}


def network_arguments(session: Session) -> dict[str, Named]:
    """Return the network, and the data with any miRNAs, as arguments of a question."""
    files = {kind: session.knowledge[kind] for kind in _OF_A_NETWORK if kind in session.knowledge}
    names = keywords({kind: known.name for kind, known in files.items()})
    keys = [known.key for known in files.values()]
    arguments = {"network": Named(f"ks.load_network({names})", partial(_network, files), keys)}
    if (mirna := session.knowledge.get("mirna")) and session.loaded:
        joined = partial(
            _joined, session.loaded.data, mirna.content, session.request.settings.normalize
        )
        arguments["data"] = Named(f"data.with_features(ks.load({mirna.name!r}))", joined, mirna.key)
    return arguments


def _network(files: dict[str, Known]) -> network.Network:
    own = files.get("interactions")
    base = network.Network(own.name, own.content) if own else network.go_network()
    return (
        replace(base, **{kind: known.content for kind, known in files.items()}) if files else base
    )


def _joined(data: Dataset, mirna: Dataset, normalize: str | None) -> Dataset:
    if normalize:
        raise SettingsError(
            "Samples cannot be normalised over two assays at once. Turn that off on the Data tab, "
            "and load matrices that are each normalised."
        )
    return data.with_features(mirna)
