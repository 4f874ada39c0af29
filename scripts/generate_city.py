from pathlib import Path

from sitescout.demo.city import generate_city
from sitescout.demo.files import write_city
from sitescout.job import job

with job(snakemake.wildcards.city):
    write_city(generate_city(snakemake.params.seed), Path(snakemake.output[0]).parent)
