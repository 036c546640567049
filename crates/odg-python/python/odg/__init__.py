"""Exact, fast resampling for imbalanced classification."""
