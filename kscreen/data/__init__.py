"""A matrix joined with its labels, and the ways to pick samples from it."""
