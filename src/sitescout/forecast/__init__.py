"""Where such stores tend to open, and whether that ranking has worked before."""
