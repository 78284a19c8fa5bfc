"""What is predicted, and how predictions are measured. `metrics` loads no library."""
