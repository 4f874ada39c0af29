import joblib
import pandas as pd

from sitescout.config.revenue import Revenue
from sitescout.job import job
from sitescout.revenue.analysis import analyse
from sitescout.tables import write_csv, write_json

with job(snakemake.wildcards.city):
    analysis = analyse(
        pd.read_parquet(snakemake.input.stores),
        Revenue(**snakemake.params.settings),
        year=snakemake.params.year,
        threads=snakemake.threads,
    )
    for name, table in analysis.tables.items():
        write_csv(table, snakemake.output[name])
    write_json(analysis.summary, snakemake.output.summary)
    analysis.shap.to_parquet(snakemake.output.shap)
    joblib.dump(analysis.stored, snakemake.output.model)
