"""The passerby command."""
