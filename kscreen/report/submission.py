"""The zip for a submission: the report, its tables and figures, the panel, and a script."""

import io
import zipfile
from collections.abc import Mapping

import pandas as pd

from kscreen.errors import InputError, SamplesInFileError
from kscreen.explore.annotate import annotate
from kscreen.io.export import table_bytes
from kscreen.report.content import Content
from kscreen.report.methods_text import methods_text
from kscreen.report.page import page_of
from kscreen.report.script import script_for
from kscreen.screening.calls import classes_of
from kscreen.screening.usage import marker_usage

_ABOUT = {
    "report.html": "The report. It opens in a browser, offline.",
    "methods.txt": "The methods paragraph and its references.",
    "reproduce.py": (
        "Repeats the screen, and checks it against tables/panels.csv. Run it in the folder of "
        "the data files, or give their paths."
    ),
    "panel.json": "The chosen panel, locked, for kscreen.load_panel.",
    "tables/panels.csv": "Every panel that was kept, with its screening scores.",
    "tables/samples.csv": (
        "Each analysed sample's class, and its fold in each repeat of the screen."
    ),
    "tables/quality.csv": "The check of each sample's quality.",
    "tables/markers.csv": "The markers of the good panels, with their genes.",
    "tables/nested_predictions.csv": (
        "Out-of-fold scores of the whole procedure, in each repeat. The verdict's estimate rests "
        "on them."
    ),
    "tables/screening_predictions.csv": (
        "Out-of-fold calls of the chosen panel. They are optimistic, since these samples chose it."
    ),
    "tables/validation.csv": "The locked panel's measures on new samples.",
    "tables/validation_predictions.csv": "Its calls on them.",
    "tables/gene_sets.csv": "Over-represented GO processes.",
    "tables/methods.csv": "The comparison of methods.",
    "tables/hazard_ratios.csv": "The Cox model.",
}


def require_repeatable(content: Content) -> None:
    if content.result.partial:
        raise InputError("A screen that was stopped cannot be reproduced. Let it finish first.")


def zip_of(content: Content, svgs: Mapping[str, bytes], with_samples: bool = False) -> bytes:
    require_repeatable(content)
    paragraph, references = methods_text(content)
    numbered = (f"[{at}] {reference}\n" for at, reference in enumerate(references, 1))
    files: dict[str, str | bytes] = {
        "report.html": page_of(content),
        "methods.txt": f"{paragraph}\n\n{''.join(numbered)}",
        "reproduce.py": script_for(content.result),
    }
    known = "name" if content.has_names else "number"
    notes = [
        f"The tables {known} the samples, and hold none of their measurements. The plot of the "
        "markers shows some."
    ]
    if content.panel:
        try:
            files["panel.json"] = content.panel.as_bytes(with_samples)
            notes += content.panel.notes[1:]
        except SamplesInFileError as error:
            notes.append(f"There is no panel.json. {error.reason}")
        except InputError as error:
            notes.append(str(error))
    files |= {
        f"tables/{name}.csv": table_bytes(table, "csv") for name, table in _tables(content).items()
    }
    lines = [
        *(f"{name}: {_ABOUT[name]}" for name in files),
        *(["figures/: Each figure as SVG."] if svgs else []),
    ]
    files["README.txt"] = "\n".join([*lines, "", *notes, ""])
    files |= {f"figures/{name}.svg": svg for name, svg in svgs.items()}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return buffer.getvalue()


def _tables(content: Content) -> dict[str, pd.DataFrame]:
    result, classes = content.result, classes_of(content.result).to_frame("actual")

    def by_repeat(table: pd.DataFrame, title: str) -> pd.DataFrame:
        return content.by_sample(classes.join(table.rename(columns=lambda at: f"{title} {at + 1}")))

    tables = {"samples": by_repeat(result.repeated_folds, "fold in repeat")}
    tables["quality"] = content.quality
    if result.verdict and not result.verdict.nested_scores.empty:
        tables["nested_predictions"] = by_repeat(result.verdict.nested_scores, "score in repeat")
    if content.panel:
        usage = marker_usage(result).drop(columns="symbol", errors="ignore")
        tables["markers"] = usage.join(annotate(usage.index, result.data).dropna(axis=1, how="all"))
        tables["screening_predictions"] = content.calls.iloc[:, :3]
    if content.validation:
        tables |= {
            "validation": content.validation.table,
            "validation_predictions": content.by_sample(
                content.validation.calls, content.validation.numbers
            ),
        }
    if content.enrichment:
        tables["gene_sets"] = content.enrichment.table
    if content.comparison and content.comparison.methods:
        tables["methods"] = content.comparison.for_export().set_index("Method")
    if content.survival:
        tables["hazard_ratios"] = content.survival.hazard_ratios
    return {"panels": result.for_export()} | {
        name: table.reset_index() for name, table in tables.items()
    }
