import pandas as pd

from sitescout.features.grid import make_grid
from sitescout.features.roads import distance_to_roads_m, read_main_roads
from sitescout.job import job
from sitescout.standard import read_area

with job(snakemake.wildcards.city):
    grid = make_grid(read_area(snakemake.input.area).boundary, **snakemake.params.grid)
    road_m = distance_to_roads_m(grid.centres_m, read_main_roads(snakemake.input.roads))
    pd.DataFrame({"road_m": road_m}).to_parquet(snakemake.output[0])
