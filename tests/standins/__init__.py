"""Stand-ins for the outside services, on loopback. What they serve is synthetic or the test's own."""
