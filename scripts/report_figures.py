from sitescout.job import job
from sitescout.report.figures.gallery import write_figures
from sitescout.report.results import Results

with job(snakemake.wildcards.city):
    results = Results(dict(snakemake.input.items()), **snakemake.params.about)
    write_figures(results, snakemake.output[0])
