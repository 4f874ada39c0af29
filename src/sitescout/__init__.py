"""Where to open a store, what it would earn, and how far to trust that."""
