"""What a store at a new site would earn."""
