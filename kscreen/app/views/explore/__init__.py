"""The Explore tab."""

from kscreen.app.session import EXPLORE_TAB
from kscreen.app.views.context import Context
from kscreen.app.views.sections import Sections

_SECTIONS = {
    "Projection": "explore.projection:Projecting",
    "Heat map": "explore.heat_map:HeatMapping",
    "Clusters": "explore.clusters:Clustering",
    "Survival of risk groups": "explore.survival:RiskGroups",
    "Features by survival": "explore.survival:SurvivalRanking",
    "Gene sets of the panels": "explore.gene_sets:OverRepresentation",
    "GSEA": "explore.gene_sets:SetEnrichment",
}


def explore_tab(context: Context) -> Sections:
    return Sections(context, EXPLORE_TAB, _SECTIONS)
