"""Frames from cameras and files, with their capture times."""
