from sitescout.job import job
from sitescout.sources.reading import read_request
from sitescout.standard import read_area

with job(snakemake.wildcards.city):
    area = read_area(snakemake.input.area) if snakemake.input.get("area") else None
    result = read_request(snakemake.params.request, snakemake.input.files, area)
    result.write(snakemake.output[0])
