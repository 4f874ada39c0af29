"""The forecast against Starbucks' real openings. Run with `-s` to see the figures."""

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from sitescout.config.sources import LayerSource
from sitescout.features.categories import sort_points
from sitescout.features.cells import YearCells
from sitescout.features.densities import year_densities
from sitescout.features.enrich import layer_features
from sitescout.features.grid import make_grid
from sitescout.features.roads import distance_to_roads_m, read_main_roads
from sitescout.features.stores import openings_and_closures
from sitescout.forecast.capture import capture
from sitescout.forecast.eligibility import nearest_m
from sitescout.forecast.score import History, score_cells
from sitescout.standard import read_area, read_points, xy_m
from sitescout.stats.splits import assign_folds, out_of_fold
from sitescout.study.models import Forest
from tests.outputs import assert_sound_study

pytestmark = pytest.mark.full

PAIRS = [(2018, 2020), (2020, 2022)]
ORIGINS = [(east / 4, (north + east / 4) / 2) for east in range(4) for north in range(2)]
LAYERS = {"house_price": {"krige": "PRICE"}, "population": {}}


@pytest.fixture(scope="module")
def city(study_run):
    # No figure here depends on the seeds of the random splits.
    return study_run("beijing-starbucks", "--config", "study={seeds: 3}")


def test_five_years_run_to_the_end(city):
    assert_sound_study(city, range(2018, 2023), ["all", "road_buffer"])
    table = pd.read_csv(city / "backtest.csv").query("ranking == 'forecast' and cells == 'all'")
    openings = table.set_index(["from_year", "to_year"]).openings
    assert openings[PAIRS].sum() == pytest.approx(181, abs=3)


def captures(inputs, shift):
    """For each ranking and definition of an opening, the openings in its top 5% of cells."""
    area, pois = read_area(inputs / "all/boundary"), read_points(inputs / "all/pois")
    grid = make_grid(area.boundary, 500, shift)
    road_m = distance_to_roads_m(grid.centres_m, read_main_roads(inputs / "all/roads"))
    layers = [
        layer_features(n, inputs / f"all/layer-{n}", LayerSource(file="-", **k), grid.polygons())
        for n, k in LAYERS.items()
    ]
    layers = pd.concat(layers, axis=1).apply(lambda values: values.fillna(values.median()))
    history = []
    for pair in PAIRS:
        earlier, later = (read_points(inputs / f"{year}/target") for year in pair)
        found = year_densities(sort_points(pois, earlier, area), grid)
        cells = YearCells(grid, found.measures, found.categories, layers, [])
        scores, _ = score_cells(cells, road_m, history)
        x, density = cells.features().to_numpy(), cells.target_per_km2()
        predicted = out_of_fold(
            lambda a, b, x=x, y=density: Forest().fit(x[a], y[a], 0).predict(x[b]),
            assign_folds(cells.blocks(10).block, 5),
        )
        rankings = {"forecast": scores.score.to_numpy(), "paper_gap": predicted - density}
        rankings |= {
            n: cells.measures["count", n].to_numpy() for n in ("cafe", "catering", "target")
        }
        openings = {
            "matched": grid.count(xy_m(openings_and_closures(earlier, later, 100)[0])),
            "apart": grid.count(xy_m(later)[nearest_m(xy_m(later), xy_m(earlier)) > 100]),
        }
        history.append(History(cells, scores.expected.to_numpy(), openings["matched"]))
        for kind, opened in openings.items():
            caught = {n: capture(s, opened, 0.05) * opened.sum() for n, s in rankings.items()}
            yield {"origin": shift, "kind": kind, "openings": opened.sum(), **caught}


def test_over_eight_grid_origins_the_forecast_beats_the_gap_and_plain_counts(city):
    with threadpool_limits(1):
        rows = [row for shift in ORIGINS for row in captures(city / "inputs", shift)]
    sums = pd.DataFrame(rows).groupby(["kind", "origin"]).sum()
    shares = sums.drop(columns="openings").div(sums.openings, axis=0)
    means = shares.groupby("kind").mean()
    ratios = shares.forecast / shares[["cafe", "catering", "target"]].max(axis=1)
    print(means, sums.openings.groupby("kind").mean(), ratios.groupby("kind").describe(), sep="\n")
    assert np.all(means.forecast >= 2 * means.paper_gap)
    assert np.all(means.forecast >= 1.05 * means[["cafe", "catering", "target"]].max(axis=1))
