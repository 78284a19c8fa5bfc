"""Time to an event: a ranking of features, and a panel's risk groups."""
