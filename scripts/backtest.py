import numpy as np
import pandas as pd

from sitescout.features.cells import read_cells
from sitescout.features.roads import read_road_distances_m
from sitescout.forecast.backtest import Rankings, year_rankings
from sitescout.forecast.eligibility import load_constraints, nearest_m
from sitescout.forecast.export import with_coordinates
from sitescout.forecast.history import overall_verdict, run_backtest
from sitescout.forecast.openings import own_events, target_events
from sitescout.forecast.predictors import active_cells
from sitescout.job import job
from sitescout.standard import read_area, read_points, xy_m
from sitescout.tables import write_csv, write_json

inputs, outputs, params = snakemake.input, snakemake.output, snakemake.params
years, match_m, rank_by = params.years, params.forecast["match_m"], params.forecast["rank_by"]
with job(snakemake.wildcards.city):
    grid = read_cells(inputs.features[0]).grid
    limits = load_constraints(grid, inputs.inside, inputs.outside, **params.constraints)
    rankings = []
    for index in range(len(years) - 1):
        layers = np.array_split(inputs.layers, len(years) - 1)[index]
        cells, scores = (
            read_cells(inputs.features[index], layers),
            pd.read_parquet(inputs.scores[index]),
        )
        gap = pd.read_parquet(inputs.gaps[index])["rf"].to_numpy() - cells.target_per_km2()
        rivals_m = xy_m(read_points(inputs.rivals[index])) if params.has_competitors else None
        own_m = nearest_m(grid.centres_m, xy_m(read_points(inputs.own[index])))
        road_m = read_road_distances_m(inputs.roads[index] if inputs.roads else None)
        cell_sets = {
            "all": np.ones(len(grid), bool),
            "eligible": limits.allowed(grid, road_m) & ~limits.too_near(own_m),
            "active": active_cells(cells),
        }
        block = cells.blocks(**params.blocks).block
        rankings.append(Rankings(*year_rankings(cells, scores, gap, rivals_m), cell_sets, block))

    def of_target(first: int, second: int) -> pd.DataFrame:
        return target_events(inputs.features[first], inputs.features[second], match_m)

    def of_own(first: int, second: int) -> pd.DataFrame:
        earlier, later = (read_points(inputs.stores[index]) for index in (first, second))
        return own_events(earlier, later, years[first], years[second], match_m)

    target = run_backtest(years, rankings, grid, of_target, "target", rank_by)
    # A single snapshot already holds the own stores whose openings would be the test.
    own_years = years if inputs.stores and params.has_history else []
    own = run_backtest(own_years, rankings, grid, of_own, "own", rank_by)
    write_csv(target.backtest, outputs.backtest)
    write_csv(target.curves, outputs.curves)
    write_csv(own.backtest, outputs.own_backtest)
    write_csv(own.curves, outputs.own_curves)
    events = pd.concat([target.events, own.events])
    write_csv(with_coordinates(events, read_area(inputs.area).crs, params.datums), outputs.openings)
    write_json(overall_verdict(target, own, params.caveat), outputs.verdict)
