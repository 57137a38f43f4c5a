"""The files that `passerby run` writes."""
