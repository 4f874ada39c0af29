from pathlib import Path

import pandas as pd

from sitescout.features.cells import STORES_FOLDER, read_cells
from sitescout.features.edges import read_support
from sitescout.features.maps import with_zone_position, write_cell_map
from sitescout.features.zones import load_zones
from sitescout.job import job
from sitescout.standard import read_area, read_points, xy_m
from sitescout.study.advice import advice_scope, rank_zones
from sitescout.study.comparison import StudiedYear, compare_years
from sitescout.study.scopes import SCOPES
from sitescout.tables import write_csv

inputs, params = snakemake.input, snakemake.params
with job(snakemake.wildcards.city):
    years, scopes = [], len(inputs.blocks) // len(params.years)
    for index, (year, folder) in enumerate(zip(params.years, inputs.features, strict=True)):
        cells = read_cells(folder)
        zones = inputs.zones[index] if inputs.zones else None
        blocks = inputs.blocks[index * scopes : (index + 1) * scopes]
        years.append(
            StudiedYear(
                year,
                cells,
                xy_m(read_points(Path(folder, STORES_FOLDER))),
                read_support(folder),
                load_zones(zones, cells, params.study["block_cells"]),
                dict(zip(SCOPES, map(pd.read_parquet, blocks), strict=False)),
            )
        )
    tables, latest, crs = compare_years(years), years[-1], read_area(inputs.area).crs
    write_cell_map(tables.pop("change"), latest.cells.grid, crs, snakemake.output.change)
    predicted = latest.predicted[advice_scope(latest.predicted)]["rf"].to_numpy()
    ranked = rank_zones(latest.zones, latest.cells.target_per_km2(), predicted)
    best = ranked.head(params.study["top_zones"])
    tables["advice"] = with_zone_position(best, latest.zones.table["geometry"], crs)
    for name, table in tables.items():
        write_csv(table, snakemake.output[name])
