"""Folds, measures and intervals. Importing this package loads no library."""
