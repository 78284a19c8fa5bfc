"""The report of what is on screen. The browser draws the figures of the zip."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from kscreen.app.jobs import Action, Activity, Message
from kscreen.app.session import Session
from kscreen.app.widgets.page import Page
from kscreen.errors import SamplesInFileError
from kscreen.report.content import Content, is_comparison_of, is_survival_of
from kscreen.report.page import page_of
from kscreen.report.submission import require_repeatable, zip_of
from kscreen.settings import OF_A_COMPARISON
from kscreen.validation.wording import about_tries


def save_report(
    session: Session,
    page: Page,
    guarded: Callable[..., Any],
    is_zip: bool,
    has_names: bool = False,
    with_samples: bool = False,
) -> None:
    """What could identify a patient goes in only at a second click."""
    jobs = session.jobs
    again = partial(
        save_report, session, page, guarded, is_zip, has_names=has_names, with_samples=with_samples
    )

    def save(content: Content, name: str, file: bytes) -> None:
        page.save_file(name, file)
        news, offers = [f"Saved {name}.", *_surprises(session, content)], []
        if not has_names:
            news.append("Its samples are numbered, not named.")
            offers.append(("Save with sample names", partial(again, has_names=True)))
        if (
            is_zip
            and content.panel
            and content.panel.fitted.model.holds_samples
            and not with_samples
        ):
            news.append(
                f"It has no panel.json. {SamplesInFileError(content.panel.classifier).reason}"
            )
            offers.append(("Save with patients' values", partial(again, with_samples=True)))
        jobs.message = Message("info", " ".join(news), tuple(offers))

    def pack(content: Content, svgs: dict[str, bytes]) -> Action:
        return partial(save, content, "submission.zip", zip_of(content, svgs, with_samples))

    def job() -> Action:  # It reads the session late, so that it has a verdict that was on its way.
        content = replace(_content(session), has_names=has_names)
        if not is_zip:
            return partial(save, content, "report.html", page_of(content).encode())
        require_repeatable(content)
        drawn = guarded(
            lambda svgs: jobs.start(Activity("Packing the zip"), partial(pack, content, svgs))
        )
        return partial(page.draw_svgs, content.figures, drawn)

    if session.screened and not jobs.is_busy:
        jobs.start(Activity("Writing the report"), job)


def _surprises(session: Session, content: Content) -> Iterator[str]:
    if session.staleness:
        yield f"{session.staleness} The report is of that result: {content.result.description}"
    if content.row != (session.picked or 0):
        yield f"The report is on the panel that you locked, from row {content.row + 1:,}."
    if session.locked and (not content.panel or content.panel.key != session.locked.key):
        yield (
            "The report is of the screen and its picked panel. What you have locked is another, so "
            "it and its validation are left out: save them on the Panel tab."
        )


def _content(session: Session) -> Content:
    """Add what the other tabs hold of this result, and of its locked or else its picked panel."""

    assert session.screened
    result, request = session.screened.result, session.screened.request
    is_own = session.locked_row is not None
    row = (session.locked_row if is_own else session.picked) or 0
    panel, cohort_calls = session.locked, session.cohort_calls
    validation = cohort_calls.validation if is_own and cohort_calls else None
    remarks = (
        [about_tries(session.n_tried, result.verdict)]
        if result.verdict and session.n_tried > 1
        else []
    )
    if cohort_calls and validation and cohort_calls.n_looks > 1:
        remarks.append(
            f"{cohort_calls.n_looks} panels were tested on the validation samples, so the best is "
            "optimistic."
        )
    methods, risk = session.methods, session.survival
    is_alike = False
    if methods and is_comparison_of(methods.found, result):
        own = request.of_comparison(methods.literals["methods"])
        is_alike = own == {
            name: value
            for name, value in methods.literals.items()
            if name in own or name in OF_A_COMPARISON
        }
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
