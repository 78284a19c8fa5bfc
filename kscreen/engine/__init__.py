"""Arrays in, scores out. Nothing here knows pandas, names or widgets."""
