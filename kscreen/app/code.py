"""The lines of Python that reproduce what is on screen."""

from collections.abc import Mapping

from kscreen.app.records import Refinement, Screened

IMPORT = "import kscreen as ks\n"
_WIDTH = 88


def call_code(function: str, *first: object, options: Mapping[str, object] | None = None) -> str:
    """Return a call of the library, on as many lines as it needs. `first` are code already."""
    arguments = [*first, *(f"{name}={value!r}" for name, value in (options or {}).items())]
    lines = [f"ks.{function}("]
    for at, argument in enumerate(map(str, arguments)):
        if at and len(lines[-1]) + len(argument) > _WIDTH:
            lines.append("   ")
        lines[-1] += f" {argument}," if at else f"{argument},"
    return "\n".join(lines).removesuffix(",") + ")"


def result_code(screened: Screened) -> str:
    """Return the lines that follow the loading of the data."""
    result, lines = screened.result, []
    options = {"positive": result.outcome.positive, "negative": result.outcome.negative}
    options |= result.settings.recorded() | result.settings.changed()
    if screened.request.data_key:  # Otherwise it was opened from a file.
        function = "analyze" if result.verdict else "screen"
        lines.append(f"result = {call_code(function, 'data', options=options)}")
    if result.reduced_from:
        lines.append("result = ks.reduce(result)")
    return "\n".join(lines)


def code_for(screened: Screened, refinement: Refinement) -> str:
    result = screened.result
    lines = [IMPORT, screened.loading_code, *filter(None, [result_code(screened)])]
    lines.append("table = result.table")
    if refinement.keyword.strip():
        lines.append(f"table = table.loc[result.rows_with({refinement.keyword!r})]")
    if refinement.cutoff > result.settings.cutoff:
        score = f"table[{result.metric.column!r}].round(4)"
        lines.append(f"table = table[{score} >= {refinement.cutoff:.4g}]")
    return "\n".join(lines)
