"""Pure functions from data and results to plotly figures."""

from kscreen.plots.calls import confusion_matrix, marker_space, roc_curve
from kscreen.plots.cohort import calibration_curve, scale_shift
from kscreen.plots.curves import cutoff_curve, score_curve, size_curve
from kscreen.plots.features import histogram
from kscreen.plots.flatten import for_print
from kscreen.plots.forest import importance_bars, interaction_network, walk_curve
from kscreen.plots.methods import chosen_features, method_boxes
from kscreen.plots.pairs import pair_scatter, vote_map
from kscreen.plots.panels import best_panels, panels_above
from kscreen.plots.preprocessing import sample_boxes, value_histograms
from kscreen.plots.rankings import agreement_map, power_curves, volcano
from kscreen.plots.style import CONFIG, as_text
from kscreen.preprocess.overview import overview

__all__ = [
    "CONFIG",
    "agreement_map",
    "as_text",
    "best_panels",
    "calibration_curve",
    "chosen_features",
    "confusion_matrix",
    "cutoff_curve",
    "for_print",
    "histogram",
    "importance_bars",
    "interaction_network",
    "marker_space",
    "method_boxes",
    "overview",
    "pair_scatter",
    "panels_above",
    "power_curves",
    "roc_curve",
    "sample_boxes",
    "scale_shift",
    "score_curve",
    "size_curve",
    "value_histograms",
    "volcano",
    "vote_map",
    "walk_curve",
]
