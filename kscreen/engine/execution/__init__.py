"""Who computes a search, for how long, and what is kept if it stops."""
