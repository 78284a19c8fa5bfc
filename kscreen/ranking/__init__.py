"""One score for each feature, and the order that it gives."""
