"""The schema of the config file, one module per stage."""
