"""The lines of Python that reproduce a result."""

from kscreen.app.session import Outcome


def code_for(outcome: Outcome) -> str:
    request = outcome.request
    options = {"positive": request.positive, "negative": request.negative}
    arguments = ", ".join(f"{k}={v!r}" for k, v in (options | request.settings.changed()).items())
    lines = ["import kscreen as ks", "", outcome.loading_code]
    lines.append(f"result = ks.screen(data, {arguments})")
    if outcome.result.reduced_from:
        lines.append("result = ks.reduce(result)")
    return "\n".join([*lines, "result.table"])
