"""The one writer: links tracklets, enrols, queries and erases."""
