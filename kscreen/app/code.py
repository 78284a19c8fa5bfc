"""The lines of Python that reproduce what is on screen."""

from collections.abc import Mapping

from kscreen.app.records import Outcome, Refinement
from kscreen.common.words import keywords

IMPORT = "import kscreen as ks\n"
_WIDTH = 96


def call_code(target: str, function: str, first: object, options: Mapping[str, object]) -> str:
    """Return an assignment from a call of the library, on as many lines as it needs."""
    lines = [f"{target} = ks.{function}({first},"]
    for argument in (keywords({name: value}) for name, value in options.items()):
        if len(lines[-1]) + len(argument) > _WIDTH:
            lines.append("   ")
        lines[-1] += f" {argument},"
    return "\n".join(lines).removesuffix(",") + ")"


def result_code(outcome: Outcome) -> str:
    """Return the lines that follow the loading of the data."""
    result, lines = outcome.result, []
    options = {"positive": result.study.positive, "negative": result.study.negative}
    options |= result.settings.recorded() | result.settings.changed()
    if outcome.request.data_key:  # Otherwise it was opened from a file.
        lines.append(
            call_code("result", "analyze" if result.verdict else "screen", "data", options)
        )
    if result.reduced_from:
        lines.append("result = ks.reduce(result)")
    return "\n".join(lines)


def code_for(outcome: Outcome, refinement: Refinement) -> str:
    result = outcome.result
    lines = [IMPORT, outcome.loading_code, *filter(None, [result_code(outcome)])]
    lines.append("table = result.table")
    if refinement.keyword.strip():
        lines.append(f"table = table.loc[result.rows_with({refinement.keyword!r})]")
    if refinement.cutoff > result.settings.cutoff:
        score = f"table[{result.study.metric.column!r}].round(4)"
        lines.append(f"table = table[{score} >= {refinement.cutoff:.4g}]")
    return "\n".join(lines)
