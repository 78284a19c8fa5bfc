"""The exhaustive screen, its result, and what can be done with one."""
