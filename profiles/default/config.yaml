# Loaded by every run. A job that was cut short is run again, never taken for done.
rerun-incomplete: true
