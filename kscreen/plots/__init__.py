"""Pure functions from data and results to plotly figures."""

from kscreen.plots.features import histogram
from kscreen.plots.flatten import for_print
from kscreen.plots.panels import best_panels, cutoff_curve, panels_above, score_curve
from kscreen.plots.style import CONFIG

__all__ = [
    "CONFIG",
    "best_panels",
    "cutoff_curve",
    "for_print",
    "histogram",
    "panels_above",
    "score_curve",
]
