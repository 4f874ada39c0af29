import pandas as pd

from sitescout.forecast.export import with_coordinates
from sitescout.forecast.market import load_market
from sitescout.job import job
from sitescout.standard import XY, read_area, read_points, xy_m
from sitescout.tables import write_csv

inputs, params = snakemake.input, snakemake.params
with job(snakemake.wildcards.city):
    candidates = read_points(inputs.candidates)
    described = load_market(inputs, **params.blocks, **params.picks).describe(xy_m(candidates))
    table = with_coordinates(described, read_area(inputs.area).crs, params.datums)
    table.insert(0, "rank", table["score"].rank(method="min", ascending=False).astype("Int64"))
    table = pd.concat([candidates[["id", "name"]], table], axis=1)
    own_columns = candidates.drop(columns=["id", "name", *XY]).dropna(axis=1, how="all")
    own_columns.columns = [f"{name} (yours)" if name in table else name for name in own_columns]
    table = pd.concat([table, own_columns], axis=1)
    write_csv(table.sort_values("rank", kind="stable"), snakemake.output[0])
