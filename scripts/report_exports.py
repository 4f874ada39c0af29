from sitescout.job import job
from sitescout.report.answer import answer
from sitescout.report.catalogue import catalogue
from sitescout.report.geopackage import write_layers
from sitescout.report.results import Results
from sitescout.report.sites import site_lists
from sitescout.report.workbook import write_workbook

outputs, params = snakemake.output, snakemake.params
with job(snakemake.wildcards.city):
    results = Results(dict(snakemake.input.items()), **params.about, currency=params.currency)
    lists = site_lists(results)
    tables = catalogue(results, lists)
    write_workbook(answer(results, lists, 0), tables, params.left_out, outputs.workbook)
    write_layers(results, lists, outputs.layers)
