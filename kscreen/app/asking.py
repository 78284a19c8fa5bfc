"""Questions that are one call of the library on the data in use, and their kept answers."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from kscreen.app.jobs import Action, Activity
from kscreen.app.records import Answer
from kscreen.app.session import Session
from kscreen.words import keywords


class Named(NamedTuple):
    """An argument that is no literal: how to write it, and how to work it out."""

    code: str
    value: Callable[[], Any]
    key: object  # changes whenever the value would

    def __repr__(self) -> str:
        return self.code


class Question(NamedTuple):
    trait: str  # of the session, which keeps the answer
    doing: str
    call: Callable[..., Any]
    arguments: Callable[[], dict[str, Any]]
    is_long: bool = False  # whether the call takes `progress` and `cancel`


def ask(session: Session, question: Question) -> None:
    jobs, loaded = session.jobs, session.loaded
    if jobs.is_busy or not loaded:
        return
    arguments = question.arguments()

    def job() -> Action:
        given = {
            name: value.value() if isinstance(value, Named) else value
            for name, value in arguments.items()
        }
        extras = {"progress": jobs.report, "cancel": jobs.cancelled} if question.is_long else {}
        found = question.call(given.pop("data", loaded.data), **given, **extras)
        shown = dict(arguments)
        data = shown.pop("data", "data")
        call = f"found = ks.{question.call.__name__}({data}, {keywords(shown)})"
        literals = {name: each for name, each in shown.items() if not isinstance(each, Named)}
        answer = Answer(
            loaded.key, _signature(arguments), literals, found, f"{loaded.code}\n{call}"
        )
        return partial(setattr, session, question.trait, answer)

    jobs.start(Activity(question.doing, can_cancel=question.is_long), job)


def is_stale(session: Session, question: Question) -> bool:
    answer, loaded = getattr(session, question.trait), session.loaded
    asked = loaded and (loaded.key, _signature(question.arguments()))
    return bool(answer) and (answer.data_key, answer.signature) != asked


def _signature(arguments: dict[str, Any]) -> str:
    return repr([(name, getattr(value, "key", value)) for name, value in arguments.items()])
