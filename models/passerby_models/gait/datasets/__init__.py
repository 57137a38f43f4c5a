"""Readers that turn gait data sets into labelled walks."""
