"""Which samples an analysis uses, which belong together, and whether any looks faulty."""
