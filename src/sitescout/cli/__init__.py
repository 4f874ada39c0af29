"""The sitescout command."""
