"""Questions that are one call of the library on the data in use, and their kept answers."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from kscreen.app.code import call_code
from kscreen.app.jobs import Action, Activity, offer
from kscreen.app.loading import Loaded
from kscreen.app.records import Answer, Running
from kscreen.app.session import Session
from kscreen.data.dataset import Dataset
from kscreen.errors import ChoiceError
from kscreen.preprocess.automatic import resolved
from kscreen.sampling.selection import Selection
from kscreen.screening.identity import annotation_of
from kscreen.settings import AUTO, OPTIONS, Settings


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
    takes_data: bool = True


def ask(session: Session, trait: str, question: Question, **settled: str) -> None:
    """Keep the answer in a trait of the session."""
    jobs, loaded = session.jobs, session.loaded if question.takes_data else None
    if jobs.is_busy or (question.takes_data and not loaded):
        return
    arguments, data_key = question.arguments(), loaded.key if loaded else ""
    named = {name: each for name, each in arguments.items() if isinstance(each, Named)}
    literals = {name: each for name, each in arguments.items() if name not in named}

    def job() -> Action:
        values = literals | settled | {name: each.value() for name, each in named.items()}
        first: list[Any] = [values.pop("data", loaded.data)] if loaded else []
        chosen = _resolved_options(first[0], literals) if loaded else {}
        if "positive" not in literals:  # Otherwise the call settles them alike, and says how.
            values |= chosen
        how: dict[str, Any] = {}
        if question.is_spread and loaded:
            how = session.how_to_run((data_key, annotation_of(loaded.data), _signature(arguments)))
        elif question.is_long:
            how = {"progress": jobs.report, "cancel": jobs.cancelled}
        try:
            found = question.call(*first, **values, **how)
        except ChoiceError as choice:
            return offer(jobs, choice, partial(ask, session, trait, question, **settled))
        if how.get("checkpoint") and not jobs.cancelled.is_set():
            with suppress(OSError):
                how["checkpoint"].unlink()
        code = _code(question, loaded, arguments | settled | chosen)
        answer = Answer(data_key, _signature(arguments), literals, found, code)
        return partial(setattr, session, trait, answer)

    running = Running(trait, session.request, literals)
    jobs.start(Activity(question.doing, can_cancel=question.is_long, running=running), job)


def is_stale(session: Session, trait: str, question: Question) -> bool:
    if not (answer := getattr(session, trait)):
        return False
    data_key = (session.loaded and session.loaded.key) if question.takes_data else ""
    return bool(answer.data_key != data_key or answer.signature != _signature(question.arguments()))


def _code(question: Question, loaded: Loaded | None, arguments: dict[str, Any]) -> str:
    lines = [each.preamble for each in arguments.values() if isinstance(each, Named)]
    first = [arguments.pop("data", "data")] if loaded else []
    lines.append(f"found = {call_code(question.call.__name__, *first, options=arguments)}")
    return "\n".join(filter(None, [loaded.code if loaded else "", *lines]))


def _signature(arguments: dict[str, Any]) -> str:
    return repr([(name, getattr(value, "key", value)) for name, value in arguments.items()])


def _resolved_options(data: Dataset, arguments: dict[str, Any]) -> dict[str, Any]:
    """Return a value for each of the arguments that is "auto", for the code to show."""
    options = {name: value for name, value in arguments.items() if name in OPTIONS}
    if not (open_options := [name for name, value in options.items() if value == AUTO]):
        return {}
    # A comparison's folds and repeats are its own.
    settings = Settings(**{name: options[name] for name in options.keys() - {"folds", "repeats"}})
    rows = np.arange(len(data.matrix))
    if "positive" in arguments:
        selection = Selection.of(data, arguments["positive"], arguments["negative"], settings)
        rows, settings = selection.samples.rows, selection.settings
    settings = resolved(data, rows, settings, [])
    return {name: getattr(settings, name) for name in open_options}
