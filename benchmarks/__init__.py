"""Speed and memory, as ratios to what a user would pick instead, within one run."""
