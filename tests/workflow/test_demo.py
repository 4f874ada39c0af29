"""The demo's planted truth, found by the real workflow."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
from scipy.spatial.distance import pdist

from sitescout.demo.city import IDLE, PLANTED, YEARS
from sitescout.forecast.capture import capture
from sitescout.tables import read_json
from tests.outputs import assert_sound_study
from tests.running import run_workflow


@pytest.fixture
def demo(small_run):
    return small_run / "results" / "demo"


def test_every_promised_output_is_sound(demo):
    assert_sound_study(demo, YEARS, ["all", "road_buffer"])
    assert read_json(demo / "2024" / "study.json")["synthetic"]


def test_a_second_run_does_nothing(small_run):
    run = run_workflow(small_run, "--dry-run", config=small_run / "sitescout.yaml")
    assert "Nothing to be done" in run.output


@pytest.mark.parametrize("year", YEARS)
def test_planted_features_lead_and_idle_ones_are_pruned(demo, year):
    importance = pd.read_csv(demo / str(year) / "importance.csv", index_col="feature")
    assert set(importance.index[:2]) == set(PLANTED)
    assert not importance.kept[list(IDLE)].any()
    assert "cafe" not in importance.index


def test_rasters_and_cells_hold_the_same_densities(demo):
    cells = gpd.read_parquet(demo / "2024" / "cells.parquet")
    with rasterio.open(demo / "2024" / "density" / "target.tif") as raster:
        sampled = np.ravel(list(raster.sample(cells.centroid.get_coordinates().to_numpy())))
    assert np.corrcoef(sampled, cells.density)[0, 1] > 0.998
    assert cells.density.sum() * 0.25 == pytest.approx(cells.stores.sum(), rel=0.03)


def test_the_shortlist_keeps_its_distances_and_infill_does_not(demo):
    crs = gpd.read_parquet(demo / "2024" / "cells.parquet").crs
    stores = pd.read_csv(demo / "synthetic" / "stores.csv").query("closed.isna()")
    own = gpd.GeoSeries.from_xy(stores.lon, stores.lat, crs=4326).to_crs(crs).union_all()
    picks, infill = (
        gpd.read_file(demo / "shortlist.gpkg", layer=name).to_crs(crs)
        for name in ("shortlist", "infill")
    )
    assert len(picks) == len(infill) == 10
    assert picks.distance(own).min() > 500 >= infill.distance(own).max() - 1
    assert pdist(picks.get_coordinates()).min() > 500
    assert picks.score.is_monotonic_decreasing
    assert picks.reason_1.str.contains("|".join(PLANTED)).sum() >= 8
    np.testing.assert_allclose(picks.nearest_own_m, picks.distance(own), atol=1)


def per_cell(table, cells):
    points = gpd.GeoSeries.from_xy(table.lon, table.lat, crs=4326).to_crs(cells.crs)
    return np.bincount(cells.sindex.query(points, "within")[1], minlength=len(cells))


def test_the_forecast_finds_the_planted_openings(demo):
    table = pd.read_csv(demo / "backtest.csv").query("cells == 'all'").set_index("ranking")
    cells = gpd.read_parquet(demo / "2022" / "cells.parquet")
    hosts = pd.read_csv(demo / "synthetic" / "pois_2022.csv").query("category in @PLANTED")
    opened = pd.read_csv(demo / "openings.csv").query("of == 'target' and event == 'opened'")
    by_the_truth = capture(per_cell(hosts, cells), per_cell(opened, cells), 0.05)
    assert table.top_5["forecast"] > max(0.85 * by_the_truth, table.top_5["paper_gap"])
    assert len(pd.read_csv(demo / "candidate_scores.csv").dropna(subset=["rent", "score"])) >= 38
    stores = pd.read_csv(demo / "synthetic" / "stores.csv")
    listed = pd.read_csv(demo / "openings.csv").query("of == 'own' and event == 'opened'")
    opened = set(stores.name[stores.opened >= "2023"])
    assert set(listed.name) <= opened
    assert len(listed) >= len(opened) - 2  # a store at the very edge can lie in no cell
