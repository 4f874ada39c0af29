import itertools

import pandas as pd

from sitescout.features.cells import read_cells
from sitescout.features.maps import write_cell_map
from sitescout.features.roads import read_road_distances_m
from sitescout.forecast.openings import openings_per_cell, target_events
from sitescout.forecast.score import History, score_cells
from sitescout.forecast.scorecard import score_by_weights
from sitescout.job import job
from sitescout.standard import read_area
from sitescout.tables import write_json

inputs, forecast = snakemake.input, snakemake.params.forecast
with job(f"{snakemake.wildcards.city}, {snakemake.wildcards.year}"):
    cells, road_m = read_cells(inputs.features, inputs.layers), read_road_distances_m(inputs.roads)
    pairs = itertools.pairwise([*inputs.earlier_features, inputs.features])
    history = [
        History(
            read_cells(earlier),
            pd.read_parquet(scores, columns=["expected"])["expected"].to_numpy(),
            openings_per_cell(target_events(earlier, later, forecast["match_m"]), cells.grid),
        )
        for (earlier, later), scores in zip(pairs, inputs.earlier_scores, strict=True)
    ]
    card = score_by_weights(cells, road_m, forecast["weights"]) if forecast["weights"] else None
    table, summary = score_cells(cells, road_m, history, **snakemake.params.blocks)
    crs = read_area(inputs.area).crs
    write_cell_map(pd.concat([table, card], axis=1), cells.grid, crs, snakemake.output.scores)
    write_json(summary, snakemake.output.summary)
