"""Rules of the fetch stage."""
