"""The top scoring pairs of features, for many training sets in one pass over all pairs."""
