import joblib
import pandas as pd

from sitescout.job import job
from sitescout.revenue.projection import project
from sitescout.tables import write_csv

with job(snakemake.wildcards.city):
    projection = project(
        joblib.load(snakemake.input.model),
        pd.read_parquet(snakemake.input.candidates),
        **snakemake.params.settings,
    )
    projection.predictions.to_parquet(snakemake.output.predictions)
    projection.shap.to_parquet(snakemake.output.shap)
    write_csv(projection.similar_stores, snakemake.output.similar_stores)
