"""Boxes in, tracklets out. No I/O."""
