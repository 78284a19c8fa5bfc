"""The jobs of the Screen tab: the screen, its verdict, and Reduce."""

from functools import partial
from typing import Any

from kscreen.app.jobs import Action, Activity, Message
from kscreen.app.records import Request, Running, Screened
from kscreen.app.session import Session
from kscreen.errors import TooSlowError
from kscreen.screening.reduce import reduce
from kscreen.screening.result import Result
from kscreen.screening.screen import screen
from kscreen.settings import OPTIONS
from kscreen.validation import analyze as library

# They pick no other winner.
_IDLE_OPTIONS = {"cutoff", "keep", "prior_list"}


def resume(session: Session, running: Running) -> None:
    """Go on with what a reload stopped. A section does that itself, once it is seen."""
    if running.request.data_key != (session.loaded.key if session.loaded else ""):
        return
    if running.kind == "screen":
        session.request = running.request
        analyze(session, insist=True, **running.arguments)  # It is timed only once.
    elif running.kind != "verdict":
        session.interrupted = running
    elif session.screened and session.screened.request == running.request:
        judge(session)


def analyze(session: Session, insist: bool = False, verdict: bool = True, **changes: Any) -> None:
    if session.jobs.is_busy or not session.loaded:
        return
    session.change_settings(**changes)
    jobs, loaded, request = session.jobs, session.loaded, session.request
    options = request.settings.changed()
    if insist:
        options["time_limit"] = None
    shown, gives_way = None, False

    def show_table(result: Result) -> None:
        nonlocal shown, gives_way
        shown = Screened(request, result, loaded.code)
        jobs.go_on(_judging(request), partial(_show_new, session, shown))
        if gives_way := jobs.n_queued > 0:  # What was asked for meanwhile goes before the verdict.
            jobs.cancel()

    def job() -> Action:
        call = partial(library.analyze, on_table=show_table) if verdict else screen
        how = session.how_to_run(request)
        try:
            result = call(
                loaded.data, request.positive, negative=request.negative, **how, **options
            )
        except TooSlowError as refusal:
            return partial(_offer_ways_on, session, refusal)
        if gives_way:
            return partial(judge, session)
        if shown:
            return partial(_show_verdict, session, shown, result)
        if not result.n_screened:
            return partial(jobs.inform, result.headline)
        return partial(_show_new, session, Screened(request, result, loaded.code))

    jobs.overtake()
    running = Running("screen", request, {"verdict": verdict})
    jobs.start(Activity("Screening panels", can_cancel=True, running=running), job)


def judge(session: Session) -> None:
    if not (screened := session.screened) or session.jobs.activity:
        return

    def job() -> Action:
        if session.screened is not screened:  # Another table has taken its place.
            return lambda: None
        judged = library.add_verdict(screened.result, **session.how_to_run(screened.request))
        return partial(_show_verdict, session, screened, judged)

    session.jobs.start(_judging(screened.request), job)


def _judging(request: Request) -> Activity:
    title, running = (
        "Testing on shuffled labels and held-out samples",
        Running("verdict", request, {}),
    )
    return Activity(title, can_cancel=True, is_background=True, running=running)


def _show_new(session: Session, screened: Screened) -> None:
    result = screened.result
    options = result.settings.recorded(OPTIONS.keys() - _IDLE_OPTIONS)
    session.tried |= {(result.origin.hash, *result.outcome.names, repr(options))}
    session.show(screened)


def _show_verdict(session: Session, screened: Screened, judged: Result) -> None:
    if session.screened is screened:
        session.screened = screened._replace(result=judged)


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
    if session.screened:
        analyze(session, cutoff=session.screened.result.reachable_cutoff)


def reduce_panels(session: Session) -> None:
    if session.jobs.is_busy:
        return

    def job() -> Action:  # It reads the result late, so that Undo keeps a verdict on its way.
        if not (screened := session.screened):
            return lambda: None
        return partial(
            session.show, screened._replace(result=reduce(screened.result)), keeps_refinement=True
        )

    session.jobs.start(Activity("Reducing panels"), job)
