"""The report of what is on screen. The browser draws the figures of the zip."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from kscreen.app.assay import origin_of
from kscreen.app.jobs import Action, Activity
from kscreen.app.session import Session
from kscreen.app.widgets.page import Page
from kscreen.validation.wording import about_tries

if TYPE_CHECKING:
    from kscreen.report.content import Content


def save_report(session: Session, page: Page, guarded: Callable[..., Any], is_zip: bool) -> None:
    jobs = session.jobs

    def pack(content: "Content", svgs: dict[str, bytes]) -> Action:
        from kscreen.report.submission import zip_of

        return partial(page.save_file, "submission.zip", zip_of(content, svgs))

    def job() -> Action:  # It reads the session late, so that it has a verdict that was on its way.
        from kscreen.report.page import page_of
        from kscreen.report.submission import require_repeatable

        content = _content(session)
        if not is_zip:
            return partial(page.save_file, "report.html", page_of(content).encode())
        require_repeatable(content)
        drawn = guarded(
            lambda svgs: jobs.start(Activity("Packing the zip"), partial(pack, content, svgs))
        )
        return partial(page.draw_svgs, content.figures, drawn)

    if session.outcome and not jobs.is_busy:
        jobs.start(Activity("Writing the report"), job)


def _content(session: Session) -> "Content":
    """Add whatever the other tabs hold that is of this result, and of the picked panel."""
    from kscreen.report.content import Content

    assert session.outcome
    result, request, row = session.outcome.result, session.outcome.request, session.picked or 0
    study, panel, trialled = result.study, session.locked, session.trialled
    is_own = panel and len(result.scores) and session.locked_from == origin_of(result, row)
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
        and methods.data_key == request.data_key
        and all(
            methods.literals.get(name) == value for name, value in request.of_comparison.items()
        )
        and methods.literals.keys() & vars(study.settings)
        <= {*request.of_comparison, "folds", "repeats"}
    )
    sources = [session.outcome.key, *[repr(panel)] * bool(is_own)]
    return Content.of(
        result,
        row,
        panel if is_own else None,
        validation,
        methods.found if methods and is_alike else None,
        risk.found if risk and risk.source in sources else None,
        tuple(remarks),
    )
