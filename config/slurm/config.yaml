# sitescout run --profile slurm, or in a checkout: snakemake --profile config/slurm
# Threads, memory and run time come from each job's inputs, and double with each retry.
executor: slurm
jobs: 100
retries: 2
keep-going: true
# How long a file may take to show on a shared file system, in seconds.
latency-wait: 60
# Steps of a few seconds that follow each other go in one submission for each city.
groups:
  own_and_rivals: advice
  shortlist: advice
  score_candidates: advice
  backtest: advice
  report_figures: report
  report_page: report
# Smaller batches of seeds spread over more nodes. Results don't depend on it.
config:
  - "study={seeds_per_job: 10}"
# default-resources:
#   slurm_account: ours
#   slurm_partition: short
