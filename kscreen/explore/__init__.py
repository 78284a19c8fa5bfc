"""Before and after a screen: projections, clusters, survival and gene sets."""
