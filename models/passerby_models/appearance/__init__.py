"""Appearance encoders."""
