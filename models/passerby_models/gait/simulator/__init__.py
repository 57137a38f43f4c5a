"""A walker simulator: bodies and styles, seen through a camera and a fallible pose model."""
