"""Rules of the sources stage."""
