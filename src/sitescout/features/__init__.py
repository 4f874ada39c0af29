"""Standard inputs, turned into numbers per cell or catchment."""
