from pathlib import Path

from sitescout.job import job
from sitescout.sources.quality import quality_table
from sitescout.standard import read_quality
from sitescout.tables import write_csv

with job(snakemake.wildcards.city):
    records = [
        record | {"edition": Path(folder).parent.name}
        for folder in snakemake.input.inputs
        for record in read_quality(folder)
    ]
    write_csv(quality_table(records), snakemake.output[0])
