"""A result as one HTML file, or as a zip for a submission."""
