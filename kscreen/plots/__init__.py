"""Pure functions from data and results to plotly figures."""

from kscreen.plots.curves import cutoff_curve, score_curve, size_curve
from kscreen.plots.features import histogram
from kscreen.plots.flatten import for_print
from kscreen.plots.panels import best_panels, panels_above
from kscreen.plots.style import CONFIG

__all__ = [
    "CONFIG",
    "best_panels",
    "cutoff_curve",
    "for_print",
    "histogram",
    "panels_above",
    "score_curve",
    "size_curve",
]
