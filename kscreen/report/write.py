"""Writes the report, or the zip."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import plotly.graph_objects as go

from kscreen.common.checks import as_switch
from kscreen.errors import InputError, SamplesInFileError
from kscreen.io.export import write_bytes
from kscreen.locking.validate import Validation, validate
from kscreen.report.content import Content
from kscreen.report.page import page_of
from kscreen.report.submission import require_repeatable, zip_of
from kscreen.screening.result import Result


def write_report(
    result: Result,
    path: str | PathLike[str],
    *,
    row: int = 0,
    panel: Any = None,
    cohort: Any = None,
    comparison: Any = None,
    survival: Any = None,
    figures: bool = True,
    sample_names: bool = False,
    with_samples: bool = False,
) -> None:
    """Write one HTML file that opens offline or, for a name that ends in .zip, a submission.

    The zip adds the tables, out-of-fold predictions, the locked panel, the figures as SVG and a
    script that reproduces the table.

    Args:
        result: From `analyze`, `screen` or `reduce`.
        path: The file.
        row: The chosen panel's place in the table, from 0.
        panel: That row as you locked it, if with a substitute or other options.
        cohort: New samples to validate it on, or the result of `validate`. By default, any holdout.
        comparison: From `compare`.
        survival: From `survival`.
        figures: False leaves the SVG files out of a zip. They need the extra `kaleido`.
        sample_names: Name the samples. By default they are numbered by their place in the matrix.
        with_samples: Let a zip hold a kNN or SVM panel, which consists of patients' marker values.

    Example:
        >>> result = ks.screen(ks.example("ALL1"), "T")
        >>> ks.write_report(result, "report.html")
    """
    is_zip = check_report_path(path := Path(path).expanduser(), figures)
    validation = cohort if isinstance(cohort, Validation) else None
    has_names = as_switch("sample_names", sample_names)
    content = Content.of(result, row, panel, validation, comparison, survival, (), has_names)
    if content.panel and not validation and (cohort is not None or content.panel.holdout):
        content = replace(content, validation=validate(content.panel, cohort))
    elif cohort is not None and not content.panel:
        raise InputError(
            "There is no panel to validate. Leave out the cohort, or lower the cutoff."
        )
    if not is_zip:
        write_bytes(page_of(content).encode(), path)
        return
    require_repeatable(content)
    if content.panel and content.panel.fitted.model.holds_samples and not with_samples:
        refusal = SamplesInFileError(content.panel.classifier)
        warnings.warn(f"The zip has no panel.json. {refusal}", stacklevel=2)
    try:
        svgs = _svgs(content.figures) if figures else {}
    except InputError as error:
        write_bytes(zip_of(content, {}, with_samples), path)
        raise InputError(f"{path} was written without its figures. {error}") from None
    write_bytes(zip_of(content, svgs, with_samples), path)


def check_report_path(path: Path, figures: bool) -> bool:
    """Return whether it is a zip. A long analysis can ask before it starts."""
    if path.suffix.lower() not in (".html", ".htm", ".zip"):
        raise InputError(f"Name the report .html, or .zip for a submission, not {path.name}.")
    if (is_zip := path.suffix.lower() == ".zip") and figures and not find_spec("kaleido"):
        raise InputError(
            'The figures of a zip need kaleido: python -m pip install "kscreen[kaleido]". Or save '
            "the zip from the dashboard, or give figures=False."
        )
    return is_zip


def _svgs(figures: Mapping[str, go.Figure]) -> dict[str, bytes]:
    import kaleido
    from kaleido.errors import ChromeNotFoundError

    with TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{name}.svg") for name in figures}
        jobs = [
            {"fig": figures[name], "path": path, "opts": {"format": "svg"}}
            for name, path in paths.items()
        ]
        try:  # By default it would fetch MathJax from the web.
            kaleido.write_fig_from_object_sync(jobs, kopts={"mathjax": False}, cancel_on_error=True)
        except ChromeNotFoundError:
            raise InputError(
                "The figures of a zip need Chrome or Chromium. Install one, or run "
                "plotly_get_chrome. Or save the zip from the dashboard, or give figures=False."
            ) from None
        return {name: path.read_bytes() for name, path in paths.items()}
