"""Splits, metrics and models that several stages share."""
