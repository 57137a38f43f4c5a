"""Rank labelled walks by each gait encoder and fusion rule."""
