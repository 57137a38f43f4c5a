"""Re-identification data sets, read in their official layouts."""
