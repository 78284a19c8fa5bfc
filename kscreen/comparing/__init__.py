"""Methods side by side on the same folds, and one method's own findings."""
