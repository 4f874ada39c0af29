# Loaded by every run. A job that was cut short is run again, never taken for done.
rerun-incomplete: true
# Snakemake's lock outlives a killed run, so the workflow holds one of its own.
nolock: true
