"""Pure functions from data and results to plotly figures."""

from kscreen.plots.calls import confusion_matrix, marker_space, roc_curve
from kscreen.plots.cohort import calibration_curve, scale_shift
from kscreen.plots.curves import cutoff_curve, score_curve, size_curve
from kscreen.plots.flatten import for_print
from kscreen.plots.forest import importance_bars, interaction_network, walk_curve
from kscreen.plots.gene_sets import enrichment_bars, running_sum
from kscreen.plots.heat_map import clustered_map
from kscreen.plots.methods import chosen_features, method_boxes
from kscreen.plots.pairs import pair_scatter, vote_map
from kscreen.plots.panels import best_panels, panels_above
from kscreen.plots.preprocessing import sample_boxes, value_histograms
from kscreen.plots.rankings import agreement_map, histogram, power_curves, volcano
from kscreen.plots.samples import cluster_map, consensus_map, sample_map, stability_curve
from kscreen.plots.style import CONFIG, as_text
from kscreen.plots.survival import hazard_plot, survival_curves
from kscreen.preprocess.overview import overview
