"""The lines of Python that reproduce what is on screen."""

from kscreen.app.records import Compared, Outcome, Refinement
from kscreen.common.words import keywords

IMPORT = "import kscreen as ks\n"


def code_for_comparison(compared: Compared) -> str:
    options = compared.arguments | {"methods": compared.comparison.methods}
    return "\n".join(
        [
            IMPORT,
            compared.loading_code,
            f"comparison = ks.compare_rankers(data, {keywords(options)})",
        ]
    )


def result_code(outcome: Outcome) -> str:
    """Return the lines that follow the loading of the data."""
    result, lines = outcome.result, []
    options = {"positive": result.study.positive, "negative": result.study.negative}
    options |= result.settings.changed()
    if outcome.request.data_key:  # Otherwise it was opened from a file.
        lines.append(
            f"result = ks.{'analyze' if result.verdict else 'screen'}(data, {keywords(options)})"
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
