"""The field's other methods, each a scikit-learn estimator of two classes."""
