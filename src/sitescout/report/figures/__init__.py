"""The static figures."""
