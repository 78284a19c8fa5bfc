"""From features to genes, links and gene sets."""
