"""Help in choosing among the good panels of a screen. All of it describes screening scores."""
