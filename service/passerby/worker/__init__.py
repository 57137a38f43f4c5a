"""What to compute for which frame."""
