"""Find every small biomarker panel that separates two classes.

>>> import kscreen as ks
>>> result = ks.analyze(ks.example("ALL1"), positive="T")
>>> result.n_passed, result.verdict.signal
(120, True)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kscreen.errors import KscreenError as KscreenError

if TYPE_CHECKING:
    from kscreen import plots as plots
    from kscreen.app.dashboard import dashboard as dashboard
    from kscreen.comparing.catalogue import method as method
    from kscreen.comparing.compare import compare as compare
    from kscreen.comparing.findings import network_forest as network_forest
    from kscreen.comparing.forest.estimator import NetworkForest as NetworkForest
    from kscreen.comparing.forest.network import load_network as load_network
    from kscreen.comparing.ktsp import KTSP as KTSP
    from kscreen.comparing.panel_classifier import PanelClassifier as PanelClassifier
    from kscreen.comparing.top_pairs import top_pairs as top_pairs
    from kscreen.data.dataset import Dataset as Dataset
    from kscreen.examples import example as example
    from kscreen.explore.annotate import annotate as annotate
    from kscreen.explore.clusters import cluster as cluster
    from kscreen.explore.enrichment import enrich as enrich
    from kscreen.explore.gsea import gsea as gsea
    from kscreen.explore.heat_map import heat_map as heat_map
    from kscreen.explore.links import panel_links as panel_links
    from kscreen.explore.projection import project as project
    from kscreen.explore.survival.ranking import rank_survival as rank_survival
    from kscreen.explore.survival.risk import survival as survival
    from kscreen.io import load as load
    from kscreen.locking.lock import lock as lock
    from kscreen.locking.panel import Panel as Panel
    from kscreen.locking.panel import load_panel as load_panel
    from kscreen.locking.validate import validate as validate
    from kscreen.outcomes.verdict import Verdict as Verdict
    from kscreen.preprocess.preprocessor import Preprocessor as Preprocessor
    from kscreen.ranking.comparison import compare_rankers as compare_rankers
    from kscreen.ranking.noise import noise_floor as noise_floor
    from kscreen.ranking.power import power as power
    from kscreen.ranking.table import rank as rank
    from kscreen.report.write import write_report as write_report
    from kscreen.sampling.confounding import confounders as confounders
    from kscreen.sampling.quality import qc as qc
    from kscreen.screening.calls import hard_samples as hard_samples
    from kscreen.screening.calls import sample_calls as sample_calls
    from kscreen.screening.confidence_set import not_worse as not_worse
    from kscreen.screening.members import contributions as contributions
    from kscreen.screening.members import substitutes as substitutes
    from kscreen.screening.reduce import reduce as reduce
    from kscreen.screening.result import Result as Result
    from kscreen.screening.result import load_result as load_result
    from kscreen.screening.screen import screen as screen
    from kscreen.screening.usage import disjoint_panels as disjoint_panels
    from kscreen.screening.usage import marker_usage as marker_usage
    from kscreen.screening.usage import partners as partners
    from kscreen.validation.added_value import added_value as added_value
    from kscreen.validation.analyze import add_verdict as add_verdict
    from kscreen.validation.analyze import analyze as analyze
    from kscreen.validation.analyze import estimate as estimate

__version__ = "0.2.0"

# Names are imported on first use, so that `import kscreen` loads no heavy library.
_HOMES = {
    "Dataset": "data.dataset",
    "KTSP": "comparing.ktsp",
    "NetworkForest": "comparing.forest.estimator",
    "PanelClassifier": "comparing.panel_classifier",
    "Panel": "locking.panel",
    "Preprocessor": "preprocess.preprocessor",
    "Result": "screening.result",
    "Verdict": "outcomes.verdict",
    "add_verdict": "validation.analyze",
    "added_value": "validation.added_value",
    "analyze": "validation.analyze",
    "annotate": "explore.annotate",
    "cluster": "explore.clusters",
    "compare": "comparing.compare",
    "compare_rankers": "ranking.comparison",
    "confounders": "sampling.confounding",
    "contributions": "screening.members",
    "dashboard": "app.dashboard",
    "disjoint_panels": "screening.usage",
    "enrich": "explore.enrichment",
    "estimate": "validation.analyze",
    "example": "examples",
    "gsea": "explore.gsea",
    "hard_samples": "screening.calls",
    "heat_map": "explore.heat_map",
    "load": "io",
    "load_network": "comparing.forest.network",
    "load_panel": "locking.panel",
    "load_result": "screening.result",
    "lock": "locking.lock",
    "marker_usage": "screening.usage",
    "method": "comparing.catalogue",
    "network_forest": "comparing.findings",
    "noise_floor": "ranking.noise",
    "not_worse": "screening.confidence_set",
    "panel_links": "explore.links",
    "partners": "screening.usage",
    "power": "ranking.power",
    "project": "explore.projection",
    "qc": "sampling.quality",
    "rank": "ranking.table",
    "rank_survival": "explore.survival.ranking",
    "reduce": "screening.reduce",
    "sample_calls": "screening.calls",
    "screen": "screening.screen",
    "substitutes": "screening.members",
    "survival": "explore.survival.risk",
    "top_pairs": "comparing.top_pairs",
    "validate": "locking.validate",
    "write_report": "report.write",
}
__all__ = ["KscreenError", "plots", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module("kscreen.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'kscreen' has no attribute '{name}'")
    return getattr(import_module(f"kscreen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
