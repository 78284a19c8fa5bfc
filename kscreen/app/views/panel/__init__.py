"""The Panel tab."""
