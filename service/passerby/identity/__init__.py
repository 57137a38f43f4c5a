"""Who is who: calibration, fusion, linking and match decisions. No I/O."""
