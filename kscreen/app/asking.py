"""Questions that are one call of the library on the data in use, and their kept answers."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from kscreen.app.code import call_code
from kscreen.app.jobs import Action, Activity, offer
from kscreen.app.records import Answer, Running
from kscreen.app.resolving import resolved_options
from kscreen.app.session import Session
from kscreen.errors import ChoiceError
from kscreen.screening.identity import annotation_of


class Named(NamedTuple):
    """An argument that is no literal: how to write it, and how to work it out."""

    code: str
    value: Callable[[], Any]
    key: object  # changes whenever the value would
    preamble: str = ""  # the lines that the code needs

    def __repr__(self) -> str:
        return self.code


class Question(NamedTuple):
    """The argument "data" is the call's first. By default it is the data in use."""

    doing: str
    call: Callable[..., Any]
    arguments: Callable[[], dict[str, Any]]
    is_long: bool = False  # whether the call takes `progress` and `cancel`
    is_spread: bool = False  # and `client` and `checkpoint`


def ask(session: Session, trait: str, question: Question, **settled: str) -> None:
    """Keep the answer in a trait of the session."""
    jobs, loaded = session.jobs, session.loaded
    if jobs.is_busy or not loaded:
        return
    arguments = question.arguments()
    named = {name: each for name, each in arguments.items() if isinstance(each, Named)}
    literals = {name: each for name, each in arguments.items() if name not in named}
    written = {name: each for name, each in arguments.items() if name != "data"} | settled
    preamble = [loaded.code, *filter(None, (each.preamble for each in named.values()))]

    def job() -> Action:
        given = literals | settled | {name: each.value() for name, each in named.items()}
        data: Any = given.pop("data", loaded.data)
        chosen = resolved_options(data, literals)
        call = call_code(
            "found", question.call.__name__, named.get("data", "data"), written | chosen
        )
        extras: dict[str, Any] = (
            {"progress": jobs.report, "cancel": jobs.cancelled} if question.is_long else {}
        )
        if question.is_spread:
            asked = loaded.key, annotation_of(loaded.data), _signature(arguments)
            extras |= {"client": session.client, "checkpoint": session.checkpoint_for(asked)}
        try:
            found = question.call(data, **given | chosen, **extras)
        except ChoiceError as choice:
            return offer(jobs, choice, partial(ask, session, trait, question, **settled))
        if extras.get("checkpoint") and not jobs.cancelled.is_set():
            with suppress(OSError):
                extras["checkpoint"].unlink()
        answer = Answer(
            loaded.key, _signature(arguments), literals, found, "\n".join([*preamble, call])
        )
        return partial(setattr, session, trait, answer)

    running = Running(trait, session.request, literals)
    jobs.start(Activity(question.doing, can_cancel=question.is_long, running=running), job)


def is_stale(session: Session, trait: str, question: Question) -> bool:
    if not (answer := getattr(session, trait)):
        return False
    asked = session.loaded and (session.loaded.key, _signature(question.arguments()))
    return bool((answer.data_key, answer.signature) != asked)


def _signature(arguments: dict[str, Any]) -> str:
    return repr([(name, getattr(value, "key", value)) for name, value in arguments.items()])
