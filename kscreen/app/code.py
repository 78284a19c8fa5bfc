"""The lines of Python that reproduce what is on screen."""

from kscreen.app.session import Outcome, Refinement


def code_for(outcome: Outcome, refinement: Refinement) -> str:
    result = outcome.result
    options = {"positive": result.study.positive, "negative": result.study.negative}
    options |= result.settings.changed()
    arguments = ", ".join(f"{name}={value!r}" for name, value in options.items())
    lines = ["import kscreen as ks", "", outcome.loading_code]
    lines.append(f"result = ks.screen(data, {arguments})")
    if result.reduced_from:
        lines.append("result = ks.reduce(result)")
    lines.append("table = result.table")
    if refinement.keyword.strip():
        lines.append(f"table = table.loc[result.rows_with({refinement.keyword!r})]")
    if refinement.cutoff > result.settings.cutoff:
        score = f"table[{result.study.metric.column!r}].round(4)"
        lines.append(f"table = table[{score} >= {refinement.cutoff:.4g}]")
    return "\n".join(lines)
