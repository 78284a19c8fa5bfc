"""The report as one HTML file that asks for nothing else."""

from datetime import date
from importlib.metadata import version
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from kscreen.common.words import title_of_column
from kscreen.data.symbols import brief, with_labels
from kscreen.explore.annotate import SITES, panel_links
from kscreen.plots import CONFIG
from kscreen.report.content import Content
from kscreen.report.methods_text import methods_text
from kscreen.sampling.quality import summary_of, worst_first
from kscreen.screening.members import contributions
from kscreen.screening.usage import marker_usage

_PANELS_LISTED, _ROWS, _MOST_FLAGGED = 15, 10, 30
_TEMPLATES = Environment(
    loader=PackageLoader("kscreen.report", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)


def page_of(content: Content) -> str:
    result, validation, comparison = content.result, content.validation, content.comparison
    score, tables = result.metric.column, {"flow": _cells(content.flow)}
    if len(result.scores):
        best = result.rows(slice(_PANELS_LISTED), labelled=True).rename(
            columns={score: f"Screening {score}"}
        )
        tables["panels"] = _cells(best.set_axis(best.index + 1).rename_axis("Row"), ".4f")
        tables["usage"] = _cells(with_labels(marker_usage(result).head(_ROWS)), ".0%")
        tables["members"] = _cells(with_labels(contributions(*content.chosen)))
    flagged = worst_first(content.quality)
    tables["quality"] = _cells(
        flagged.filter(["Class", "flag", "copy_of"]).head(_MOST_FLAGGED).dropna(axis=1, how="all")
    )
    if validation:
        tables["validation"] = _cells(validation.table, ".2f")
    if content.enrichment:
        tables["sets"] = _cells(content.enrichment.table.head(_ROWS), ".3g")
    if comparison and comparison.methods:
        titles = {"difference": "Difference in bAcc", "p_adjusted": "Its p, adjusted"}
        tests = comparison.tests()[list(titles)].rename(columns=titles)
        tables["methods"] = _cells(
            comparison.table.drop(columns="Seconds")
            .round({"Features": 0})
            .astype({"Features": int})
            .join(tests)
        )
    if content.survival:
        tables["hazards"] = _cells(content.survival.hazard_ratios, ".3g")
    methods, references = methods_text(content)
    return _TEMPLATES.get_template("page.html.j2").render(
        content=content,
        result=result,
        data=result.data,
        tables=tables,
        quality=summary_of(content.quality)
        + (f" The first {_MOST_FLAGGED} are listed." if len(flagged) > _MOST_FLAGGED else ""),
        genes=content.genes.dropna(subset="symbol").fillna("").to_dict("index"),
        brief=brief,
        sites=SITES,
        panel_links=panel_links(content.genes),
        methods=methods,
        references=references,
        figures={name: figure.to_json() for name, figure in content.figures.items()},
        config=CONFIG | {"displayModeBar": False},
        plotly=get_plotlyjs() if content.figures else "",
        written=f"{date.today().isoformat()}, by kscreen {version('kscreen')}",
    )


def _cells(table: pd.DataFrame, form: str = ".3f") -> dict[str, Any]:
    def text(cell: object) -> str:
        if cell is None or cell != cell:
            return ""
        return format(cell + 0.0, form) if isinstance(cell, float) else str(cell)

    return {
        "titles": [
            title_of_column(str(title)) for title in (table.index.name or "", *table.columns)
        ],
        "is_number": [False, *(dtype.kind in "fiu" for dtype in table.dtypes)],
        "rows": [list(map(text, row)) for row in table.itertuples()],
    }
