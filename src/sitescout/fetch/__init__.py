"""Outside services, turned into snapshots."""
