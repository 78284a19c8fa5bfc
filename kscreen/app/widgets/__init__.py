"""Building blocks that know nothing of biomarkers. Each script sits beside its Python half."""
