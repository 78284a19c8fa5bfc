"""The jobs of the Compare tab."""

from functools import partial
from typing import Any

from kscreen.app.code import call_code
from kscreen.app.jobs import Action, Activity
from kscreen.app.records import Compared, Planned
from kscreen.app.session import Session
from kscreen.errors import SettingsError
from kscreen.ranking.comparison import compare_rankers
from kscreen.ranking.power import power
from kscreen.settings import RANKING


def ranking_arguments(session: Session, of_all_classes: bool) -> dict[str, Any]:
    request = session.request
    return request.options(RANKING) if of_all_classes else request.arguments(RANKING)


def compare(session: Session, methods: list[str], of_all_classes: bool) -> None:
    jobs, loaded = session.jobs, session.loaded
    if jobs.is_busy or not loaded:
        return
    if not methods:
        raise SettingsError("Tick at least one ranker.")
    arguments = ranking_arguments(session, of_all_classes)

    def job() -> Action:
        found = compare_rankers(
            loaded.data, methods=methods, progress=jobs.report, cancel=jobs.cancelled, **arguments
        )
        options = arguments | found.options | {"methods": found.methods}
        code = f"{loaded.code}\n{call_code('comparison', 'compare_rankers', 'data', options)}"
        return partial(setattr, session, "compared", Compared(loaded.key, arguments, found, code))

    jobs.start(Activity("Comparing rankers", can_cancel=True), job)


def plan(session: Session, method: str, sizes: str) -> None:
    jobs, words = session.jobs, sizes.replace(",", " ").replace(";", " ").split()
    if jobs.is_busy:
        return
    if not words or not all(map(str.isdecimal, words)):
        raise SettingsError("Give the class sizes as whole numbers, such as 20, 40, 80.")

    def job() -> Action:
        counts = sorted(set(map(int, words)))
        table = power(method, sizes=counts, progress=jobs.report, cancel=jobs.cancelled)
        return partial(setattr, session, "planned", Planned(method, table) if len(table) else None)

    jobs.start(Activity("Simulating markers", can_cancel=True), job)
