"""The report of what is on screen. The browser draws the figures of the zip."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from kscreen.app.jobs import Action, Activity
from kscreen.app.session import Session
from kscreen.app.widgets.page import Page
from kscreen.report.content import Content, is_survival_of
from kscreen.report.page import page_of
from kscreen.report.submission import require_repeatable, zip_of
from kscreen.validation.wording import about_tries


def save_report(session: Session, page: Page, guarded: Callable[..., Any], is_zip: bool) -> None:
    jobs = session.jobs

    def save(content: Content, name: str, file: bytes) -> None:
        page.save_file(name, file)
        jobs.inform(" ".join(_surprises(session, content)))

    def pack(content: Content, svgs: dict[str, bytes]) -> Action:

        return partial(save, content, "submission.zip", zip_of(content, svgs))

    def job() -> Action:  # It reads the session late, so that it has a verdict that was on its way.

        content = _content(session)
        if not is_zip:
            return partial(save, content, "report.html", page_of(content).encode())
        require_repeatable(content)
        drawn = guarded(
            lambda svgs: jobs.start(Activity("Packing the zip"), partial(pack, content, svgs))
        )
        return partial(page.draw_svgs, content.figures, drawn)

    if session.outcome and not jobs.is_busy:
        jobs.start(Activity("Writing the report"), job)


def _surprises(session: Session, content: Content) -> Iterator[str]:
    if session.staleness:
        yield f"{session.staleness} The report is of that result: {content.result.description}"
    if content.row != (session.picked or 0):
        yield f"The report is on the panel that you locked, from row {content.row + 1:,}."
    if session.locked and content.panel is not session.locked:
        yield (
            "The report is of the screen and its picked panel. What you have locked is another, so "
            "it and its validation are left out: save them on the Panel tab."
        )


def _content(session: Session) -> Content:
    """Add what the other tabs hold of this result, and of its locked or else its picked panel."""

    assert session.outcome
    result, request = session.outcome.result, session.outcome.request
    is_own = session.locked_row is not None
    row = (session.locked_row if is_own else session.picked) or 0
    study, panel, trialled = result.study, session.locked, session.trialled
    validation = trialled.validation if is_own and trialled else None
    remarks = (
        [about_tries(session.n_tried, result.verdict)]
        if result.verdict and session.n_tried > 1
        else []
    )
    if trialled and validation and trialled.n_looks > 1:
        remarks.append(
            f"{trialled.n_looks} panels were tested on the validation samples, so the best is "
            "optimistic."
        )
    methods, risk = session.methods, session.survival
    is_alike = (
        methods
        and methods.found.question[0] == study.data_hash
        and all(
            methods.literals.get(name) == value for name, value in request.of_comparison.items()
        )
        and methods.literals.keys() & vars(study.settings)
        <= {*request.of_comparison, "folds", "repeats"}
    )
    panel = panel if is_own else None
    return Content.of(
        result,
        row,
        panel,
        validation,
        methods.found if methods and is_alike else None,
        risk.found if risk and is_survival_of(risk.found, result, panel) else None,
        tuple(remarks),
    )
