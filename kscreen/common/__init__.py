"""Small parts that every layer uses, and that know nothing of biomarkers."""
