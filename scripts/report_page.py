from pathlib import Path

from sitescout.config.report import Report
from sitescout.job import job
from sitescout.report.answer import answer
from sitescout.report.page import render_page
from sitescout.report.results import Results
from sitescout.report.sites import site_lists
from sitescout.tables import write_json

inputs, params = snakemake.input, snakemake.params
with job(snakemake.wildcards.city):
    settings = Report(**params.report)
    results = Results(dict(inputs.items()), **params.about, currency=settings.currency)
    lists = site_lists(results)
    found = answer(results, lists, settings.top_sites)
    page = render_page(results, lists, found, inputs.figures, params.left_out, settings)
    Path(snakemake.output.page).write_text(page, encoding="utf-8", newline="")
    write_json(found, snakemake.output.answer)
