"""The jobs of the Screen tab: the screen, its verdict, and Reduce."""

from dataclasses import replace
from functools import partial
from typing import Any

from kscreen.app.jobs import Action, Activity, Message
from kscreen.app.records import (
    Outcome,
    Running,
)
from kscreen.app.session import Session
from kscreen.errors import TooSlowError
from kscreen.screening.plan import Workload
from kscreen.screening.reduce import reduce
from kscreen.screening.screen import carry_out, venue_for
from kscreen.screening.study import Study
from kscreen.settings import OPTIONS
from kscreen.validation.analyze import add_verdict, workload_of

# They pick no other winner.
_IDLE_OPTIONS = {"cutoff", "keep", "prior_list"}


def resume(session: Session, running: Running) -> None:
    """Go on with what a reload stopped. A section does that itself, once it is seen."""
    if not session.loaded or running.request.data_key != session.loaded.key:
        return
    if running.kind == "screen":
        session.request = running.request
        analyze(session, insist=True, **running.arguments)  # It is timed only once.
    elif running.kind != "verdict":
        session.interrupted = running
    elif session.outcome and session.outcome.request == running.request:
        judge(session)


def analyze(session: Session, insist: bool = False, verdict: bool = True, **changes: Any) -> None:
    if session.jobs.is_busy or not session.loaded:
        return
    session.change_settings(**changes)
    jobs, loaded, request = session.jobs, session.loaded, session.request
    settings = replace(request.settings, time_limit=None) if insist else request.settings

    def job() -> Action:
        study = Study.from_data(loaded.data, request.positive, request.negative, settings)
        try:
            with venue_for(study, session.client, session.checkpoint_for(request)):
                more = workload_of(study) if verdict else Workload()
                result = carry_out(study, more, jobs.report, jobs.cancelled)
        except TooSlowError as refusal:
            return partial(_offer_ways_on, session, refusal)
        if not result.n_screened:
            return partial(jobs.inform, result.headline)
        return partial(_show_new, session, Outcome(request, result, loaded.code), verdict)

    jobs.overtake()
    running = Running("screen", request, {"verdict": verdict})
    jobs.start(Activity("Screening panels", can_cancel=True, running=running), job)


def _show_new(session: Session, outcome: Outcome, verdict: bool) -> None:
    study = outcome.result.study
    options = study.settings.recorded(OPTIONS.keys() - _IDLE_OPTIONS)
    session.tried |= {
        (
            study.data_hash,
            study.positive,
            study.negative,
            repr(options),
        )
    }
    if verdict and not outcome.result.partial:
        _start_judging(session, outcome)
    session.show(outcome)


def judge(session: Session) -> None:
    if session.outcome and not session.jobs.activity:
        _start_judging(session, session.outcome)


def _start_judging(session: Session, outcome: Outcome) -> None:
    jobs = session.jobs

    def job() -> Action:
        judged = add_verdict(
            outcome.result,
            progress=jobs.report,
            cancel=jobs.cancelled,
            client=session.client,
            checkpoint=session.checkpoint_for(outcome.request),
        )

        def show() -> None:
            if session.outcome is outcome:
                session.outcome = outcome._replace(result=judged)

        return show

    jobs.start(
        Activity(
            "Testing on shuffled labels and held-out samples",
            can_cancel=True,
            is_background=True,
            running=Running("verdict", outcome.request, {}),
        ),
        job,
    )


def _offer_ways_on(session: Session, refusal: TooSlowError) -> None:
    offers = []
    if top_x := refusal.top_x_that_fits:
        offers.append((f"Use Top_X {top_x:,}", partial(analyze, session, top_x=top_x)))
    if refusal.offers_beam:
        offers.append(("Beam search (not exhaustive)", partial(analyze, session, search="beam")))
    if refusal.fits_without_verdict:
        offers.append(("Screen with no verdict", partial(analyze, session, verdict=False)))
    offers.append(("Run anyway", partial(analyze, session, insist=True)))
    session.jobs.message = Message("error", refusal.reason, tuple(offers))


def lower_cutoff(session: Session) -> None:
    if session.outcome:
        analyze(session, cutoff=session.outcome.result.reachable_cutoff)


def reduce_panels(session: Session) -> None:
    if session.jobs.is_busy:
        return

    def job() -> Action:  # It reads the outcome late, so that Undo keeps a verdict on its way.
        if not (outcome := session.outcome):
            return lambda: None
        return partial(
            session.show, outcome._replace(result=reduce(outcome.result)), keeps_refinement=True
        )

    session.jobs.start(Activity("Reducing panels"), job)
