"""What a session holds."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from kscreen.settings import EXPLORING, OF_A_COMPARISON, Settings

if TYPE_CHECKING:  # The first page shows before these are loaded.
    from kscreen.locking.validate import Validation
    from kscreen.screening.result import Result


class Request(NamedTuple):
    """Everything that decides a result."""

    data_key: str = ""
    positive: str = ""
    negative: str = ""
    settings: Settings = Settings()

    @property
    def classes(self) -> tuple[str, str]:
        return self.negative, self.positive

    def options(self, among: Collection[str]) -> dict[str, Any]:
        """Defaults too, so that the code on show gives the same answer in any version."""
        return self.settings.recorded(among) | self.settings.changed(among)

    def arguments(self, among: Collection[str]) -> dict[str, Any]:
        return {"positive": self.positive, "negative": self.negative} | self.options(among)

    @property
    def exploring(self) -> dict[str, Any]:
        """The classes and the groups matter only to a holdout."""
        if self.settings.holdout:
            return self.arguments(EXPLORING)
        return self.options([name for name in EXPLORING if name != "groups"])

    def of_comparison(self, methods: list[str]) -> dict[str, Any]:
        from kscreen.comparing.methods import unused_by  # It loads scikit-learn.

        unused = unused_by(methods)
        return self.arguments([name for name in OF_A_COMPARISON if name not in unused])


class Running(NamedTuple):
    """A long job, so that a reloaded page can start it again."""

    kind: str  # "screen", "verdict", or the trait of an answer
    request: Request
    arguments: dict[str, Any]


class Answer(NamedTuple):
    data_key: str
    signature: str
    literals: dict[str, Any]  # the arguments, to set the controls by after a reload
    found: Any
    code: str


class Screened(NamedTuple):
    request: Request
    result: "Result"
    loading_code: str

    @property
    def key(self) -> str:
        """It stays the same when the verdict arrives."""
        return repr((self.request, self.result.headline, bool(self.result.reduced_from)))


class Refinement(NamedTuple):
    """What is shown of a result."""

    cutoff: float = 0.0
    n_best: int = 10
    keyword: str = ""


class CohortCalls(NamedTuple):
    """The locked panel's calls on a cohort."""

    on_holdout: bool
    choices: dict[str, Any]
    calls: pd.DataFrame
    validation: "Validation | None"  # if the cohort has labels
    n_looks: int = 0  # how many panels have been validated on it


class LockedFrom(NamedTuple):
    """Where a panel was locked from."""

    question: tuple[str, ...]
    row: int
    members: list[str]

    @classmethod
    def of(cls, result: "Result", row: int) -> "LockedFrom":
        question = result.origin.hash, *result.outcome.names, repr(result.settings)
        return cls(question, row, result.panel(row))
